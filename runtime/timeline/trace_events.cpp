// The format knows only processes and their threads, so a map plays a process and each of its
// tracks a thread. Their ids are just counted up. Times are microseconds.
#include "runtime/timeline/trace_events.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "runtime/output/escape.h"

namespace corescope {
namespace {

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

std::vector<std::string> json_strings(const std::vector<std::string>& texts) {
  std::vector<std::string> strings;
  strings.reserve(texts.size());
  for (const std::string& text : texts) strings.push_back(json_string(text));
  return strings;
}

// Viewers show an event's name and colour it by that, so a label takes the place of the state.
void write_track(const Track& track, const std::string& ids, const std::vector<std::string>& states,
                 const std::vector<std::string>& labels, Sink& sink) {
  sink.write(
      fmt::format(",\n"
                  R"({{"ph":"M","name":"thread_name",{},"args":{{"name":{}}}}})",
                  ids, json_string(track.name)));
  for (const Slice& slice : track.slices) {
    const auto out = std::back_inserter(sink.buffer());
    fmt::format_to(out,
                   ",\n"
                   R"({{"ph":"X","name":{},{},"ts":{}.{:03},"dur":{})",
                   slice.label != 0 ? labels[slice.label] : states[slice.state], ids,
                   slice.start / 1000, slice.start % 1000, duration_without_overlap(slice));
    if (slice.label != 0) fmt::format_to(out, R"(,"args":{{"state":{}}})", states[slice.state]);
    sink.write("}");
  }
}

// An arrow is a flow, whose two ends share an id. "bp":"e" ties its head to the slice that encloses
// it, as its tail is, and not to the next one.
void write_arrow(const Arrow& arrow, size_t id, const std::vector<std::string>& ids_of_tracks,
                 Sink& sink) {
  const auto write_end = [&](std::string_view phase, const Arrow::End& end) {
    sink.write(
        fmt::format(",\n"
                    R"({{{},"cat":"arrow","name":"arrow","id":{},{},"ts":{}.{:03}}})",
                    phase, id, ids_of_tracks[end.track], end.time / 1000, end.time % 1000));
  };
  write_end(R"("ph":"s")", arrow.from);
  write_end(R"("ph":"f","bp":"e")", arrow.to);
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
  const std::vector<std::string> labels = json_strings(timeline.labels);
  std::vector<std::string> ids_of_tracks(timeline.track_ids);
  for (const TrackGroup& group : timeline.groups) {
    sink.write(process++ == 0 ? "\n" : ",\n");
    sink.write(
        fmt::format(R"({{"ph":"M","name":"process_name","pid":{},"tid":0,"args":{{"name":{}}}}})",
                    process, json_string(group.name)));
    const std::vector<std::string> states = json_strings(group.states);
    for (const Track& track : group.tracks) {
      ids_of_tracks[track.id] = fmt::format(R"("pid":{},"tid":{})", process, ++thread);
      write_track(track, ids_of_tracks[track.id], states, labels, sink);
    }
  }
  size_t flow = 0;
  for (const Arrow& arrow : timeline.arrows) write_arrow(arrow, ++flow, ids_of_tracks, sink);
  for (const PrintedLine& line : timeline.lines) write_instant("output", line, sink);
  for (const std::string& warning : timeline.warnings) {
    write_instant("loss", {timeline.end, warning}, sink);
  }
  sink.write("\n]}\n");
}

}  // namespace corescope
