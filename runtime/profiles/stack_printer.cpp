#include "runtime/profiles/stack_printer.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "frontend/types/layout.h"
#include "frontend/types/operators.h"
#include "runtime/output/entries.h"
#include "runtime/output/summary.h"
#include "runtime/symbols/symbols.h"

namespace corescope {
namespace {

__int128 weight_of(const Type& type, const Value& value) {
  if (type.is(Kind::aggregation)) return type.aggregation().number(value.words());
  const Value number = convert(type, Type::uint64(), value);
  return type.is_signed ? __int128{number.signed_bits()} : __int128{number.bits()};
}

bool has_stack(const Type& type) {
  return is_plain_tuple(type) ? std::ranges::any_of(type.elements(), has_stack) : type.is_stack();
}

bool is_layer(const Type& key_part) { return is_plain_tuple(key_part) && has_stack(key_part); }

bool is_profile(const Map& map) {
  return has_stack(map.key) && (map.value.is(Kind::aggregation) || map.value.is(Kind::integer));
}

}  // namespace

StackPrinter::StackPrinter(const Program& program, Sink& sink, Renderer& renderer)
    : Printer(sink, renderer),
      program_(program),
      errors_(STDERR_FILENO, Buffering::none),
      rest_(errors_, renderer) {
  for (const Map& map : program.maps) {
    if (is_profile(map) && &original_of(program, map) == &map) profiles_.push_back(&map);
  }
  if (profiles_.empty()) {
    throw Error("this output format needs a map of numbers with a stack in its key",
                "count stacks, as in `profile:hz:99 { @[comm, ustack, kstack] = count(); }`");
  }
}

PathStep::Origin StackPrinter::origin_of(const Type& key_part) {
  if (!key_part.is_stack()) return PathStep::label;
  return key_part.rendering == Rendering::user_stack ? PathStep::user : PathStep::kernel;
}

// Whatever their order, the other parts come first, then the user's stack, then the kernel's, and
// then each tuple that has stacks of its own. Such a layer is left out if it is all zeros.
void StackPrinter::add_steps(const std::vector<Part>& parts, std::vector<KeyStep>& steps) {
  for (const PathStep::Origin origin : {PathStep::label, PathStep::user, PathStep::kernel}) {
    for (size_t index = 0; index < parts.size(); ++index) {
      const Part& part = parts[index];
      if (origin_of(part.type) == origin && !is_layer(part.type)) steps.push_back({part, index});
    }
  }
  for (size_t index = 0; index < parts.size(); ++index) {
    const Part& part = parts[index];
    if (!is_layer(part.type) || part.value == zero_value(part.type)) continue;
    const size_t first = steps.size();
    add_steps(parts_of(part.type, part.value), steps);
    for (size_t added = first; added < steps.size(); ++added) steps[added].key_index = index;
  }
}

std::vector<StackPrinter::KeyStep> StackPrinter::steps_of(const Map& map, const Value& key) {
  std::vector<KeyStep> steps;
  add_steps(
      is_plain_tuple(map.key) ? parts_of(map.key, key) : std::vector<Part>{{"", map.key, key}},
      steps);
  return steps;
}

// With several maps, the name of each is a frame at the root.
Path StackPrinter::path_of(const Map& map, const Value& key) {
  Path path;
  if (profiles_.size() > 1) path.push_back({map.name, PathStep::label});
  for (const auto& [part, key_index] : steps_of(map, key)) {
    const PathStep::Origin origin = origin_of(part.type);
    if (origin == PathStep::label) {
      path.push_back({escaped(renderer().text(part.type, part.value)), origin});
      continue;
    }
    const std::vector<Symbol> frames = renderer().frames(part.type, part.value);
    look_at(frames);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
      path.push_back({Renderer::function_name(*frame),
                      frame->is_interpreted ? PathStep::interpreted : origin});
    }
  }
  if (path.empty()) path.push_back({"[no stack]", PathStep::label});
  return path;
}

void StackPrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  if (!is_profile(map)) {
    rest_.map(map, std::move(entries), view);
    return;
  }
  Profile profile;
  size_t negative = 0, too_large = 0;
  for (const MapEntry* entry : in_print_order(map, entries, view.top, renderer())) {
    const __int128 weight = weight_of(map.value, entry->value);
    if (weight < 0) {
      ++negative;
    } else if (weight > UINT64_MAX) {
      ++too_large;
    } else {
      profile[path_of(map, entry->key)] += static_cast<uint64_t>(weight);
    }
  }
  for (auto& [path, weight] : profile) weight = divided(weight, view.divisor);
  latest_[&original_of(program_, map)] = std::move(profile);
  if (negative > 0) {
    message(Severity::warning, map.span,
            fmt::format("left out the negative values of {}: {} in all", map.name, negative));
  }
  if (too_large > 0) {
    message(
        Severity::warning, map.span,
        fmt::format("left out the values of {} that pass 64 bits: {} in all", map.name, too_large));
  }
}

void StackPrinter::emptying(const Map& map) {
  Printer::emptying(map);
  keep_latest(map);
}

void StackPrinter::keep_latest(const Map& map) {
  for (const auto& [path, weight] : latest_[&map]) {
    if (weight != 0) profile_[path] += weight;
  }
  latest_.erase(&map);
}

void StackPrinter::finish() {
  for (const Map& map : program_.maps) keep_latest(map);
  write(profile_);
  sink().flush();
}

// A count is of samples. For any other number, only the map's name can tell what it measures.
std::string StackPrinter::unit() const {
  for (const Map& map : program_.maps) {
    if (is_profile(map) && !counts_events(map.value)) return map.name.substr(1);
  }
  return "samples";
}

}  // namespace corescope
