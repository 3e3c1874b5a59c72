// What -f timeline and -f perfetto write, and how tracks are named.
enum State { A, B }

// case: tracks_are_named_by_the_script_or_by_their_keys
// needs: program:jq
// command: corescope -q -f perfetto $SCRIPT | jq -r '.traceEvents[] | select(.ph == "M") | .args.name'
begin {
  @alone = dwell(A);
  for ($i : 0..4) { @keyed[$i, "x"] = dwell(B); }
  name_track(@keyed[1, "x"], "first name");
  name_track(@keyed[1, "x"], sprintf("last name %d", 7));
  name_track(@keyed[2, "x"], "last name 7");
  name_track(@keyed[9, "x"], "has no slice");
}
interval:ms:1 { exit(); }
end { name_track(@keyed[3, "x"], "named at the end"); }
// expect: @alone
// expect: @alone
// expect: @keyed
// expect: 0, x
// expect: last name 7
// expect: last name 7 #2
// expect: named at the end
// expect-nothing-else:

// case: traced_names_stay_text
// needs: root program:jq program:xmllint
// command: for format in timeline perfetto; do corescope -q -f $format -o $SCRATCH/$format $SCRIPT -c "renamed $(printf "'<b>&\"]]>\377\033'")"; done
// command: xmllint --xpath 'string(//*[@class="track"]//*[local-name()="title"])' $SCRATCH/timeline
// command: jq -r '.traceEvents[] | select(.name == "thread_name") | .args.name' $SCRATCH/perfetto
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @time[tid] = dwell(A); name_track(@time[tid], comm); }
// expect: <b>&"]]>\xff\x1b
// expect: <b>&"]]>\xff\x1b

// case: the_picture_has_a_legend_an_axis_and_every_slice
// needs: program:xmllint
// command: corescope -q -f timeline --replay recordings/workloads.dat --duration 1 $SCRIPT >$SCRATCH/svg
// command: for part in legend slices; do xmllint --xpath "//*[@class='$part']//text()" $SCRATCH/svg; done
// command: xmllint --xpath '//*[@id="axis"]//text()' $SCRATCH/svg | xargs; grep -c 'merged, and' $SCRATCH/svg || true
begin { @time = dwell(A); }
interval:ms:300 { @time = dwell(@time.state == A ? B : A); }
// expect: A 600 ms
// expect: B 400 ms
// expect: A for 300 ms
// expect: B for 300 ms
// expect: A for 300 ms
// expect: B for 100 ms
// expect: 0 100 ms 200 ms 300 ms 400 ms 500 ms 600 ms 700 ms 800 ms 900 ms 1 s
// expect: 0

// case: a_crowded_picture_merges_its_drawing_and_keeps_every_slice_for_zooming
// needs: root program:xmllint
// command: corescope -q --strict -f timeline -o $SCRATCH/svg $SCRIPT -c 'getppid --calls 30000'
// command: xmllint --xpath '//*[@id="header"]/*[local-name()="text"]/text()' $SCRATCH/svg
// command: xmllint --xpath 'concat("drawn: ", count(//*[@class="slices"]/*))' $SCRATCH/svg
// command: xmllint --xpath '//*[local-name()="metadata"]/text()' $SCRATCH/svg | tr ' ' '\n' | grep -c '^[0-9]*:[01]$' | sed 's/^/listed: /'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @time = dwell(A); }
tracepoint:syscalls:sys_exit_getppid /pid == cpid/ { @time = dwell(B); }
// expect-regex: ^60000 slices on 1 track
// expect-regex: ^Slices under .* are merged
// expect-range drawn: 2..10000
// expect: listed: 60000

// case: slices_do_not_overlap_in_the_arithmetic_of_a_viewer
// jq adds doubles, as JavaScript does.
// needs: program:jq
// command: corescope -q -f perfetto --replay recordings/workloads.dat $SCRIPT | jq -r '[.traceEvents[] | select(.ph == "X")] |
// command:   "slices: \(length)", "overlaps: \([range(1; length) as $i | select(.[$i - 1].ts + .[$i - 1].dur > .[$i].ts)] | length)"'
begin { @time = dwell(A); }
tracepoint:sched:sched_switch { @time = dwell(@time.state == A ? B : A); }
// expect-range slices: 1000..
// expect: overlaps: 0

// case: too_many_tracks
// flags: -f timeline
global @time;
begin { for ($i : 0..2100) { @time[$i] = dwell(A); } }
interval:ms:1 { exit(); }
// expect-count class="track": 2000
// expect-contains: The 100 least busy tracks are left out

// case: other_formats_pay_nothing
// needs: root
// command: grep -v name_track $SCRIPT >$SCRATCH/unnamed.cs
// command: calls() { corescope --emit asm "$@" | grep -c '^\s*call'; }
// command: echo "added by naming: $(($(calls $SCRIPT) - $(calls $SCRATCH/unnamed.cs)))"
// command: for format in text json timeline; do echo "$format: $(corescope -f $format --emit asm $SCRIPT | grep -cw ring)"; done
tracepoint:syscalls:sys_enter_getppid {
  @time[tid] = dwell(A);
  name_track(@time[tid], sprintf("%d %d", rand, uid));
}
// expect: added by naming: 0
// expect: text: 0
// expect: json: 0
// expect-range timeline: 1..

// case: a_script_without_states
// flags: -f perfetto
begin { @calls = count(); }
// expect-error: this output format needs a map of `dwell`

// case: only_a_dwell_has_tracks
begin { @calls[1] = count(); name_track(@calls[1], "one"); }
// expect-error: expected an entry of a map of `dwell`

// case: the_tools_name_their_tracks
// needs: root program:jq
// command: names() { corescope -q -f perfetto "$@" 2>/dev/null | jq -r '.traceEvents[] | select(.name == "thread_name") | .args.name'; }
// command: for tool in schedule schedwhy; do names $tool.cs -c 'sleeper --threads 2 --times 2' | sed "s/^/$tool /"; done
// command: for tool in schedule schedwhy cputop; do names $tool.cs --replay recordings/workloads.dat | sed "s/^/recorded $tool /"; done
// expect-count ^schedule sleeper \d+$: 2
// expect-count ^schedwhy sleeper \d+$: 2
// expect-count ^recorded \w+ ping_pong \d+$: 6
// expect: recorded cputop CPU 1

// case: a_state_has_one_colour_in_every_script
// command: colours() { corescope -q -f timeline --replay recordings/workloads.dat -e "end { $1 }" | grep -oP 'fill="\K#\w+" data-number="\d+" data-state="\w+' | sed 's/".*"/ /' | sort -k2; }
// command: draw() { for state; do echo "draw_slice(\"$state\", nsecs - 1ms, nsecs, \"$state\");"; done; }
// command: diff <(colours "$(draw Running Sleeping Queued DiskIO)") <(colours "$(draw DiskIO Queued Sleeping Running)") && echo same
// command: colours "$(draw Idle Sleeping Reading Preempted WaitingForDisk)" | sed -E 's/#([d-f].){3}/pale/; s/#\w+/strong/'
// expect: same
// expect: pale Idle
// expect: strong Preempted
// expect: strong Reading
// expect: pale Sleeping
// expect: strong WaitingForDisk

// case: the_still_drawing_has_labels_and_arrows
// needs: program:xmllint
// command: corescope -q -f timeline --replay recordings/workloads.dat --duration 1 $SCRIPT >$SCRATCH/svg
// command: xmllint --xpath '//*[@class="slices"]/*[local-name()="text"]/text()' $SCRATCH/svg
// command: xmllint --xpath 'concat("arrows: ", count(//*[@class="arrow"]))' $SCRATCH/svg
end {
  draw_slice("wide", nsecs - 500ms, nsecs, A, "fits whole");
  draw_slice("narrow", nsecs - 50ms, nsecs, A, "does not fit at all");
  draw_arrow("wide", nsecs - 60ms, "narrow", nsecs - 50ms);
}
// expect: fits whole
// expect: does …
// expect: arrows: 1
