#include "runtime/timeline/timeline_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "frontend/notices/notices.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/operators.h"
#include "runtime/output/entries.h"
#include "runtime/run/losses.h"

namespace corescope {
namespace {

// A timeline grows for as long as the run lasts, so it stops growing at this size.
constexpr size_t most_timeline_megabytes = 512;
constexpr size_t bytes_of_a_key = 256;  // roughly, with its name and its place in the hash

}  // namespace

TimelinePrinter::TimelinePrinter(const Program& program, Sink& sink, Renderer& renderer,
                                 TimelineWriter write)
    : Printer(sink, renderer),
      program_(program),
      write_(write),
      errors_(STDERR_FILENO, Buffering::none) {
  for (uint32_t map = 0; map < program.maps.size(); ++map) {
    if (keeps_states(program.maps[map].value)) histories_.try_emplace(map);
  }
  if (histories_.empty()) {
    throw Error("this output format needs a map of `dwell`",
                "record states, as in `@time[tid] = dwell(Reading);`, or run schedule.cs");
  }
}

std::unique_ptr<Observer> TimelinePrinter::observer() { return std::make_unique<RunFinder>(run_); }

bool TimelinePrinter::has_room_for(size_t bytes) {
  bytes_kept_ += bytes;
  const bool has_room = bytes_kept_ <= most_timeline_megabytes << 20;
  if (!has_room) ++left_out_;
  return has_room;
}

TimelinePrinter::KeyHistory* TimelinePrinter::history_of(uint32_t map, Value& key) {
  auto& keys = histories_.at(map).keys;
  if (const auto found = keys.find(key); found != keys.end()) return &found->second;
  return has_room_for(bytes_of_a_key) ? &keys[std::move(key)] : nullptr;
}

void TimelinePrinter::note_change(uint32_t map, Value& key, StateChange change) {
  KeyHistory* history = history_of(map, key);
  if (history == nullptr || !has_room_for(sizeof change)) return;
  history->changes.push_back(change);
  MapHistory& of_map = histories_.at(map);
  const uint64_t time = change.after >> 8;
  if (std::exchange(of_map.latest_instant, time) != time) of_map.latest_keys.clear();
  of_map.latest_keys.push_back(history);
}

void TimelinePrinter::note_clear(uint32_t map, uint64_t time) {
  if (!has_room_for(sizeof time)) return;
  MapHistory& of_map = histories_.at(map);
  of_map.clears.push_back(time);
  if (time != of_map.latest_instant) return;
  for (KeyHistory* history : std::exchange(of_map.latest_keys, {})) {
    history->changes.push_back({.before = 0, .after = time << 8});
  }
}

// The clock stands still in `end`, so a change that is made there would add no time to any slice.
void TimelinePrinter::notice(const Node& call, std::span<Value> operands) {
  switch (static_cast<Notice>(operands[0].bits())) {
    case Notice::state_changed:
      if (has_stopped_) return;
      return note_change(operands[1].bits(), operands[2], {operands[3].bits(), operands[4].bits()});
    case Notice::map_cleared:
      if (!has_stopped_) note_clear(operands[1].bits(), operands[2].bits());
      return;
    case Notice::key_named: {
      const auto map = std::ranges::find(program_.maps, operands[1].bytes(), &Map::name);
      KeyHistory* history = history_of(map - program_.maps.begin(), operands[2]);
      if (history == nullptr) return;
      history->name_type = &call.operands[3].type;
      history->name = std::move(operands[3]);
      return;
    }
    case Notice::about_to_print:
      printed_at_ = operands[1].bits();
      return;
  }
}

// A line may be printed in several pieces. It has the time of the first.
void TimelinePrinter::text(std::string_view /*kind*/, std::string_view text) {
  errors_.write(text);
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find('\n'));
    if (!has_room_for(sizeof(PrintedLine) + piece.size())) return;
    if (!is_line_open_) timeline_.lines.push_back({printed_at_, ""});
    timeline_.lines.back().text += piece;
    is_line_open_ = piece.size() == text.size();
    text.remove_prefix(std::min(piece.size() + 1, text.size()));
  }
}

void TimelinePrinter::value(const Type& type, const Value& value) {
  text("value", renderer().text(type, value) + '\n');
}

void TimelinePrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  std::string lines;
  for (const MapEntry* entry : in_print_order(map, entries, view.top, renderer())) {
    append_entry(lines, renderer(), map, *entry, view.divisor);
  }
  text("map", lines);
}

void TimelinePrinter::cut_slices(uint32_t map, bool ring_overflowed) {
  const Map& described = program_.maps[map];
  MapHistory& history = histories_.at(map);
  std::ranges::sort(history.clears);
  SliceEnds ends{.clears = history.clears,
                 .end = run_->elapsed(),
                 .may_lack_changes = left_out_ != 0 || (ring_overflowed && !described.is_local())};
  for (auto& [key, of_key] : history.keys) {
    ends.was_evicted = described.evicts() && !run_->map(map).get(key);
    of_key.slices = slices_of(std::exchange(of_key.changes, {}), ends, gaps_);
    if (!of_key.slices.empty()) timeline_.end = std::max(timeline_.end, of_key.slices.back().end());
  }
}

void TimelinePrinter::stop() {
  timeline_.end = run_->elapsed();
  const bool ring_overflowed =
      std::ranges::count(run_->losses(), "ring_full", &LossRecord::cause) != 0;
  run_->with_printed_maps([&] {
    for (const auto& [map, history] : histories_) cut_slices(map, ring_overflowed);
  });
  has_stopped_ = true;
}

std::vector<LossRecord> TimelinePrinter::losses() {
  std::vector<LossRecord> records;
  if (left_out_ != 0) {
    records.push_back(loss_record(
        "timeline_full", {}, left_out_,
        fmt::format("the timeline reached its limit of {} MB, and lacks the last {} changes and "
                    "lines; trace for a shorter time, or fewer keys",
                    most_timeline_megabytes, left_out_)));
  }
  if (gaps_.count != 0) {
    records.push_back(loss_record(
        "timeline_gap", {}, gaps_.count,
        fmt::format("the timeline's tracks have {} gap{} of {:.6f} s in all, in which the state is "
                    "unknown because changes were lost or keys evicted",
                    gaps_.count, gaps_.count == 1 ? "" : "s",
                    static_cast<double>(gaps_.time) / 1e9)));
  }
  return records;
}

// A track that the script has not named is called by its key, or by its map if there is no key.
std::string TimelinePrinter::track_name(const Map& map, const Value& key,
                                        const KeyHistory& history) {
  if (history.name_type != nullptr)
    return escaped(renderer().text(*history.name_type, history.name));
  std::vector<std::string> parts;
  for (size_t i = 0; i < key_types(map).size(); ++i) {
    parts.push_back(renderer().text(key_types(map)[i], key_parts(map, key)[i]));
  }
  return parts.empty() ? map.name : escaped(fmt::to_string(fmt::join(parts, ", ")));
}

TrackGroup TimelinePrinter::group_of(uint32_t index) {
  const Map& map = program_.maps[index];
  TrackGroup group{.name = map.name};
  for (const auto& [state, number] : map.value.aggregation().states->values) {
    group.states.push_back(state);
  }
  std::vector<std::pair<const Value*, KeyHistory*>> keys;
  for (auto& [key, history] : histories_.at(index).keys) {
    if (!history.slices.empty()) keys.emplace_back(&key, &history);
  }
  std::ranges::sort(keys, [&](const auto& left, const auto& right) {
    return compare(map.key, *left.first, *right.first) < 0;
  });
  NameDeduplicator names;
  for (const auto& [key, history] : keys) {
    group.tracks.push_back(
        {names.distinct(track_name(map, *key, *history)), std::move(history->slices)});
  }
  return group;
}

void TimelinePrinter::finish() {
  for (const auto& [map, history] : histories_) timeline_.groups.push_back(group_of(map));
  std::erase_if(timeline_.lines, [](const PrintedLine& line) { return line.text.empty(); });
  for (const LossRecord& record : run_->losses())
    timeline_.warnings.push_back(escaped(record.message));
  write_(timeline_, sink());
  sink().flush();
}

}  // namespace corescope
