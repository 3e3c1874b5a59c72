// What a script can tell the formats that draw timelines.
#include <algorithm>

#include "frontend/builtins/rows.h"
#include "frontend/notices/notices.h"
#include "frontend/types/aggregation.h"

namespace corescope {
namespace {

bool has_timeline(const Call& call) {
  return std::ranges::count(call.invocation().extensions, &all_notices) != 0;
}

// Gathers the operands of a notice from a call. The arguments are checked in every output format,
// so that all formats accept the same scripts.
class NoticeOperands {
 public:
  NoticeOperands(const Call& call, Notice kind) : call_(call), is_sent_(has_timeline(call)) {
    add(build::integer(static_cast<uint64_t>(kind)));
  }

  void add(Node operand) { operands_.push_back(std::move(operand)); }

  void add_entry(size_t index) {
    if (try_entry(index)) return;
    throw Error(call_[index].span, "expected an entry of a map of `dwell`",
                fmt::format("write it as in `{}(@time[tid], comm)`", call_.name));
  }

  void add_track(size_t index) {
    if (try_entry(index)) return;
    add(build::string(""));
    add_text(index);
  }

  void add_text(size_t index) {
    Node text = call_.value(index);
    add(text.type.is_text() || text.type.is(Kind::unknown) ? std::move(text) : call_.text(index));
  }

  void add_state(size_t index) {
    Node state = call_.value(index);
    if (state.type.enumeration() == nullptr) return add_text(index);
    add(std::move(state));
  }

  void add_time(size_t index) {
    Node time = call_.integer(index);
    if (time.type.clock == Clock::monotonic || time.type.clock == Clock::tai) {
      throw Error(call_[index].span, "this time is on another clock than the timeline",
                  "take it from `nsecs`, with no argument");
    }
    add(std::move(time));
  }

  Node notice() {
    if (!is_sent_) return build::nothing();
    Node sent = builtin(Builtin::notice, Type::nothing());
    sent.operands = std::move(operands_);
    return sent;
  }

 private:
  // A map whose type is not known yet may still turn out to be a map of `dwell`.
  bool try_entry(size_t index) {
    Maps& maps = call_.checker.maps;
    const std::optional<MapPlace> place = maps.place_of(call_[index]);
    if (!place) return false;
    const Type held = maps.value_type(place->name);
    if (!held.is(Kind::unknown) && !keeps_states(held)) return false;
    is_sent_ &= keeps_states(held);
    add(build::string(place->name));
    add(maps.key(*place));
    return true;
  }

  const Call& call_;
  bool is_sent_;
  std::vector<Node> operands_;
};

Node name_track(const Call& call) {
  NoticeOperands operands(call, Notice::track_named);
  operands.add_entry(0);
  operands.add_text(1);
  operands.add(call.size() > 2 ? call.integer(2) : build::integer(0));
  return operands.notice();
}

Node label_slice(const Call& call) {
  NoticeOperands operands(call, Notice::slice_labelled);
  operands.add_entry(0);
  operands.add(builtin(Builtin::firing_time, Type::uint64()));
  operands.add_text(1);
  return operands.notice();
}

Node draw_slice(const Call& call) {
  NoticeOperands operands(call, Notice::slice_drawn);
  operands.add_track(0);
  operands.add_time(1);
  operands.add_time(2);
  operands.add_state(3);
  if (call.size() > 4) {
    operands.add_text(4);
  } else {
    operands.add(build::string(""));
  }
  return operands.notice();
}

Node draw_arrow(const Call& call) {
  NoticeOperands operands(call, Notice::arrow_drawn);
  operands.add_track(0);
  operands.add_time(1);
  operands.add_track(2);
  operands.add_time(3);
  return operands.notice();
}

constexpr FunctionRow timeline_rows[] = {
    {"name_track",
     {2, 3},
     "(@map[key], name[, rank])",
     name_track,
     "Names a key's track in the timeline of a `dwell` map. The last name holds. Tracks of a lower "
     "`rank` come first, and the busiest among equals. In other output formats this does nothing, "
     "and its arguments are not evaluated.",
     R"(enum Door { Open, Shut } begin { @door[1] = dwell(Open); name_track(@door[1], "front"); })"},
    {"label_slice",
     {2, 2},
     "(@map[key], label)",
     label_slice,
     "Labels the slice that a key of a `dwell` map is in now. The last label holds. Like "
     "`name_track`, it does nothing unless the output is a timeline.",
     R"(enum Door { Open, Shut } begin { @door[1] = dwell(Open); label_slice(@door[1], "airing"); })"},
    {"draw_slice",
     {4, 5},
     "(track, start, end, state[, label])",
     draw_slice,
     "Adds a slice to a timeline, at times that `nsecs` gave. `track` is any text, or an entry of "
     "a `dwell` map. `state` is a value of an enum, or a text. Like `name_track`, it does nothing "
     "unless the output is a timeline.",
     R"(end { draw_slice("the run", nsecs - elapsed, nsecs, "Running", "all of it"); })"},
    {"draw_arrow",
     {4, 4},
     "(from_track, from_time, to_track, to_time)",
     draw_arrow,
     "Adds an arrow to a timeline. Tracks and times are as in `draw_slice`. An arrow is left out "
     "if one of its tracks has no slice.",
     R"(end { draw_arrow("client", nsecs - elapsed, "server", nsecs); })"},
    {"has_timeline",
     {0, 0},
     " -> bool",
     [](const Call& call) { return build::boolean(has_timeline(call)); },
     "Whether the output format is a timeline. A constant, for probes that only name tracks.",
     "begin { print(has_timeline); }"},
    {"has_profile",
     {0, 0},
     " -> bool",
     [](const Call& call) {
       return build::boolean(
           std::ranges::count(call.invocation().extensions, &no_notices_for_profile) != 0);
     },
     "Whether the output format is `folded`, `flamegraph` or `pprof`. A constant, for a map of "
     "stacks that only those formats need.",
     "begin { print(has_profile); }"},
};

}  // namespace

std::span<const FunctionRow> timeline_functions() { return timeline_rows; }

}  // namespace corescope
