// Finds the instructions of a function by following its flow of control. A probe overwrites a byte,
// so it may go only where this search has arrived: other bytes of a function can be data.
//
// From the entry it follows direct jumps, into the cold parts that the compiler has split off too.
// It reads the table of each `switch`, and the table of the places that catch exceptions.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "system/binaries/machine_code.h"
#include "system/binaries/register_values.h"

namespace corescope {

// Whether the stack at an instruction is as it was when the function was entered, so that the
// return address is on top. Nothing if the file's call frame information does not say.
using IsFrameless = std::function<std::optional<bool>(uint64_t address)>;

struct FunctionFlow : FlowGraph {
  std::vector<CodeRange> parts;      // the part with the entry, then the cold ones
  std::set<uint64_t> table_jumps;    // the indirect jumps whose targets are known, and inside
  bool runs_into_another = false;    // function, which is then one of its parts
  bool has_table_of_labels = false;  // which no jump is known to use, so any other may
  // Why there may be more code than was found, as the end of a sentence about the function.
  std::string obstacle;

  bool is_inside(uint64_t address) const;
  // How far the stack has grown from `entry` to an instruction, if all the ways there agree.
  std::optional<int64_t> frame_size_at(uint64_t address, uint64_t entry) const;
};

bool is_import_that_never_returns(std::string_view name);

// `entry` must lie in a range or a gap of `code`.
FunctionFlow follow_function(const MachineCode& code, uint64_t entry,
                             const IsFrameless& is_frameless = {});

}  // namespace corescope
