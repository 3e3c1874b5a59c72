// case: after a truncation the file starts with the next line
// command: corescope -q -o "$SCRATCH/log" "$SCRIPT" & tracer=$!
// command: until [[ -s $SCRATCH/log ]]; do sleep 0.01; done
// command: truncate -s 0 "$SCRATCH/log"; kill $tracer; wait $tracer; od -An -c "$SCRATCH/log"
begin { print("before"); }
interval:100s { }
end { print("after"); }
// expect: a   f   t   e   r  \n
// expect-nothing-else:
