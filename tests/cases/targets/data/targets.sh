# shellcheck shell=bash
# Helpers for cases that set up their own targets. What they start or make is removed at the end.
started=() groups=()
top=$(findmnt -nft cgroup2 -o TARGET || true)
clean_up() {
  kill -9 "${started[@]}" 2>/dev/null
  wait 2>/dev/null
  for group in "${groups[@]}"; do rmdir "$group" 2>/dev/null; done
  true
}
trap clean_up EXIT

until_stopped() { until grep -qs '^State:.T' "/proc/$1"/task/*/status; do sleep 0.01; done; }

# `held COMMAND...` starts a workload that stops itself, waits for that, and sets `pid`.
held() {
  "$@" &
  pid=$!
  started+=("$pid")
  until_stopped "$pid"
}

# `trace COMMAND...` starts corescope, waits for its banner, and sets `tracer`.
trace() {
  : >"$SCRATCH/err"
  "$@" 2>"$SCRATCH/err" &
  tracer=$!
  started+=("$tracer")
  until grep -q ^Attaching "$SCRATCH/err"; do
    kill -0 "$tracer" || { cat "$SCRATCH/err" >&2 && exit 1; }
    sleep 0.01
  done
}

# Waits for corescope, and passes on what it wrote to stderr.
finish() {
  wait "$tracer"
  cat "$SCRATCH/err" >&2
}

stop() { kill "$tracer" && finish; }

make_groups() {
  for group; do
    mkdir "$top/$group"
    groups=("$top/$group" "${groups[@]}")
  done
}

# `inside CGROUP COMMAND...` runs a command that is in the cgroup from before its exec.
inside() { (echo "$BASHPID" >"$top/$1/cgroup.procs" && exec "${@:2}"); }
