// corescope says so when the target does work that the run does not see.
// needs: root
// command: . $SCRATCH/data/targets.sh
tracepoint:syscalls:sys_enter_getppid { @calls = count(); }

// case: children that are there at the start
// command: held bash -c 'sleep 60 & kill -STOP $$'; child=$(pgrep -P $pid); started+=($child)
// command: try() { corescope -q "$SCRIPT" --duration 0.01 "$@" 2>&1 | grep -c -- 'add --follow-forks' || true; }
// command: echo alone $(try -p $pid); echo followed $(try -p $pid --follow-forks); echo named $(try -p $pid,$child)
// expect: alone 1
// expect: followed 0
// expect: named 0

// case: children that come and go during the run
// command: held bash -c 'kill -STOP $$; getppid; : >$SCRATCH/done; kill -STOP $$'
// command: trace corescope "$SCRIPT" -p $pid; kill -CONT $pid
// command: until [[ -e $SCRATCH/done ]]; do sleep 0.01; done; stop
// expect-stderr-count add --follow-forks: 1

// case: corescope itself is not such a child
// command: corescope "$SCRIPT" -p $$ --duration 0.01; echo ended
// expect: ended
// expect-stderr-absent: --follow-forks

// case: a 32-bit program
// needs: x86-64 program:gcc
// command: echo '.globl _start; _start: mov $64, %eax; int $0x80; mov $1, %eax; mov $0, %ebx; int $0x80' |
// command:   gcc -m32 -nostdlib -static -x assembler - -o program
// command: corescope "$SCRIPT" -c ./program
// expect-stderr-contains: is a 32-bit program
