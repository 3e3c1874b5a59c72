# Runs /bin/true with a path and arguments that lie in a page which is mapped but was never touched.
import ctypes, mmap, os

file = os.memfd_create("words")
os.write(file, b"/bin/true\0word\0")
page = mmap.mmap(file, 0, mmap.MAP_PRIVATE)
start = ctypes.addressof(ctypes.c_char.from_buffer(page))
ctypes.CDLL(None).execve(ctypes.c_void_p(start), (ctypes.c_void_p * 3)(start + 5, start + 10, None), None)
