// Writes a flame graph as SVG.
#pragma once

#include <set>
#include <string>

#include "runtime/output/sink.h"
#include "runtime/profiles/base_profile.h"

namespace corescope {

// All texts are escaped.
struct FlameGraph {
  std::string title;
  std::string unit;       // what the weights measure; may be empty
  std::string losses;     // a line for each
  std::string base_name;  // empty if there is no base
  Comparison stacks;
  std::set<std::string> interpreter_functions;  // native ones, such as PyObject_GetAttr
};

void write_flame_graph(const FlameGraph& graph, Sink& sink);

}  // namespace corescope
