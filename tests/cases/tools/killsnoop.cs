// Known answers for scripts/killsnoop.cs.
// needs: root program:python3
// command: snoop() { scripts/killsnoop.cs "$@" -c "python3 $SCRATCH/data/signals.py"; }

// case: each_way_to_send_a_signal
// kernels: all
// command: snoop
// expect-count ^\d\d:\d\d:\d\d +\d+ python3 +SIGUSR1 +\d+ \w+ +ok$: 5
// expect-count (\d+) python3 +SIGUSR2 +\1 python3 +ok$: 1
// expect-count SIGHUP .* ok$: 3
// expect-count python3 +0 +\d+ +ok$: 1
// expect-count SIGTERM .* ok$: 2
// expect-count SIGUSR1 +8388608 +ESRCH$: 1
// expect-count python3: 13

// case: chosen_signals_and_failures
// command: snoop -q -f json -s TERM,SIGHUP,12 | jq -r '.data.sig // empty' | sort | uniq -c
// command: snoop -q -f json --failed | jq -c '.data | select(.sig) | [.signal, .tpid, .result]'
// expect: 3 SIGHUP
// expect: 2 SIGTERM
// expect: 1 SIGUSR2
// expect: [10,8388608,"ESRCH"]
// expect-nothing-else:

// case: a_signal_to_the_target_names_its_sender
// command: sleep 60 & victim=$!; sleep 60 & other=$!
// command: exec 3< <(scripts/killsnoop.cs -p $victim 2>&1); read -ru 3; kill $other; kill -9 $victim
// command: sed "s/ $$ / shell /; s/ $victim / victim /" <&3
// expect-regex: shell bash +SIGKILL +victim sleep +ok$
// expect-absent: SIGTERM

// case: an_unknown_signal
// command: snoop -s TERM,SLEEP
// expect-error: there is no signal `SLEEP`
// expect-status: 2
