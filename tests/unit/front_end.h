// Runs the front end on a script's text, for the tests of inference and lowering.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "frontend/driver/front_end.h"
#include "frontend/program/tree.h"
#include "frontend/syntax/parse.h"

namespace corescope::test {

struct Translated {
  std::optional<Program> program;
  std::string messages;

  const Map& map(const std::string& name) const {
    const auto found = std::ranges::find(program.value().maps, name, &Map::name);
    if (found == program->maps.end()) throw std::runtime_error("there is no map " + name);
    return *found;
  }

  // Each map's type, as "key -> value".
  std::map<std::string, std::string> types() const {
    std::map<std::string, std::string> all;
    for (const Map& one : program.value().maps) {
      all[one.name] = one.key.name() + " -> " + one.value.name();
    }
    return all;
  }

  // How many nodes of the handlers pass a test.
  template <typename Test>
  int count(const Test& test) const {
    int found = 0;
    for (const Handler& handler : program.value().handlers) {
      for_each_node(handler.body, [&](const Node& node) { found += test(node) ? 1 : 0; });
    }
    return found;
  }
};

inline Translated translate(const std::string& text) {
  static const std::unique_ptr<Kernel> kernel = running_kernel();
  Diagnostics diagnostics;
  const Ast ast = parse(add_source("test", text), diagnostics);
  Translated result;
  if (!diagnostics.failed()) result.program = make_program(ast, {}, *kernel, diagnostics);
  for (const Diagnostic& one : diagnostics.all()) result.messages += one.message + "\n";
  return result;
}

}  // namespace corescope::test
