// One sample of sched.perf gets a time a century later, through which an interval would tick for ever.
// needs: program:python3
// command: python3 - <<'END' >$SCRATCH/wild
// command: import struct, sys
// command: data = bytearray(open("recordings/sched.perf", "rb").read())
// command: at, = struct.unpack_from("Q", data, 40)
// command: while struct.unpack_from("I", data, at)[0] != 9: at += struct.unpack_from("H", data, at + 6)[0]
// command: struct.pack_into("Q", data, at + 32, 1 << 62)  # after the header, the id, the address and the thread
// command: sys.stdout.buffer.write(data)
// command: END
// command: corescope -q --replay $SCRATCH/wild $SCRIPT
tracepoint:sched:sched_switch { @switches = count(); }
interval:ms:10 { @ticks = count(); }
// expect-error: a timestamp lies more than a week after the one before
