"""Makes one call of each kind on files in the current folder, and some on what is no file."""
import os
import socket

one = os.open("one", os.O_CREAT | os.O_RDWR)
two = os.open("two", os.O_CREAT | os.O_WRONLY)
os.write(one, b"x" * 100)
os.writev(one, [b"y" * 10, b"z" * 10])
os.pwrite(one, b"w" * 7, 500)
os.lseek(one, 30, os.SEEK_SET)
os.read(one, 11)
os.pread(one, 1000, 400)
os.preadv(one, [bytearray(13)], -1, os.RWF_HIPRI)
os.copy_file_range(one, two, 17)
os.fsync(one)
os.fdatasync(two)
os.fsync(os.open(".", os.O_RDONLY))
for failing in (lambda: os.read(two, 1), lambda: os.open("absent", os.O_RDONLY)):
    try:
        failing()
    except OSError:
        pass

near, far = socket.socketpair()
os.sendfile(near.fileno(), one, 0, 19)
os.read(far.fileno(), 19)
os.write(os.pipe()[1], b"pipe")
os.write(os.eventfd(0), bytes(8))
os.write(os.open("/dev/null", os.O_WRONLY), b"null")
