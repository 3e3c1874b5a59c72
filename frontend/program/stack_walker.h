// Which scripts need the stack walker of runtime/unwind/walker, and its compiled form.
#pragma once

#include <string_view>

#include "frontend/program/program.h"

namespace corescope {

bool uses_walker(const Node& node, const Settings& settings);  // not counting its operands
bool uses_walker(const Program& program);

// BPF object files, which the build embeds.
std::string_view walker_maps();
std::string_view own_stack_walker();
std::string_view task_stack_walker();
// One of those objects, with the ids of Program::word_cast in place of their marks (unwind_abi.h).
std::string for_kernel(std::string_view object, const Program& program);

}  // namespace corescope
