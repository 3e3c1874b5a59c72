#include "runtime/profiles/stack_printer.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "frontend/types/operators.h"
#include "runtime/output/entries.h"
#include "runtime/output/summary.h"

namespace corescope {
namespace {

bool is_profile(const Map& map) {
  return (map.value.is(Kind::summary) || map.value.is(Kind::integer)) &&
         std::ranges::any_of(key_types(map), &Type::is_stack);
}

}  // namespace

StackPrinter::StackPrinter(const Program& program, Sink& sink, Renderer& renderer)
    : Printer(sink, renderer),
      program_(program),
      errors_(STDERR_FILENO, Buffering::none),
      rest_(errors_, renderer) {
  for (const Map& map : program.maps) {
    if (is_profile(map) && &original_of(program, map) == &map) names_.push_back(map.name);
  }
  if (names_.empty()) {
    throw Error("this output format needs a map of numbers with a stack in its key",
                "count stacks, as in `profile:hz:99 { @[comm, ustack, kstack] = count(); }`");
  }
}

// Whatever the key's order, the other parts come first, then the user's stack, then the kernel's.
Path StackPrinter::path_of(const Map& map, const Value& key) {
  Path path;
  if (names_.size() > 1) path.push_back({map.name, Frame::label});
  for (Frame::Origin origin : {Frame::label, Frame::user, Frame::kernel}) {
    for (size_t i = 0; i < key_types(map).size(); ++i) {
      const Type& type = key_types(map)[i];
      const Value& part = key_parts(map, key)[i];
      if (!type.is_stack()) {
        if (origin == Frame::label) path.push_back({escaped(renderer().text(type, part)), origin});
      } else if (origin ==
                 (type.rendering == Rendering::user_stack ? Frame::user : Frame::kernel)) {
        std::vector<std::string> names = renderer().function_names(type, part);
        for (auto name = names.rbegin(); name != names.rend(); ++name) {
          path.push_back({std::move(*name), origin});
        }
      }
    }
  }
  if (path.empty()) path.push_back({"[no stack]", Frame::label});
  return path;
}

void StackPrinter::map(const Map& map, std::vector<MapEntry> entries, MapView view) {
  if (!is_profile(map)) {
    rest_.map(map, std::move(entries), view);
    return;
  }
  bool is_signed = map.value.is(Kind::summary) ? map.value.aggregation().number_is_signed()
                                               : map.value.is_signed;
  Profile profile;
  size_t negative = 0;
  for (const MapEntry* entry : in_print_order(map, entries, view.top, renderer())) {
    Value weight = convert(map.value, Type::uint64(), entry->value);
    if (is_signed && weight.signed_bits() < 0) {
      ++negative;
    } else {
      profile[path_of(map, entry->key)] += weight.bits();
    }
  }
  for (auto& [path, weight] : profile) weight = divided(weight, false, view.divisor);
  latest_[&original_of(program_, map)] = std::move(profile);
  if (negative > 0) {
    message(Severity::warning, map.span,
            fmt::format("left out the negative values of {}: {} in all", map.name, negative));
  }
}

void StackPrinter::emptied(const Map& map) {
  for (const auto& [path, weight] : latest_[&map]) {
    if (weight != 0) profile_[path] += weight;
  }
  latest_.erase(&map);
}

void StackPrinter::finish() {
  for (const Map& map : program_.maps) emptied(map);
  write(profile_);
  sink().flush();
}

std::string StackPrinter::title() const { return fmt::format("{}", fmt::join(names_, ", ")); }

// A count is of samples. For any other number, only the map's name can tell what it measures.
std::string StackPrinter::unit() const {
  for (const Map& map : program_.maps) {
    if (is_profile(map) && !counts_events(map.value)) return map.name.substr(1);
  }
  return "samples";
}

}  // namespace corescope
