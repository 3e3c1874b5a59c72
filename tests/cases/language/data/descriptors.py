# Opens one descriptor of each kind, calls fsync on it, and prints what /proc calls it.
import os, select, socket, sys

removed = os.open(sys.argv[1] + "/removed", os.O_CREAT)
os.unlink(sys.argv[1] + "/removed")
connection, poller = socket.socket(socket.AF_UNIX), select.epoll()
descriptors = [os.open(path, os.O_RDONLY) for path in ("/", "/proc/version", "/dev/null", "/proc/self/ns/net")]
descriptors += [removed, os.pipe()[0], connection.fileno(), poller.fileno(), os.memfd_create("notes"),
                os.pidfd_open(os.getpid()), 900]
for fd in descriptors:
    try:
        os.fsync(fd)
    except OSError:
        pass
    print("%d=%s." % (fd, os.readlink("/proc/self/fd/%d" % fd) if fd != 900 else ""))
