#include "frontend/builtins/builtins.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/builtins/rows.h"
#include "system/base/text.h"

namespace corescope {

const FunctionTable& builtin_functions() {
  static const FunctionTable table = [] {
    std::vector<FunctionRow> rows;
    for (const auto subject :
         {aggregation_functions(),  timeline_functions(), map_functions(),
          value_functions(),        output_functions(),   table_functions(),
          text_functions(),         regex_functions(),    probe_functions(),
          task_functions(),         stack_functions(),    ftrace_functions(),
          user_probe_functions(),   machine_functions(),  target_functions(),
          compile_time_functions(), try_functions(),      event_functions(),
          system_call_functions(),  in_place_functions(), goroutine_functions()}) {
      rows.insert(rows.end(), subject.begin(), subject.end());
    }
    return FunctionTable(std::move(rows), container_of);
  }();
  return table;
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
  for (const FunctionRow& row : builtin_functions().rows()) {
    if (row.summary.empty()) continue;
    FunctionHelp one = {std::string(row.name), row.signature(), std::string(row.summary),
                        std::string(row.example)};
    // `arg#` is the row of `arg0`, `arg1` and so on.
    if (one.name.ends_with('#')) {
      one.name.pop_back();
      one.signature = fmt::format("{0}0, {0}1, ...", one.name);
      one.name += '0';
    }
    help.push_back(std::move(one));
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
