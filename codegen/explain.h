// Builds the text of --explain: where each probe attaches, how each map is stored and why, and the
// BPF instructions under the script lines that they came from.
#pragma once

#include "codegen/programs.h"

namespace corescope {

// `assembly` is the listing that LLVM produced for `bpf_programs`.
std::string explain(const Program& program, const std::vector<BpfProgram>& bpf_programs,
                    const std::string& assembly);

}  // namespace corescope
