// The format knows only processes and their threads, so a map plays a process and each of its
// tracks a thread. Their ids are just counted up. Times are microseconds.
#include "runtime/timeline/trace_events.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "runtime/output/escape.h"

namespace corescope {
namespace {

std::string json_string(std::string_view text) {
  std::string out;
  append_json_string(out, text);
  return out;
}

double microseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1000; }

// A viewer adds the start and the duration as doubles, in which 0.1 + 0.2 is more than 0.3. A slice
// would then overlap the next one, and speedscope would draw all later slices inside it. So such a
// duration is cut by far less than a nanosecond, here to 0.19999999999999998.
double duration_without_overlap(const Slice& slice) {
  const double start = microseconds(slice.start), end = microseconds(slice.end());
  double duration = microseconds(slice.duration);
  if (start + duration > end) duration = end - start;
  while (start + duration > end) duration = std::nextafter(duration, 0.0);
  return duration;
}

void write_track(const Track& track, const std::vector<std::string>& states, size_t process,
                 size_t thread, Sink& sink) {
  const std::string ids = fmt::format(R"("pid":{},"tid":{})", process, thread);
  sink.write(
      fmt::format(",\n"
                  R"({{"ph":"M","name":"thread_name",{},"args":{{"name":{}}}}})",
                  ids, json_string(track.name)));
  for (const Slice& slice : track.slices) {
    fmt::format_to(std::back_inserter(sink.buffer()),
                   ",\n"
                   R"({{"ph":"X","name":{},{},"ts":{}.{:03},"dur":{}}})",
                   states[slice.state], ids, slice.start / 1000, slice.start % 1000,
                   duration_without_overlap(slice));
    sink.commit();
  }
}

// The scope "g" makes an instant belong to the whole trace, and not to one thread.
void write_instant(std::string_view category, const PrintedLine& line, Sink& sink) {
  sink.write(
      fmt::format(",\n"
                  R"({{"ph":"i","s":"g","cat":"{}","name":{},"pid":1,"tid":0,"ts":{}.{:03}}})",
                  category, json_string(line.text), line.time / 1000, line.time % 1000));
}

}  // namespace

void write_trace_events(const Timeline& timeline, Sink& sink) {
  sink.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
  size_t process = 0;
  // Viewers take a thread whose id equals its process's for the main one, so the ids never meet.
  size_t thread = timeline.groups.size();
  for (const TrackGroup& group : timeline.groups) {
    sink.write(process++ == 0 ? "\n" : ",\n");
    sink.write(
        fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"tid":0,"args":{{"name":{}}}}})",
                    process, json_string(group.name)));
    std::vector<std::string> states;
    states.reserve(group.states.size());
    for (const std::string& state : group.states) states.push_back(json_string(state));
    for (const Track& track : group.tracks) write_track(track, states, process, ++thread, sink);
  }
  for (const PrintedLine& line : timeline.lines) write_instant("output", line, sink);
  for (const std::string& warning : timeline.warnings) {
    write_instant("loss", {timeline.end, warning}, sink);
  }
  sink.write("\n]}\n");
}

}  // namespace corescope
