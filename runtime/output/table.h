// What table() prints: a map in columns that are as wide as their contents.
#pragma once

#include <span>

#include "runtime/output/printer.h"

namespace corescope {

// Runs a call of Builtin::table.
// It gives false if a total was too large for its column.
bool print_table(Printer& printer, const Node& call, std::span<const Value> operands);

}  // namespace corescope
