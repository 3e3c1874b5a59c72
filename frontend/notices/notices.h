// Notices tell an output format what happens inside a run, and when. A format asks for them with
// one of the extensions below. Otherwise the program has no code for them, and they cost nothing.
//
// A notice is a call of Builtin::notice, whose first operand is a constant Notice. Like a printf,
// it travels through the ring if a kernel probe makes it.
#pragma once

#include <cstdint>

#include "frontend/program/settings.h"

namespace corescope {

// The comments give the further operands. A `map` is an index into Program::maps, and a `time` is
// on the clock of `elapsed`. `before` and `after` are first words of a dwell cell, which hold a
// time and a state. The word `before` is sent plus one, so that 0 can mean that it is not known.
//
// A `track` is two operands: a map's name and a key, or an empty name and any text. What a script
// draws has its times as `nsecs` gives them.
enum class Notice : uint8_t {
  state_changed,   // (map, key, before, after); a deleted key changes to the state "stopped"
  map_cleared,     // (map, time)
  track_named,     // (track, text, rank), from name_track()
  about_to_print,  // (time), which holds for all that is printed until the next such notice
  slice_labelled,  // (track, time, text), from label_slice()
  slice_drawn,     // (track, start, end, state, label), from draw_slice()
  arrow_drawn,     // (track, start, track, end), from draw_arrow()
};

extern const Extension all_notices;
// Only `about_to_print`, and only in kernel probes.
extern const Extension print_times;
// None. It only marks the formats that draw stacks, for `has_profile`.
extern const Extension no_notices_for_profile;

}  // namespace corescope
