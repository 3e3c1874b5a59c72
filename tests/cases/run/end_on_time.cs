// The gate closes when the run ends, even while the main thread is stuck. Each script records when
// its probe last fired, and the main thread is held up for two seconds past the end.
// needs: root
global @last;
profile:hz:499 { @last = max(elapsed / 1000000); }
end { notef("last firing %d", @last); notef("elapsed %d", elapsed / 1000000); }

// case: duration, with a reader that has stalled
// beside: spinner --ms 10000
// command: corescope -q --duration 0.5 "$SCRIPT" | (sleep 2.5; cat >/dev/null)
interval:ms:10 { for ($i : 0..1000) { printf("%200d\n", $i); } }
// expect-stderr-range last firing: 300..900
// expect-stderr-range elapsed: 500..900

// case: duration, with a slow command
// beside: spinner --ms 10000
// flags: --unsafe --duration 0.5
interval:ms:100 /@once++ == 0/ { system("sleep 2.5"); }
// expect-stderr-range last firing: 300..900
// expect-stderr-range elapsed: 500..900

// case: a signal, with a slow command
// beside: spinner --ms 10000
// flags: --unsafe
interval:ms:200 /@once++ == 0/ { system("kill -TERM %d; sleep 2", pid); @killed = 1; }
// expect: @killed: 1
// expect-stderr-range last firing: 50..1200

// case: the end of the target, with a slow command
// beside: spinner --ms 10000
// flags: --unsafe
// workload: sleep 0.5
interval:ms:100 /@once++ == 0/ { system("sleep 3"); }
// expect-stderr-range last firing: 300..1500

// case: a loop that waits for the stopped clock is broken off
// flags: --duration 0.3
interval:ms:100 { while (elapsed < 100s) {} }
// expect-stderr-range elapsed: 300..900
// expect-stderr-contains: the rest of its block did not run
