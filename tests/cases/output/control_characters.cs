// A thread's name holds U+009B, which starts a command to the terminal, and U+202E and U+2066, which turn
// the direction of the text. No format passes them on.
// needs: root
// command: name=$'a\xc2\x9b\xe2\x80\xae\xe2\x81\xa6z'
// command: check() { cat >$SCRATCH/out; echo "raw $(LC_ALL=C grep -acE $'\xc2\x9b|\xe2\x80\xae|\xe2\x81\xa6' $SCRATCH/out)" \
// command:   "escaped $(grep -acE -m1 'a(\\+xc2\\+x9b\\+xe2\\+x80\\+xae\\+xe2\\+x81\\+xa6|\\u009b\\u202e\\u2066)z' $SCRATCH/out)"; }
enum State { Busy }
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  printf("%s\n", comm);
  warnf("%s", comm);
  @samples[comm, ustack(1)] = count();
  @sizes[comm] = hist(1);
  @time[comm] = dwell(Busy);
}

// case: in_each_format
// command: for format in text json folded flamegraph heatmap timeline perfetto; do
// command:   corescope -f $format $SCRIPT -c "renamed $name" 2>&1 | check
// command: done
// command: corescope -f pprof $SCRIPT -c "renamed $name" 2>/dev/null | gunzip | check
// expect-count ^raw 0 escaped 1$: 8

// case: json_gives_the_name_back
// command: [[ $(corescope -q -f json $SCRIPT -c "renamed $name" | jq -r 'select(.type == "printf") | .values[0]') == "$name" ]] && echo same
// expect: same

// case: in_metrics
// needs: program:curl
// command: . tests/cases/serve/data/serve.sh
// command: echo 'begin { @calls[comm(target)] = count(); }' >$SCRIPT
// command: ln -s "$(command -v sleep)" "$name"; "./$name" 60 & started+=($!)
// command: until [[ $(</proc/$!/comm) == "$name" ]]; do sleep 0.01; done
// command: serve one -p $!; scrape | check
// expect: raw 0 escaped 1

// case: in_a_message_about_the_script
// command: ! corescope -e "begin { print(\"$name\" + 1); }" 2>&1 | check
// command: ! corescope -e 'begin { }' -p $'\x9b' 2>&1
// expect: raw 0 escaped 1
// expect-contains: not `\x9b`

// case: in_the_name_of_a_function
// needs: program:gcc
// command: cd $SCRATCH; echo 'void plain(void) {} int main(void) { plain(); }' | gcc -xc - -o program
// command: objcopy --redefine-sym "plain=a_$name" program
// command: corescope -l 'uprobe:./program:a_*' | check
// command: corescope -e 'uprobe:./program:a_* { print((func, probe)); }' -c ./program | check
// expect-count ^raw 0 escaped 1$: 2
