# Waits one second in io_uring for a read from an empty pipe.
import ctypes
import mmap
import os
import struct

SETUP, ENTER, READ, GETEVENTS, EXT_ARG, OFF_SQES = 425, 426, 22, 1, 8, 0x10000000
syscall = ctypes.CDLL(None).syscall

parameters = ctypes.create_string_buffer(120)
ring = syscall(SETUP, 1, parameters)
(tail,) = struct.unpack_from("I", parameters, 44)
queue = mmap.mmap(ring, 4096)
entries = mmap.mmap(ring, 64, offset=OFF_SQES)

byte = ctypes.create_string_buffer(1)
struct.pack_into("BBHiQQI", entries, 0, READ, 0, 0, os.pipe()[0], 0, ctypes.addressof(byte), 1)
struct.pack_into("I", queue, tail, 1)
second = (ctypes.c_int64 * 2)(1, 0)
wait = (ctypes.c_uint64 * 3)(0, 0, ctypes.addressof(second))
syscall(ENTER, ring, 1, 1, GETEVENTS | EXT_ARG, wait, ctypes.c_size_t(24))
