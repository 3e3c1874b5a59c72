// Finds the fields that the stack walker reads in the running kernel's structs.
#pragma once

#include "runtime/unwind/shared_maps.h"
#include "system/kernel/kernel.h"

namespace corescope {

// Throws Error if the kernel lacks one.
KernelLayout kernel_layout(Kernel& kernel);

}  // namespace corescope
