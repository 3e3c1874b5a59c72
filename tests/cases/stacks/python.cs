// Python's functions among the native frames. These cases run Debian's python3, or the interpreter
// that CORESCOPE_TEST_PYTHON names.
// needs: root program:python3
// command: cd $SCRATCH; python=${CORESCOPE_TEST_PYTHON:-/usr/bin/python3}
// command: only_python() { grep -E '\.py:|<string>:|incomplete|^\]' | sed 's#@.*/#@#' | xargs; }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @[ustack] = count(); }

// case: functions_files_and_lines_on_each_thread
// kernels: all
// command: corescope --strict $SCRIPT -c "$python -S data/shop.py calls" | only_python
// expect-contains: Till.größe@shop.py:10 prices@shop.py:15 key@shop.py:20 serve@shop.py:24 <module>@shop.py:40 ]: 1
// expect-regex: Till.größe@shop.py:10 prices@shop.py:15 key@shop.py:20 serve@shop.py:24 Thread.run@threading.py:\d+ Thread._bootstrap_inner@

// case: each_frame_stands_before_the_evaluator_that_runs_it
// command: corescope --strict -f folded $SCRIPT -c "$python data/shop.py calls"
// expect-regex: ^_start;.*;_PyEval_EvalFrameDefault[^;]*;<module>[^;]*;serve[^;]*;.*_PyEval_EvalFrameDefault[^;]*;key[^;]*;.*_PyEval_EvalFrameDefault[^;]*;prices[^;]*;Till.größe[^;]*;.*getppid 1$

// case: a_flame_graph_has_a_colour_for_them
// command: corescope -f flamegraph $SCRIPT -c "$python -S data/shop.py calls"
// expect-contains: ■ interpreted
// expect-regex: fill="#..d682"/><text[^>]*>serve@
// expect-regex: fill="#....eb"/><text[^>]*>_PyEval_EvalFrameDefault

// case: code_that_takes_the_place_of_freed_code
// Each round's code has the sizes of the last, and differs only in its file, its name or its lines.
// command: corescope --strict -q -c "$python -S data/reloads.py" -e 'tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { print(ustack(8)); }' |
// command:   grep -o 'f.@m.\.py:[0-9]*' | xargs
// expect: f0@m0.py:2 f0@m1.py:2 f0@m2.py:2 f0@m3.py:2 f1@m3.py:2 f2@m3.py:2 f3@m3.py:2 f3@m3.py:5 f3@m3.py:6 f3@m3.py:7

// case: an_exception_that_is_thrown_into_a_generator
// command: corescope --strict -f folded $SCRIPT -c "$python -S data/throws.py"
// expect-regex: ^_start;.*;<module>@[^;]*:23;driver@[^;]*:20;(.*;)?outer@[^;]*:14;.*;inner@[^;]*:9;

// case: linked_into_a_program_that_exports_nothing
// needs: program:python3-config program:gcc
// command: echo 'int Py_BytesMain(int, char**); int main(int n, char** words) { return Py_BytesMain(n, words); }' >main.c
// command: gcc -no-pie main.c $(/usr/bin/python3-config --configdir)/libpython3.*[0-9].a -lm -lz -lexpat -o p
// command: for round in whole stripped; do corescope -f folded $SCRIPT -c "./p -S data/throws.py"; strip p; done
// expect-count ;driver@.*;inner@: 1
// expect-stderr-count only native frames. the Python that is linked into it was stripped: 1

// case: in_pprof
// needs: program:go
// command: corescope -f pprof -o out.pb.gz $SCRIPT -c "$python -S data/shop.py calls"; go tool pprof -top -cum -lines -nodecount 999 out.pb.gz
// expect-regex: ^\s+0\s.*\s2\s+100%\s+serve .*shop.py:24$
// expect-absent: File: shop.py

// case: deep_recursion
// command: corescope --strict -f folded $SCRIPT -c "$python data/shop.py deep 300" | tr ';' '\n'
// expect: _start
// expect-count ^<module>@: 1
// expect-count ^descend@: 301

// case: recursion_past_the_limit_of_frames
// command: corescope $SCRIPT -c "$python data/shop.py deep 900" | only_python
// expect-regex: serve@shop.py:24 (descend@shop.py:28 ){450,}\[incomplete\]
// expect-stderr-contains: 1 stack filled all 127 frames

// case: code_that_reuses_the_memory_of_freed_code
// command: corescope --strict $SCRIPT -c "$python data/shop.py made" | grep -o 'made_[0-9]*@' | sort -u
// expect-count ^made_: 20

// case: an_unknown_version_gets_native_frames_and_one_warning
// needs: program:clang-19
// command: echo 'int getppid(void); const long Py_Version = 0x036300f0; char _PyRuntime[1] = {1};
// command:   int _PyEval_EvalFrameDefault(void) { return getppid(); } int main(void) { for (int i = 0; i < 3; ++i) _PyEval_EvalFrameDefault(); }' |
// command:   clang-19 -rdynamic -xc - -o future; corescope -f folded $SCRIPT -c ./future
// expect-regex: ^_start;.*;main;_PyEval_EvalFrameDefault;\w*getppid 3$
// expect-stderr-count future have only native frames: its Python is 3.99: 1
