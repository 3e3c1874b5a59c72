// The common part of the formats that show timelines. It gathers the run's notices, and has the
// format write the timeline once, at the end. What the script prints goes to stderr, as text.
#pragma once

#include <map>
#include <unordered_map>

#include "runtime/output/text_printer.h"
#include "runtime/run/observer.h"
#include "runtime/timeline/history.h"
#include "runtime/timeline/text_table.h"

namespace corescope {

using TimelineWriter = void (*)(const Timeline& timeline, Sink& sink);

class TimelinePrinter : public Printer {
 public:
  // Throws Error if the program has no dwell map and draws no slice.
  TimelinePrinter(const Program& program, Sink& sink, Renderer& renderer, TimelineWriter write);

  // The observer through which this printer learns when the run stopped, and what it lost.
  std::unique_ptr<Observer> observer();

  void notice(const Node& call, std::span<Value> operands) override;
  void text(std::string_view kind, std::string_view text) override;
  void value(const Type& type, const Value& value) override;
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override;
  void stop() override;
  void before_final_maps() override { printed_at_ = timeline_.end; }
  std::vector<LossRecord> losses() override;
  void finish() override;

 private:
  struct KeyHistory {
    uint32_t id = 0;  // of its track
    KeyLog log;
    std::vector<Slice> slices;  // these take the place of the log when the run stops
    std::vector<Slice> drawn;   // by draw_slice()
    // A script may name a track over and over, so the name becomes text only at the end.
    const Type* name_type = nullptr;
    Value name;
    int64_t rank = 0;
  };
  struct MapHistory {
    std::unordered_map<Value, KeyHistory, ValueHash> keys;
    TextTable states;
    std::vector<uint64_t> clears;
    // The keys that changed at the latest instant. A clear at that instant comes after their
    // changes, which the times alone cannot tell.
    uint64_t latest_instant = 0;
    std::vector<KeyHistory*> latest_keys;
  };

  // Tracks that a script calls by a text are kept like the keys of a map with this index.
  static constexpr uint32_t no_map = UINT32_MAX;

  // The operands of one notice, with their types.
  struct Operands {
    const Node& call;
    std::span<Value> values;
  };

  bool has_room_for(size_t bytes);
  KeyHistory* history_of(uint32_t map, Value& key);
  std::string text_at(Operands operands, size_t index);
  uint32_t label_at(Operands operands, size_t index);
  uint32_t map_at(Operands operands, size_t index) const;
  KeyHistory* track_at(Operands operands, size_t index);
  void note_change(uint32_t map, Value& key, StateChange change);
  void note_clear(uint32_t map, uint64_t time);
  void note_name(Operands operands);
  void note_label(Operands operands);
  void note_slice(Operands operands);
  void note_arrow(Operands operands);
  void cut_slices(uint32_t map, bool ring_overflowed);
  bool move_into_run(uint64_t& time) const;
  void place_drawings();
  std::string track_name(uint32_t index, const Value& key, const KeyHistory& history);
  TrackGroup group_of(uint32_t map);

  const Program& program_;
  TimelineWriter write_;
  Sink errors_;
  Runner* run_ = nullptr;
  std::map<uint32_t, MapHistory> histories_;  // by map
  Timeline timeline_;
  TextTable labels_;
  TimelineGaps gaps_;
  // What is drawn stays on the clock of `nsecs` until the run has stopped, and its length is known.
  std::vector<std::pair<KeyHistory*, Slice>> unplaced_slices_;
  std::vector<Arrow> unplaced_arrows_;
  uint64_t began_at_ = 0;   // the start of the run, as `nsecs`
  uint64_t misplaced_ = 0;  // slices and arrows that were drawn at impossible times
  bool has_stopped_ = false;
  size_t bytes_kept_ = 0;
  uint64_t left_out_ = 0;  // changes, names and lines that found no room
  uint64_t printed_at_ = 0;
  bool is_line_open_ = false;  // the last of the timeline's lines still lacks its newline
};

// The row of a format in the table of -f.
template <TimelineWriter Write>
Output timeline_written_by(const Program& program, Sink& sink, Renderer& renderer) {
  auto printer = std::make_unique<TimelinePrinter>(program, sink, renderer, Write);
  std::unique_ptr<Observer> observer = printer->observer();
  return {std::move(printer), std::move(observer)};
}

}  // namespace corescope
