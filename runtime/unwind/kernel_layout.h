// Finds the fields that the stack walker reads in the running kernel's structs.
#pragma once

#include "frontend/program/unwind_abi.h"
#include "system/kernel/kernel.h"

namespace corescope {

// Throws Error if the kernel lacks one.
KernelLayout kernel_layout(Kernel& kernel);

}  // namespace corescope
