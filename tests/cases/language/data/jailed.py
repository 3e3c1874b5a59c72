# Calls fsync on two files, inside a chroot.
import os

os.chroot("jail")
for path in ("/file", "/again/file"):
    os.fsync(os.open(path, os.O_RDONLY))
