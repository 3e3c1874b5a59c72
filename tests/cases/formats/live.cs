// --live, in a real terminal. data/terminal.sh starts the script in tmux.
begin { for ($i : 0..100) { @big[$i] = $i; } }
interval:ms:250 { @ticks = count(); printf("logged\n"); }

// case: follows_the_size_and_restores_the_screen
// needs: program:tmux
// command: . $SCRATCH/data/terminal.sh
// command: until_shown '@big\[99\]'; until_shown logged; screen | sed 's/^/small: /'
// command: terminal resize-window -y 40; until_shown '@big\[85\]'
// command: terminal send-keys C-c; until_shown 'status 0'
// command: screen -S - | sed 's/^/after: /'
// expect: small: @big[99]: 99
// expect: small: @big[98]: 98
// expect: small: ...
// expect: small: logged
// expect: after: before
// expect: after: @big[0]: 0
// expect-regex: ^small: @ticks: \d+
// expect-absent: small: @big[85]
// expect-count ^after:.*Ctrl-C: 0

// case: restores_the_screen_when_killed
// needs: program:tmux
// command: . $SCRATCH/data/terminal.sh
// command: until_shown '@big\[99\]'; kill -9 "$(cat $SCRATCH/pid)"; until_shown Attaching
// command: terminal display -p 'alternate screen: #{alternate_on}'
// expect: alternate screen: 0

// case: needs_a_terminal
// flags: --live
// expect-error: --live needs a terminal

// case: a_long_histogram_shows_its_peak
// needs: program:tmux
// command: echo 'begin { @h = hist(1); for ($i : 0..9) { @h = hist(1 << 20); } @h = hist(1 << 40); } interval:1s {}' >$SCRIPT
// command: . $SCRATCH/data/terminal.sh
// command: until_shown '@h:'; until_shown '1M, 2M'; screen
// expect: @h:
// expect: ...
// expect-regex: ^\[1M, 2M\) +9 \|@+\|$

// case: says_when_there_is_nothing_to_draw
// needs: program:tmux
// command: echo 'global @n; interval:1s { @n++; }' >$SCRIPT
// command: . $SCRATCH/data/terminal.sh
// command: until_shown 'no map to draw'; screen
// expect-contains: no map to draw

// case: rehearses_a_report_without_changing_the_run
// needs: root program:tmux
// command: cat >$SCRIPT <<END
// command: global @calls, @ends;
// command: tracepoint:syscalls:sys_enter_getppid /comm == "rehearsed"/ { @calls[0] += 1; @ends += 0; }
// command: end { @ends++; @calls[0] += 1000; row("calls {calls:%d} ends {ends:%d}", @calls[0], @ends); clear(@calls); exit(4); }
// command: END
// command: . $SCRATCH/data/terminal.sh
// command: cp $WORKLOADS/getppid $SCRATCH/rehearsed
// command: until_shown 'calls 1000 ends 1$'; $SCRATCH/rehearsed --calls 5
// command: until_shown 'calls 1005 ends 1$'; $SCRATCH/rehearsed --calls 2
// command: until_shown 'calls 1007 ends 1$'
// command: terminal send-keys C-c; until_shown 'status 4'; screen -S -
// expect-count ^calls: 1
// expect-contains: calls 1007 ends 1

// case: a_heading_stays_above_its_rows
// needs: program:tmux
// command: echo 'global @n; begin { heading("{TICK:%4d}"); } interval:ms:50 { row("{TICK:%4d}", @n++); }' >$SCRIPT
// command: . $SCRATCH/data/terminal.sh
// command: until_shown '^ *[4-9][0-9]$'; screen
// expect: TICK
// expect-count ^ *\d+$: 9
