def track_names: .traceEvents | map(select(.name == "thread_name") | {key: "\(.tid)", value: .args.name}) | from_entries;

# Gives the slices of a Trace Event file, each with its track's name and in whole nanoseconds.
def slices:
  track_names as $names
  | .traceEvents[] | select(.ph == "X")
  | {track: $names["\(.tid)"], state: (.args.state // .name), "label": (if .args then .name else "" end),
     start: (.ts * 1000 | round), time: (.dur * 1000 | round)};

# The same for its arrows.
def arrows:
  track_names as $names
  | .traceEvents | map(select(.cat == "arrow")) | group_by(.id)[] | INDEX(.ph)
  | {from: $names["\(.s.tid)"], start: (.s.ts * 1000 | round), to: $names["\(.f.tid)"], "end": (.f.ts * 1000 | round)};

# A line "TRACK STATE NANOSECONDS" for each track and state.
def totals: [slices] | group_by([.track, .state])[] | "\(.[0].track) \(.[0].state) \(map(.time) | add)";

# The lines that the script printed.
def lines: .traceEvents[] | select(.cat == "output") | .name;
