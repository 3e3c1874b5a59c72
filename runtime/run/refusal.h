// Turns the kernel's refusal of a compiled script into a line of that script and a cause.
#pragma once

#include "frontend/program/kernel_maps.h"
#include "system/base/diagnostics.h"

namespace corescope {

// The error for a failure that its errno, `error`, explains well enough.
Error cannot_load(int error);

Error explain_refused_map(const Program& program, const KernelMap& map, int error);

Error explain_refusal(const Program& program, int error, std::string_view libbpf_warnings,
                      std::string_view verifier_log);

}  // namespace corescope
