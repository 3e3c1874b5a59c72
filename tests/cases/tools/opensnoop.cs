// Known answers for scripts/opensnoop.cs.
// needs: root

// case: paths_and_results_of_one_process
// beside: while :; do opener /etc/group; sleep 0.01; done
// command: scripts/opensnoop.cs -c 'opener --times 3 /etc/passwd /no/such/file'
// expect-count ^ *\d+ opener +fd \d+ +/etc/passwd$: 3
// expect-count ^ *\d+ opener +ENOENT +/no/such/file$: 3
// expect-absent: /etc/group

// case: only_failures
// kernels: all
// target: opener --times 3 /etc/passwd /etc/passwd/inside
// command: scripts/opensnoop.cs --failed -p $TARGET
// expect-count opener: 3
// expect-count ENOTDIR +/etc/passwd/inside$: 3

// case: a_32_bit_program
// needs: x86-64 program:gcc
// command: echo '.globl _start; _start: mov $5, %eax; mov $path, %ebx; mov $0, %ecx; int $0x80
// command:   mov $1, %eax; mov $0, %ebx; int $0x80; path: .asciz "/no/such/file"' |
// command:   gcc -m32 -nostdlib -static -x assembler - -o program
// command: scripts/opensnoop.cs -c ./program
// expect-regex: program +ENOENT +/no/such/file$
// expect-stderr-absent: warning

// case: io_uring_is_counted
// needs: program:gcc
// command: gcc $SCRATCH/data/open_by_io_uring.c -o program; scripts/opensnoop.cs -c ./program
// expect-stderr-contains: through io_uring, and not shown: 1

// case: an_interrupted_open_and_a_denied_one
// needs: program:gcc
// command: gcc $SCRATCH/data/failed_opens.c -o program; mkfifo fifo; scripts/opensnoop.cs --failed -c './program fifo'
// expect-count program +ERESTARTSYS +fifo$: 1
// expect-count program +EPERM +fifo$: 1
