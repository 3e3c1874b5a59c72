// Finds out, by trying, why the running kernel cannot trace. Each test loads a small BPF program.
// They serve to explain a refusal, so a run that succeeds makes at most one of them.
#pragma once

#include <optional>

#include "system/base/diagnostics.h"

namespace corescope {

// The Error that names lockdown, if the kernel is locked down for confidentiality.
std::optional<Error> find_lockdown();

// The Error that names the features of BPF that corescope needs and this kernel lacks, if there are
// any. The kernel's version does not count, since distributions bring features to older kernels.
std::optional<Error> find_missing_features();

}  // namespace corescope
