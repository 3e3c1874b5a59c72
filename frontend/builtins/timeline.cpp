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

Node name_track(const Call& call) {
  Maps& maps = call.checker.maps;
  const std::optional<MapPlace> place = maps.place_of(call[0]);
  const Type held = place ? maps.value_type(place->name) : Type::nothing();
  if (!place || (!held.is(Kind::unknown) && !keeps_states(held))) {
    throw Error(call[0].span, "expected an entry of a map of `dwell`",
                "write it as in `name_track(@time[tid], comm)`");
  }
  Node key = maps.key(*place);
  Node name = call.value(1);
  if (!name.type.is_text() && !name.type.is(Kind::unknown)) name = call.text(1);
  if (!has_timeline(call) || !keeps_states(held)) return build::nothing();
  return builtin(Builtin::notice, Type::nothing(),
                 build::integer(static_cast<uint64_t>(Notice::key_named)),
                 build::string(place->name), std::move(key), std::move(name));
}

constexpr FunctionRow timeline_rows[] = {
    {"name_track",
     {2, 2},
     "(@map[key], name)",
     name_track,
     "Names a key's track in the timeline of a `dwell` map. The last name holds. In other output "
     "formats this does nothing, and its arguments are not evaluated.",
     R"(enum Door { Open, Shut } begin { @door[1] = dwell(Open); name_track(@door[1], "front"); })"},
    {"has_timeline",
     {0, 0},
     " -> bool",
     [](const Call& call) { return build::boolean(has_timeline(call)); },
     "Whether the output format is a timeline. A constant, for probes that only name tracks.",
     "begin { print(has_timeline); }"},
};

}  // namespace

std::span<const FunctionRow> timeline_functions() { return timeline_rows; }

}  // namespace corescope
