#include "frontend/check/functions.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/check.h"
#include "system/base/system.h"

namespace corescope {

uint64_t Call::constant_integer(size_t index) const {
  return checker.constant_integer(*arguments[index], "this argument");
}

std::string Call::constant_text(size_t index) const {
  return checker.constant_text(*arguments[index], "this argument");
}

std::optional<size_t> Call::word(size_t index,
                                 std::initializer_list<std::string_view> words) const {
  const auto* name = std::get_if<ast::Name>(&checker.spelled(*arguments[index]).node);
  const auto* found = name != nullptr ? std::ranges::find(words, name->name) : words.end();
  return found != words.end() ? std::optional<size_t>(found - words.begin()) : std::nullopt;
}

size_t Call::required_word(size_t index, std::initializer_list<std::string_view> words) const {
  if (const std::optional<size_t> found = word(index, words)) return *found;
  std::string listing;
  for (const std::string_view choice : words) listing += fmt::format(" {}", choice);
  throw Error(arguments[index]->span, "expected one of these words:" + listing);
}

std::string Call::map(size_t index) const {
  if (std::optional<std::string> name = checker.map_name(*arguments[index])) return *name;
  throw Error(arguments[index]->span, "expected a map, with no key",
              fmt::format("it is {}", row.signature));
}

void Call::require_unsafe() const {
  if (!checker.around.invocation.unsafe) {
    throw Error(fmt::format("{}() changes the machine, so it is off by default", row.name()),
                "run with --unsafe");
  }
}

bool FunctionRow::accepts(size_t arguments) const {
  const std::string_view form = signature.substr(0, signature.find(" ->"));
  const auto count = [](std::string_view text) {
    const size_t open = text.find('(');
    const bool has_any = open != std::string_view::npos &&
                         text.find_first_not_of("[)", open + 1) != std::string_view::npos;
    return has_any ? 1 + static_cast<size_t>(std::ranges::count(text, ',')) : 0;
  };
  return arguments >= count(form.substr(0, form.find('['))) &&
         (arguments <= count(form) || form.find("...") != std::string_view::npos);
}

const std::vector<FunctionRow>& function_rows() {
  static const std::vector<FunctionRow> rows = [] {
    std::vector<FunctionRow> rows;
    for (const auto table :
         {aggregation_functions(), histogram_functions(), map_functions(), output_functions(),
          text_functions(), probe_functions(), machine_functions(), compile_time_functions()}) {
      rows.insert(rows.end(), table.begin(), table.end());
    }
    std::ranges::sort(rows, {}, &FunctionRow::name);
    return rows;
  }();
  return rows;
}

const FunctionRow* find_function_row(std::string_view name) {
  const auto found = std::ranges::lower_bound(function_rows(), name, {}, &FunctionRow::name);
  return found != function_rows().end() && found->name() == name ? &*found : nullptr;
}

std::string signature_of(const ast::Function& function) {
  std::string text;
  for (const ast::Function::Parameter& parameter : function.parameters) {
    text += (text.empty() ? "" : ", ") + parameter.name;
  }
  return fmt::format("{}({})", function.name, text);
}

Node rendered(Rendering rendering, std::vector<Node> parts) {
  std::vector<Type> types;
  types.reserve(parts.size());
  for (const Node& part : parts) types.push_back(part.type);
  return {op::Tuple{}, Type::rendered(rendering, std::move(types)), std::move(parts)};
}

// A function of stdlib/ is described by its `///` lines, of which the last is its example.
std::vector<FunctionHelp> function_help() {
  std::vector<FunctionHelp> help;
  for (const FunctionRow& row : function_rows()) {
    if (row.summary.empty()) continue;
    help.push_back({std::string(row.name()), std::string(row.signature), std::string(row.summary),
                    std::string(row.example)});
  }
  for (const Ast& file : standard_library()) {
    for (const ast::Function& function : file.functions) {
      const size_t example = function.doc.find("Example: ");
      if (example == std::string::npos) continue;
      std::string summary = function.doc.substr(0, example - 1);
      std::ranges::replace(summary, '\n', ' ');
      help.push_back({function.name, signature_of(function), summary,
                      split(function.doc.substr(example + 9), '\n').front()});
    }
  }
  std::ranges::sort(help, {}, &FunctionHelp::name);
  return help;
}

}  // namespace corescope
