// Known answers for scripts/cachestat.cs. A program's own start adds a few hits.
// needs: root
// command: tool=$PWD/scripts/cachestat.cs; cd $SCRATCH
// command: fields() { jq -r 'select(.type == "row").data | to_entries[] | "'$1' \(.key) \(.value)"'; }

// case: a_cold_file_misses_and_a_warm_one_hits
// command: dd if=/dev/zero of=file bs=1M count=8 oflag=direct status=none; dd if=/dev/null status=none
// command: $tool -i 0 -f json --record r -c 'dd if=file of=/dev/null bs=3M status=none' | fields cold
// command: $tool -i 0 -f json -c 'dd if=file of=/dev/null bs=4k status=none' | fields warm
// command: $tool -i 0 -f json --replay r | fields replayed
// expect-range cold hits: 0..40
// expect-range cold misses: 2048
// expect-range cold added: 2048..2100
// expect-range warm hits: 2048..2088
// expect-range warm misses: 0
// expect-range replayed misses: 2048

// case: what_was_written_is_no_miss
// command: $tool -i 0 -f json --follow-forks -c "sh -c 'head -c 4M /dev/zero >file; cat file >/dev/null; rm file'" | fields all
// expect-range all dirties: 1024..1100
// expect-range all hits: 1024..1200
// expect-range all misses: 0..100
// expect-range all removed: 1024..1100

// case: it_ends_after_so_many_reports
// command: $tool 1 1 -c 'sleep 20'
// expect-count %: 1
