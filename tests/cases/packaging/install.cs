// What `cmake --install` leaves works from its prefix alone.
// command: prefix=$SCRATCH/prefix; cmake --install build --prefix "$prefix" >/dev/null || exit
// command: export PATH=/usr/bin; cd /
// timeout: 60

// case: a tool runs as a command
// needs: root
// command: "$prefix/bin/cpuwalk.cs" -c "$WORKLOADS/spinner --cpu 0 --ms 300"
// expect-regex: ^\[0, 1\) +[1-9]\d+ \|@

// case: the tutorial works in the installed documentation
// command: cd "$prefix/share/doc/corescope"; PATH=$prefix/bin:$PATH
// command: for number in 2.1 15.1 20.2 21.2 22.2; do
// command:   docs/lessons/exercise $number -e "$(docs/lessons/exercise $number --answer)"
// command: done
// command: docs/lessons/slowcalls.cs -m 55 clock_nanosleep --replay recordings/workloads.dat
// expect-count ^Right\.$: 5
// expect-count ^sleeper .* ms$: 3

// case: the manual page lists every flag and tool
// needs: program:man
// command: MANWIDTH=200 man --warnings -l "$prefix/share/man/man8/corescope.8" | tr -s ' ' >"$SCRATCH/page"
// command: { "$prefix/bin/corescope" --help | grep '^ *-'; "$prefix/bin/corescope" --tools; } |
// command:   sed -E 's/^ +//; s/  +/\n/' | while read -r text; do
// command:     grep -qF -- "$text" "$SCRATCH/page" && echo found || echo "missing $text"; done
// expect-count ^found$: 60..
// expect-absent: missing
// expect-stderr-nothing-else:

// case: Vim knows a script from C#
// needs: program:vim
// command: cd "$SCRATCH"; echo 'class Program {}' >other.cs; cp "$prefix/bin/schedule.cs" .
// command: echo 'profile:hz:9 { @n = count(); }' >plain.cs
// command: for file in other.cs schedule.cs plain.cs; do
// command:   vim -es -u NONE -i NONE --cmd "set rtp^=$prefix/share/vim/vimfiles" --cmd 'syntax on' "$file" \
// command:     -c 'call setline(1, &ft . " " . join(map([1, 16, 21], {_, c -> synIDattr(synID(1, c, 1), "name")})))' -c '1print' -c 'q!'
// command: done
// expect-regex: ^cs cs
// expect: corescope corescopeComment corescopeComment corescopeComment
// expect: corescope corescopeProbe corescopeMap corescopeCall
