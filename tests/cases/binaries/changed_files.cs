// A probed program is overwritten or replaced during the run.
// needs: root program:gcc
// command: cd $SCRATCH; gcc -O1 -DVERSION=1 data/versions.c -o server; gcc -O1 -DVERSION=2 data/versions.c -o new
// command: exec corescope --strict $SCRIPT
// during: cd $SCRATCH; ./server > prices
uprobe:./server:price { @calls = count(); }
uretprobe:./server:price { @returns = count(); }
end { cat("prices"); }

// case: overwritten_while_corescope_cannot_run
// Writers and readers go ahead, even one that refuses to block. The new program waits for corescope.
// kernels: all
// during: kill -STOP $TRACER; dd if=new of=server oflag=nonblock status=none; cp new server; cmp new server
// during: ./server >> prices & new=$!
// during: while [ -e /proc/$new/exe ] && ! grep -q fanotify /proc/$new/wchan; do sleep 0.02; done
// during: kill -CONT $TRACER; wait $new
// expect: price 3
// expect: price 2000000000007
// expect: @calls: 1
// expect-stderr-contains: ./server was overwritten, so its probes were removed
// expect-status: 3

// case: renamed_over
// during: mv new server; ./server >> prices
// expect: price 2000000000007
// expect-stderr-contains: ./server was replaced
// expect-status: 3

// case: deleted_and_written_anew
// during: rm server; cp new server; ./server >> prices
// expect: price 2000000000007
// expect-stderr-contains: ./server was replaced
// expect-status: 3

// case: a_write_that_changes_nothing_keeps_the_probes
// during: touch -m server; ./server; cp server same; dd if=same of=server conv=notrunc status=none; ./server
// during: mv server elsewhere; ./elsewhere; rm elsewhere
// expect: @calls: 4
// expect: @returns: 4
