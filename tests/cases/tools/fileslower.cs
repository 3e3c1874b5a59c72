// Known answers for scripts/fileslower.cs.
// needs: root
// command: . tests/cases/targets/data/targets.sh; tool=$PWD/scripts/fileslower.cs; cd $SCRATCH

// case: only_the_slow_call_is_shown_live_and_in_a_replay
// An open waits until the holder of a lease lets go, which this one does a second after it is asked.
// needs: program:python3
// command: touch leased; python3 data/hold_lease.py leased >ready & started+=($!); until [[ -s ready ]]; do sleep 0.01; done
// command: $tool --ms 900 --record r -c 'dd if=/etc/passwd of=leased status=none' >live; cat live
// command: $tool --ms 900 --replay r | diff live - && echo same
// expect-regex: ^ +\d+\.\d{3} dd +\d+ openat +0 +\d{4,}\.\d{3} /.*/leased$
// expect-absent: passwd
// expect: same

// case: every_call_as_json
// command: $tool 0 -f json -c 'dd if=/dev/zero of=log bs=3000 count=2 conv=fsync status=none' |
// command:   jq -r 'select(.type == "row").data | select(.path | endswith("/log")) | "\(.comm) \(.call) \(.offset) \(.bytes) \(.error)"'
// expect: dd openat 0 0 0
// expect: dd write 0 3000 0
// expect: dd write 3000 3000 0
// expect: dd fsync 0 0 0
// expect-nothing-else:

// case: a_failure_has_its_errno
// command: $tool --ms 0 -c 'opener /no/such'
// expect-regex: openat +0 +\S+ /no/such \(ENOENT\)$
