// table(), heading() and row(), as text and as JSON.
global @io, @time;
const columns = "{NAME:%-6s} {CPU:%6.1f %%} {TOTAL ms:%9d}{ns} %s";
fn fill() {
  @io[(disk = "sda", pid = 7)] = (reads = 3, bytes = 4096, share = 0.25);
  @io[(disk = "nvme0n1", pid = 31000)] = (reads = 20, bytes = 512, share = 0.5);
  @io[(disk = "vdb", pid = 12)] = (reads = 1, bytes = 123456789, share = 0.25);
}

// case: a_map_of_records_is_aligned_and_sorted
// command: corescope -q $SCRIPT | sed 's/.*/|&|/'
begin { fill(); table(@io); }
// expect: |DISK       PID  READS      BYTES  SHARE|
// expect: |nvme0n1  31000     20        512   0.50|
// expect: |sda          7      3       4096   0.25|
// expect: |vdb         12      1  123456789   0.25|
// expect-nothing-else:

// case: a_column_and_a_top_choose_the_rows
// command: corescope -q $SCRIPT | awk '{ printf "%s ", $1 }'
begin { fill(); table(@io, "bytes", 2); table(@io, 1); table(@io, "disk"); }
// expect: DISK vdb sda DISK nvme0n1 DISK nvme0n1 sda vdb

// case: json_rows_have_named_fields
// needs: program:jq
// command: corescope -q -f json $SCRIPT | jq -c '[.type, .data]'
begin { fill(); table(@io, 1); heading(columns); row(columns, "sh", 12.5, 3, 3000000, "###"); }
// expect: ["row",{"disk":"nvme0n1","pid":31000,"reads":20,"bytes":512,"share":0.5}]
// expect: ["row",{"name":"sh","cpu":12.5,"total_ms":3,"ns":3000000}]
// expect-nothing-else:

// case: aggregations_give_their_numbers
end { table(@time); }
begin { @time["a", 1] = stats(2); @time["a", 1] = stats(4); @time["b", 2] = stats(9); exit(); }
// expect: KEY1  KEY2  COUNT  AVERAGE  TOTAL
// expect: a        1      2        3      6
// expect: b        2      1        9      9

// case: a_dwell_has_a_column_for_each_state
enum State { Busy, Idle }
begin { @time[1] = dwell(Idle); table(@time, "idle"); }
// expect-regex: ^KEY +BUSY +IDLE$
// expect-regex: ^ +1 +0 +\d+$

// case: titles_stand_over_their_columns
// command: corescope -q $SCRIPT | sed 's/.*/|&|/'
begin { heading(columns); row(columns, "sh", 12.5, 3, 3000000, "###"); row("{{{n:%3s}}} {w:%*d}", 7, 3, 8); }
// expect: |NAME        CPU  TOTAL ms|
// expect: |sh       12.5 %         3 ###|
// expect: |{  7}   8|
// expect-nothing-else:

// case: a_kernel_probe_prints_rows
// needs: root program:jq
// command: corescope -q -f json $SCRIPT -c 'getppid --calls 3' | jq -c .data
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ {
  $n = ++@io;
  row("{COMM:%s} {N:%d} {took:%s} {size:%s} {share:%.0f} {bar:%s}", comm, $n, duration($n * 600us), size($n * 512),
      percent($n, 4), bar($n * 25, 4));
}
// expect: {"comm":"getppid","n":1,"took":"600.000 us","size":"512 B","share":25,"bar":"#"}
// expect: {"comm":"getppid","n":3,"took":"1.800 ms","size":"1.5 KiB","share":75,"bar":"###"}

// case: traced_text_stays_in_its_cell
// needs: root
// command: corescope -q $SCRIPT -c $'renamed "a\nb"'
tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @io[comm] = max(1); }
end { table(@io); }
// expect: KEY   IO
// expect: a\nb   1

// case: wide_characters_keep_the_columns_aligned
begin { @io["日本語"] = 2; @io["naïve-x"] = 1; table(@io); }
// expect: 日本語    2
// expect: naïve-x   1

// case: helpers
begin {
  print((duration(999), duration(1500us), duration(-2s), duration(2s, 7)));
  print((size(0), size(1023), size(1024), size(1048575), size(-1536), size(0xffffffffffffffff)));
  print((percent(1, 8), percent(1, 0), bar(-5, 10), bar(24.9, 10), bar(25, 10), bar(900, 10)));
  print(histogram_bar(50));
}
// expect: (0.999 us, 1.500 ms, -2.000 s,   2.000 s )
// expect: (0 B, 1023 B, 1.0 KiB, 1.0 MiB, -1.5 KiB, 16.0 EiB)
// expect-regex: ^\(12\.5, 0(\.0)?, , ##, ###, #{10}\)$
// expect-regex: ^\|@{26} {26}\|$

// case: mistakes
begin {
  fill();
  table(@io, "byts");
  @time = hist(1); table(@time);
  row("{A:%d", 1);
  row("{A:%d %d}", 1, 2);
  row("{A:%d} {a:%d}", 1, 2);
  row("{A:%d} {B:%d}", 1);
  row("%d", 1);
}
// expect-error: the table has no column `byts`
// expect-error: it has disk, pid, reads, bytes, share
// expect-error: hist() does not fit in a table's row
// expect-error: a brace of these columns has no partner
// expect-error: `{A:%d %d}` is not a column
// expect-error: two columns are named `a`
// expect-error: the format takes 2 arguments, but is given 1
// expect-error: this names no column
