// Node.js and Java need flags. A warning gives them once, and with those flags the stacks are whole and named.
// needs: root
// timeout: 120
// command: cd $SCRATCH; stacks() { corescope -q -f folded $SCRIPT -c "$*"; }
// command: advised() { grep -oP "start it as \`\K[^\`]*$1[^\`]*" errors; }
tracepoint:syscalls:"sys_enter_{getpriority,sched_yield}" /pid == cpid/ { @[ustack] = count(); }

// case: node
// needs: program:node
// command: stacks node data/shop.cjs 2>errors >/dev/null; cat errors
// command: stacks "$(advised perf)" data/shop.cjs 2>&1 | sed 's/^/with flags: /'
// expect-count ^warning: some of Node.js's functions have no names: 1
// expect-regex: ^with flags: .*;JS:.checkout [^;]*shop.cjs[^;]*;JS:.receipt
// expect-absent: with flags: warning
// expect-absent: jcmd

// case: java
// needs: program:java program:javac
// command: javac data/Shop.java; program='-Xcomp -XX:CompileOnly=Shop -XX:TieredStopAtLevel=1 -XX:-Inline -cp data Shop'
// command: stacks java $program 2>errors >/dev/null; cat errors
// command: stacks "$(advised PerfMap)" $program 2>&1 | sed 's/^/with flags: /'
// expect-count ^warning: some of Java's stacks have bare addresses: 1
// expect-count ^help: .*`jcmd \d+ Compiler.perfmap`: 1
// expect-regex: ^with flags: [^\[].*;JavaMain;.*Shop.main.*Shop.checkout.*Shop.receipt
// expect-absent: with flags: warning
// expect-absent: -fasynchronous-unwind-tables
