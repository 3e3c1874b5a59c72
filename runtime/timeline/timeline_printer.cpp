#include "runtime/timeline/timeline_printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "frontend/notices/notices.h"
#include "frontend/program/tree.h"
#include "frontend/types/aggregation.h"
#include "frontend/types/operators.h"
#include "runtime/output/entries.h"
#include "runtime/run/losses.h"
#include "runtime/timeline/arrangement.h"

namespace corescope {
namespace {

// A timeline grows for as long as the run lasts, so it stops growing at this size.
constexpr size_t most_timeline_megabytes = 512;
constexpr size_t bytes_of_a_key = 256;  // roughly, with its name and its place in the hash
// States that are texts could be countless, and each takes a place in the legend.
constexpr size_t most_states_of_a_group = 256;

bool draws_slices(const Program& program) {
  bool draws = false;
  for (const Handler& handler : program.handlers) {
    for_each_node(handler.body, [&](const Node& node) {
      draws |= node.calls(Builtin::notice) &&
               node.operands[0].constant()->bits() == static_cast<uint64_t>(Notice::slice_drawn);
    });
  }
  return draws;
}

}  // namespace

TimelinePrinter::TimelinePrinter(const Program& program, Sink& sink, Renderer& renderer,
                                 TimelineWriter write)
    : Printer(sink, renderer),
      program_(program),
      write_(write),
      errors_(STDERR_FILENO, Buffering::none) {
  for (uint32_t map = 0; map < program.maps.size(); ++map) {
    if (!keeps_states(program.maps[map].value)) continue;
    for (const auto& [state, number] : program.maps[map].value.aggregation().states->values) {
      histories_[map].states.number_of(state);
    }
  }
  if (histories_.empty() && !draws_slices(program)) {
    throw Error("this output format needs a map of `dwell`, or a call of `draw_slice`",
                "record states, as in `@time[tid] = dwell(Reading);`, or run schedule.cs");
  }
  histories_.try_emplace(no_map);
  labels_.number_of("");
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
  if (!has_room_for(bytes_of_a_key)) return nullptr;
  KeyHistory& history = keys[std::move(key)];
  history.id = timeline_.track_ids++;
  return &history;
}

std::string TimelinePrinter::text_at(Operands operands, size_t index) {
  return escaped(renderer().text(operands.call.operands[index].type, operands.values[index]));
}

uint32_t TimelinePrinter::label_at(Operands operands, size_t index) {
  const std::string label = text_at(operands, index);
  const bool is_kept = labels_.contains(label) || has_room_for(bytes_of_a_key + 2 * label.size());
  return is_kept ? labels_.number_of(label) : 0;
}

uint32_t TimelinePrinter::map_at(Operands operands, size_t index) const {
  if (operands.values[index].bytes().empty()) return no_map;
  return std::ranges::find(program_.maps, operands.values[index].bytes(), &Map::name) -
         program_.maps.begin();
}

// Gives null if there is no room for the track.
TimelinePrinter::KeyHistory* TimelinePrinter::track_at(Operands operands, size_t index) {
  const uint32_t map = map_at(operands, index);
  if (!histories_.contains(map)) return nullptr;  // only code that never runs changes that map
  if (map == no_map) operands.values[index + 1] = Value(text_at(operands, index + 1));
  return history_of(map, operands.values[index + 1]);
}

void TimelinePrinter::note_change(uint32_t map, Value& key, StateChange change) {
  KeyHistory* history = history_of(map, key);
  if (history == nullptr || !has_room_for(sizeof change)) return;
  history->log.add_change(change);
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
    history->log.add_change({.before = 0, .after = time << 8});
  }
}

void TimelinePrinter::note_name(Operands operands) {
  KeyHistory* history = track_at(operands, 1);
  if (history == nullptr) return;
  history->name_type = &operands.call.operands[3].type;
  history->name = std::move(operands.values[3]);
  history->rank = static_cast<int64_t>(operands.values[4].bits());
}

void TimelinePrinter::note_label(Operands operands) {
  KeyHistory* history = track_at(operands, 1);
  if (history == nullptr) return;
  const uint32_t label = label_at(operands, 4);
  if (has_stopped_) {
    const bool is_open =
        !history->slices.empty() && history->slices.back().end() == run_->elapsed();
    if (is_open) history->slices.back().label = label;
  } else if (has_room_for(sizeof(TimedLabel))) {
    history->log.add_label({.time = operands.values[3].bits(), .label = label});
  }
}

void TimelinePrinter::note_slice(Operands operands) {
  const uint64_t start = operands.values[3].bits(), end = operands.values[4].bits();
  if (end < start) {
    ++misplaced_;
    return;
  }
  KeyHistory* history = track_at(operands, 1);
  if (history == nullptr || !has_room_for(sizeof(Slice))) return;
  TextTable& states = histories_.at(map_at(operands, 1)).states;
  std::string state = text_at(operands, 5);
  if (states.texts().size() >= most_states_of_a_group && !states.contains(state)) state = "(other)";
  unplaced_slices_.emplace_back(history, Slice{.start = start,
                                               .duration = end - start,
                                               .state = states.number_of(state),
                                               .label = label_at(operands, 6)});
  if (has_stopped_) place_drawings();
}

void TimelinePrinter::note_arrow(Operands operands) {
  const KeyHistory* from = track_at(operands, 1);
  const KeyHistory* to = track_at(operands, 4);
  if (from == nullptr || to == nullptr || !has_room_for(sizeof(Arrow))) return;
  unplaced_arrows_.push_back(
      {{from->id, operands.values[3].bits()}, {to->id, operands.values[6].bits()}});
  if (has_stopped_) place_drawings();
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
    case Notice::track_named:
      return note_name({call, operands});
    case Notice::slice_labelled:
      return note_label({call, operands});
    case Notice::slice_drawn:
      return note_slice({call, operands});
    case Notice::arrow_drawn:
      return note_arrow({call, operands});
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
    of_key.slices = slices_of(std::exchange(of_key.log, {}), ends, gaps_);
    if (!of_key.slices.empty()) timeline_.end = std::max(timeline_.end, of_key.slices.back().end());
  }
}

void TimelinePrinter::stop() {
  timeline_.end = run_->elapsed();
  began_at_ = run_->clock(CLOCK_BOOTTIME) - timeline_.end;
  const bool ring_overflowed =
      std::ranges::count(run_->losses(), "ring_full", &LossRecord::cause) != 0;
  run_->with_printed_maps([&] {
    for (const auto& [map, history] : histories_) {
      if (map != no_map) cut_slices(map, ring_overflowed);
    }
  });
  place_drawings();
  has_stopped_ = true;
}

// Takes a time from the clock of `nsecs` to the nearest time of the run, and says whether it was
// within the run. A probe that was under way when the run stopped reads a slightly later time.
bool TimelinePrinter::move_into_run(uint64_t& time) const {
  constexpr uint64_t longest_probe = 100'000'000;
  const bool is_within = time >= began_at_ && time - began_at_ <= timeline_.end + longest_probe;
  time = std::clamp(time, began_at_, began_at_ + timeline_.end) - began_at_;
  return is_within;
}

void TimelinePrinter::place_drawings() {
  for (auto [history, slice] : std::exchange(unplaced_slices_, {})) {
    uint64_t end = slice.end();
    const bool starts_within = move_into_run(slice.start), ends_within = move_into_run(end);
    if (!starts_within || !ends_within) ++misplaced_;
    slice.duration = end - slice.start;
    if (slice.duration != 0) history->drawn.push_back(slice);
  }
  for (Arrow arrow : std::exchange(unplaced_arrows_, {})) {
    if (move_into_run(arrow.from.time) && move_into_run(arrow.to.time)) {
      timeline_.arrows.push_back(arrow);
    } else {
      ++misplaced_;
    }
  }
}

std::vector<LossRecord> TimelinePrinter::losses() {
  std::vector<LossRecord> records;
  if (misplaced_ != 0) {
    records.push_back(loss_record(
        "timeline_misplaced", {}, misplaced_,
        fmt::format("the timeline lacks all or part of {} of the slices and arrows that were "
                    "drawn, which lie outside the run or end before they start; take their times "
                    "from `nsecs`",
                    misplaced_)));
  }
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
std::string TimelinePrinter::track_name(uint32_t index, const Value& key,
                                        const KeyHistory& history) {
  if (index == no_map) return std::string(key.bytes());
  const Map& map = program_.maps[index];
  if (history.name_type != nullptr)
    return escaped(renderer().text(*history.name_type, history.name));
  std::vector<std::string> parts;
  for (size_t i = 0; i < key_types(map).size(); ++i) {
    parts.push_back(renderer().text(key_types(map)[i], key_parts(map, key)[i]));
  }
  return parts.empty() ? map.name : escaped(fmt::to_string(fmt::join(parts, ", ")));
}

// A map's tracks go by their rank, then by how busy they are, then by their keys. Tracks of no map
// stay in the order in which the script first drew on them.
TrackGroup TimelinePrinter::group_of(uint32_t map) {
  TrackGroup group{.name = map == no_map ? "tracks" : program_.maps[map].name,
                   .states = histories_.at(map).states.texts()};
  struct Candidate {
    const Value* key;
    KeyHistory* history;
    Activity activity;
  };
  const std::vector<StateKind> kinds = kinds_of(group.states);
  std::vector<Candidate> candidates;
  for (auto& [key, history] : histories_.at(map).keys) {
    candidates.push_back({&key, &history, activity_of(history.slices, kinds)});
  }
  std::ranges::sort(candidates, [&](const Candidate& left, const Candidate& right) {
    if (map == no_map) return left.history->id < right.history->id;
    if (left.history->rank != right.history->rank) return left.history->rank < right.history->rank;
    if (left.activity != right.activity) return left.activity > right.activity;
    return compare(program_.maps[map].key, *left.key, *right.key) < 0;
  });
  NameDeduplicator names;
  for (const auto& [key, history, activity] : candidates) {
    std::vector<std::vector<Slice>> rows = rows_without_overlap(std::move(history->drawn));
    if (!history->slices.empty()) rows.insert(rows.begin(), std::move(history->slices));
    for (size_t row = 0; row < rows.size(); ++row) {
      group.tracks.push_back({.id = row == 0 ? history->id : timeline_.track_ids++,
                              .name = names.distinct(track_name(map, *key, *history)),
                              .slices = std::move(rows[row])});
    }
  }
  return group;
}

void TimelinePrinter::finish() {
  for (const auto& [map, history] : histories_) {
    if (map == no_map && history.keys.empty() && histories_.size() > 1) continue;
    timeline_.groups.push_back(group_of(map));
  }
  drop_loose_arrows(timeline_);
  timeline_.labels = labels_.texts();
  std::erase_if(timeline_.lines, [](const PrintedLine& line) { return line.text.empty(); });
  for (const LossRecord& record : run_->losses())
    timeline_.warnings.push_back(escaped(record.message));
  write_(timeline_, sink());
  sink().flush();
}

}  // namespace corescope
