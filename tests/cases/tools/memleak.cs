// Known answers for scripts/memleak.cs, on a program without frame pointers.
// needs: root

// case: the_whole_family
// kernels: all
// Each line is the bytes and blocks of one stack, and the workload's function in it.
// command: scripts/memleak.cs --strict -n 99 -c 'leaker --times 10' |
// command:   awk '/ blocks from / { held = $1 " " $4 } /^ +(leak_|tidy)/ { sub(/\+.*/, ""); print held, $1 }'
// expect: 4000000 10 leak_grown
// expect: 11000 10 leak_despite_failed_realloc
// expect: 10000 10 leak_posix_memalign
// expect: 9000 10 leak_new
// expect: 8000 10 leak_valloc
// expect: 7000 10 leak_memalign
// expect: 6400 10 leak_aligned_alloc
// expect: 5000 10 leak_reallocarray
// expect: 3000 10 leak_realloc_of_null
// expect: 2000 10 leak_calloc
// expect: 1000 10 leak_malloc
// expect-nothing-else:

// case: a_running_process_and_blocks_from_before
// target: leaker --times 1
// command: scripts/memleak.cs --strict -p $TARGET -n 1
// expect: 406240 bytes in 11 blocks are still allocated
// expect: 400000 bytes in 1 blocks from leaker
// expect-regex: ^ +main\+
// expect-count blocks from: 1

// case: a_child_frees_only_its_own_copies
// command: scripts/memleak.cs -g -f folded --follow-forks -c 'leaker --times 3 --fork 1'
// expect-regex: ;main;leak_malloc 300$
// expect-regex: ;main;leak_in_child 77$

// case: exec_frees_everything
// command: scripts/memleak.cs -n 999 -c 'sh -c "exec leaker --times 1"'
// expect-contains: from leaker
// expect-absent: from sh

// case: young_blocks_are_left_out
// command: scripts/memleak.cs --older-ms 600000 -c leaker
// expect: 0 bytes in 0 blocks are still allocated
// expect-nothing-else:

// case: other_processes_get_no_breakpoints
// A probed function has a breakpoint near its start. A child of the command is another process.
// needs: program:python3
// command: echo 'import ctypes; print("code", ctypes.string_at(ctypes.CDLL(None).pvalloc, 64).hex())' > $SCRATCH/code.py
// command: untraced=$(/usr/bin/python3 $SCRATCH/code.py)
// command: for command in "/usr/bin/python3 $SCRATCH/code.py" "sh -c '/usr/bin/python3 $SCRATCH/code.py; true'"; do
// command:   traced=$(scripts/memleak.cs -c "$command" 2>/dev/null | grep ^code)
// command:   if [[ $traced == "$untraced" ]]; then echo untouched; else echo probed; fi
// command: done
// expect: probed
// expect: untouched

// case: jemalloc
// command: scripts/memleak.cs --strict -g -f folded -b libjemalloc -c 'env LD_PRELOAD=libjemalloc.so.2 leaker --times 10'
// expect-regex: ;main;leak_grown 4000000$
// expect-regex: ;main;leak_despite_failed_realloc 11000$
// expect-regex: ;main;leak_new 9000$
// expect-regex: ;main;leak_calloc 2000$
// expect-absent: tidy

// case: musl
// needs: program:musl-gcc
// command: tool=$PWD/scripts/memleak.cs; cd $SCRATCH; musl-gcc -O2 data/leaks.c -o leaks; $tool -c ./leaks
// expect: 24400 bytes in 50 blocks are still allocated
// expect-stderr-absent: missed the return

// case: glibc_linked_in
// command: tool=$PWD/scripts/memleak.cs; cd $SCRATCH; clang-19 -O2 -static data/leaks.c -o leaks; $tool --strict -g -f folded -b ./leaks -c ./leaks
// expect-regex: ;main;leak 24400$

// case: allocator_with_a_prefix
// command: tool=$PWD/scripts/memleak.cs; cd $SCRATCH; echo 'char pool[64]; void* je_malloc(long size) { return pool + size; } int main() { je_malloc(7); je_malloc(9); }' > own.c
// command: clang-19 own.c -o own; $tool --strict -b ./own -c ./own
// expect: 16 bytes in 2 blocks are still allocated

// case: placement_new_allocates_nothing
// needs: program:g++
// command: tool=$PWD/scripts/memleak.cs; cd $SCRATCH; printf '#include <new>\nlong cell; void place() { new (&cell) long; } int main() { place(); new char[33]; }' > place.cpp
// command: g++ -static place.cpp -o place; $tool -g -f folded -b ./place -c ./place
// expect-regex: ;main 33$
// expect-absent: place()

// case: file_without_an_allocator
// command: for name in true libmisspelt; do scripts/memleak.cs -b $name -c true; done
// expect-stderr-count found no `malloc` in (true|libmisspelt): 2
// expect-status: 2

// case: pid_that_is_used_again
// In a new PID namespace, the next pid can be chosen.
// command: tool=$PWD/scripts/memleak.cs; cd $SCRATCH; clang-19 -O2 data/leaks.c -o leaks; cp -L "$(clang-19 -print-file-name=libc.so.6)" .
// command: echo 'for turn in 1 2; do echo 499 > /proc/sys/kernel/ns_last_pid; LD_LIBRARY_PATH=. ./leaks; done' > twice
// command: unshare --pid --fork --mount-proc $tool -g -f folded -b ./libc.so.6 --follow-forks -c 'sh twice'
// expect-regex: ;main;leak 48800$
