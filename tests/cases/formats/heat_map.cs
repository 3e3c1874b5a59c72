// -f heatmap. tests/browser tests its viewer.
// `cells` prints each panel's cells as [column, row from the top, count].
// needs: program:xmllint program:jq
// command: data() { xmllint --xpath 'string(//*[@id="data"])' -; }
// command: draw() { corescope -f heatmap --replay recordings/workloads.dat "$@"; }
// command: cells() { draw "$@" | data | jq -c '.maps[].panels[]'; }

// case: a_map_that_is_never_cleared_gives_what_each_interval_added
// command: cells $SCRIPT --duration 0.03
interval:ms:10 { @kept = hist(2); @cleared = hist(2); print(@kept); print(@cleared); clear(@cleared); }
// expect-count ^\[\[0,0,1\],\[1,0,1\],\[2,0,1\]\]$: 2

// case: a_key_that_is_deleted_starts_again
// command: cells $SCRIPT --duration 0.02
begin { @h[1] = hist(2); @h[1] = hist(2); }
interval:ms:10 { @h[1] = hist(2); print(@h); delete(@h, 1); }
// expect: [[0,0,3],[1,0,1]]

// case: time_that_was_cleared_unseen_stays_blank
// command: draw $SCRIPT --duration 0.04 | data | jq -c '.maps[0].columns'
interval:ms:20 { @h = hist(1); print(@h); }
interval:ms:30 { clear(@h); }
// expect: [[0,0.02],[0.03,0.04]]

// case: a_long_run_joins_columns_and_keeps_every_count
// command: draw $SCRIPT --duration 0.05 | data | jq -r '.maps[0] | "columns \(.columns | length)", "total \([.panels[0][][2]] | add)"'
interval:us:10 { @h = lhist(5, 0, 10, 1); print(@h); clear(@h); }
// expect: columns 1250
// expect: total 5000

// case: keys_without_a_panel_count_in_the_sum
// command: draw $SCRIPT --duration 0.02
interval:ms:10 { for ($key : 0..300) { @h[$key] = hist(1); } print(@h); clear(@h); }
// expect-contains: @h, all keys; of the first 256, the busiest 32 follow
// expect-count >600 in all<: 1
// expect-count class="panel": 33

// case: runqlat_has_the_same_total_as_in_text
// command: text=$(corescope runqlat.cs -f json --replay recordings/workloads.dat | jq '[.data["@usecs"]?[]?.count] | add // empty')
// command: ((text > 0)) && draw runqlat.cs -i 1 | grep -c ">$text in all<"
// expect: 1

// case: on_a_live_run
// needs: root
// command: corescope -f heatmap $SCRIPT -c 'sleeper --times 20 --ms 10'
tracepoint:syscalls:sys_enter_clock_nanosleep /pid == cpid/ { @h = hist(7); }
interval:ms:30 { print(@h); clear(@h); print("tick"); }
// expect-contains: >20 in all<
// expect-contains: heat_map.cs on sleeper, for
// expect-stderr: tick

// case: one_printing_gets_advice
// command: cells $SCRIPT
begin { @h = hist(1); exit(); }
// expect: [[0,0,1]]
// expect-stderr-contains: @h was printed only once

// case: no_value
// command: draw $SCRIPT | xmllint -
begin { @h = hist(1); clear(@h); exit(); }
// expect-contains: (no histogram had a value)

// case: no_histogram
// command: draw $SCRIPT
begin { @ = count(); }
// expect-error: a heat map needs a map of histograms
