# shellcheck shell=bash
# Runs what the tools' --help shows, so that a new option or example is tested with no change here.
# Each run prints `ok` or `FAILED`, and its command line.
tools=${tools:-$PWD/scripts}
recordings=$PWD/recordings
cd "$SCRATCH" || exit

# What a tool cannot run without.
declare -A needed_by=(
  [core_frequency.cs]='--cycles cpu-clock --ref-cycles cpu-clock'
  [funccount.cs]='-b libc getppid'
  [funcgraph.cs]='-b libc getppid getppid'
  [funclatency.cs]='-b libc getppid'
  [record.cs]='--record made.rec'
  [tpoint.cs]='sched:sched_process_exit')
# A value for each option that takes text. One that takes a number gets 1.
declare -A value_of=([--trace]=read [--binary]=libc [--by]=name [--prefix]=__libc_ [--cycles]=cpu-clock [--ref-cycles]=cpu-clock)
# An option that needs others beside it in one tool brings them along.
value_of+=(["whyslow.cs --binary"]='libc getppid' [--label]='arg0 -b libc getppid' [--id]='arg0 -b libc getppid')
value_of+=([--from]='u:libc:getppid --to u:libc:getuid' [--to]='u:libc:getuid --from u:libc:getppid')
value_of+=([--disk]=vda [--sort]=time)
value_of+=([--ports]="80,443" [--local-ports]=80 [--remote-ports]=80)
value_of+=([--signals]=TERM)

# Every run ends after `seconds`, whatever its example says.
seconds=0.2
sudo() { "$@"; }
for tool in "$tools"/*.cs; do
  eval "${tool##*/}() { corescope '$tool' \"\$@\" --duration \$seconds; }"
done

try() {
  # With -v, tpoint.cs traces nothing, and refuses a duration.
  [[ ! $1 =~ ^tpoint.cs.*\ (-v|--view)\  ]] || local seconds=0
  if eval "$1" >out 2>err </dev/null && ! grep -qi 'error:' err; then
    echo "ok $1"
  else
    echo "FAILED $1"
    cat err >&2
  fi
}

# shellcheck disable=SC2034  # The tools' functions read `seconds`.
run_options() {
  local tool name flag value
  for tool in "$tools"/*.cs; do
    name=${tool##*/}
    while read -r flag value; do
      [[ $name$flag != funcgraph.cs--errors ]] || continue # it needs kprobes, and an example has it
      [[ $name$flag != record.cs--tracepoints ]] || continue # it takes no target, and an example has it
      seconds=0.2
      [[ $flag != --interval && $flag != --seconds ]] || seconds=1.1 # long enough for one report
      if [[ $value == N ]]; then
        value=1
      elif [[ -n $value ]]; then
        value=${value_of[$name $flag]-${value_of[$flag]-}}
        [[ -n $value ]] || { echo "FAILED $name $flag needs a value in every_tool.sh" && continue; }
      fi
      try "$name ${needed_by[$name]-} $flag $value -c 'sleeper --times 1000'"
    done < <(corescope "$tool" --help | sed -nE 's/^  (-., |    )(--[a-z0-9-]+( [^ ]+)?).*/\2/p')
  done
}

# An example may be followed by two spaces and an explanation.
examples() {
  local tool
  for tool in "$tools"/*.cs; do
    corescope "$tool" --help | sed -nE "s/^ +((sudo )?${tool##*/}( [^ ]+)*).*/\1/p"
  done
}

has_target_or_recording=' (-p|-c|--replay) '

# Makes the programs, files and processes that the examples name.
run_examples_with_a_target() {
  local example pid recorded
  ln -s "$(command -v functions)" CMD
  echo 'int parse_line(void) { return 0; } int main(void) { return parse_line(); }' >server.c
  gcc -o server server.c
  printf 'all:\n\t/bin/true\n' >Makefile
  ln -s "$recordings/sched.perf" perf.data
  ln -s "$recordings/workloads.dat" trace.dat
  recorded=$(corescope -q --replay perf.data -e 't:sched:sched_switch /pid != 0/ { print(pid); exit(); }')
  LD_PRELOAD=libjemalloc.so.2 sleeper --times 100000 &
  until grep -qs jemalloc /proc/$!/maps; do sleep 0.01; done
  while read -r example; do
    pid=$!
    [[ $example != *--replay* ]] || pid=$recorded
    PATH=$PATH:. try "$(sed -E "s/ -p (PID|[0-9]+)/ -p $pid/" <<<"$example")"
  done <<<"$(examples | grep -E "$has_target_or_recording")"
  kill $!
}

run_examples_on_the_whole_machine() {
  local example
  mkdir /sys/fs/cgroup/nginx.service
  while read -r example; do try "$example"; done <<<"$(examples | grep -vE "$has_target_or_recording")"
  rmdir /sys/fs/cgroup/nginx.service
}
