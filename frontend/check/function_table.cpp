#include "frontend/check/function_table.h"

#include <fmt/core.h>

#include <algorithm>

namespace corescope {

uint64_t Call::constant_integer(size_t index) const {
  return checker.constant_integer(*arguments[index], "this argument");
}

std::string Call::constant_text(size_t index) const {
  return checker.constant_text(*arguments[index], "this argument");
}

std::string_view Call::word(size_t index) const {
  const auto* word = std::get_if<ast::Name>(&checker.spelled(*arguments[index]).node);
  return word != nullptr ? word->name : std::string_view();
}

std::string Call::map(size_t index) const {
  if (std::optional<std::string> map = checker.maps.name_of(*arguments[index])) return *map;
  throw Error(arguments[index]->span, "expected a map, with no key", "it is " + row.signature());
}

void Call::require_unsafe() const {
  if (invocation().unsafe) return;
  throw Error(fmt::format("{}() changes the machine, so it is off by default", name),
              "run with --unsafe");
}

FunctionTable::FunctionTable(std::vector<FunctionRow> rows, Container (*container)(const Type&))
    : rows_(std::move(rows)), container_(container) {
  std::ranges::sort(rows_, {}, &FunctionRow::name);
}

const FunctionRow* FunctionTable::find(std::string_view name) const {
  const auto found = std::ranges::lower_bound(rows_, name, {}, &FunctionRow::name);
  if (found != rows_.end() && found->name == name) return name.ends_with('#') ? nullptr : &*found;
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  if (stem == name) return nullptr;
  const auto numbered = std::ranges::find(rows_, std::string(stem) + '#', &FunctionRow::name);
  return numbered != rows_.end() ? &*numbered : nullptr;
}

}  // namespace corescope
