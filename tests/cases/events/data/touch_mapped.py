"""Touches each page of a mapped file, with no readahead, and prints the major faults that this took."""
import mmap
import resource
import sys

with open(sys.argv[1], "rb") as file:
    memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
memory.madvise(mmap.MADV_RANDOM)
before = resource.getrusage(resource.RUSAGE_SELF).ru_majflt
sum(memory[at] for at in range(0, len(memory), mmap.PAGESIZE))
print("major faults", resource.getrusage(resource.RUSAGE_SELF).ru_majflt - before)
