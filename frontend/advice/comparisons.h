// Finds comparisons that can never hold. The script is valid and runs, but counts nothing:
//
//   /comm == "my_long_test_program"/     the kernel keeps only 15 bytes of a name
//   /(uint8)$flags == 256/
//
// Nothing here changes the program.
#pragma once

#include <optional>
#include <string>

#include "frontend/program/program.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

struct Advice {
  std::string message;
  std::string help;
};

// For two integers, before they are widened to 64 bits.
std::optional<Advice> advise_on_integers(BinaryOp op, const Node& left, const Node& right);

// For a comparison in a block of `hook`, while corescope runs in a PID namespace.
std::optional<Advice> advise_on_process_ids(const ast::Binary& comparison, const Hook* hook);

// For a search of `wanted` in `text`. `wanted` is a glob pattern, or else plain text.
std::optional<Advice> advise_on_search(const Node& text, const Node& wanted, bool is_glob);

// Warns of the strings that are compared, or used as the key of a map, in vain.
void advise_on_strings(const Program& program, Diagnostics& diagnostics);

}  // namespace corescope
