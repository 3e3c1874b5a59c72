// Finds the blocked goroutines of a Go process, by reading its memory while it runs.
#pragma once

#include <cstdint>

#include "frontend/types/value.h"

namespace corescope {

// A (pid, goroutine's address, user stack) for each goroutine that is in runtime.gopark. The stack
// starts with the caller of that function. The list is empty if the process has ended.
Value::List parked_goroutines(uint32_t pid, const Value& stack_mode);

}  // namespace corescope
