// Lowering decides how a checked script is carried out: which hooks are attached, where each map is
// stored, and what each side hands to the other. None of its choices changes a result. All that the
// front end knows about the kernel's verifier is in this folder.
#pragma once

#include "frontend/check/check.h"
#include "frontend/program/program.h"
#include "frontend/program/tree.h"
#include "system/base/diagnostics.h"

namespace corescope {

// Throws Error if the program passes a limit.
Program lower(CheckedScript script, const Invocation& invocation, Kernel& kernel,
              Diagnostics& diagnostics);

// The steps of lower(), in order. Each has a file of its own.

// Replaces hooks by cheaper ones for the same events, where their handlers allow it.
void take_fast_paths(CheckedScript& script, Kernel& kernel);
// Groups the hooks into BPF programs, and into events of the evaluator.
void make_entries(CheckedScript& script, const Kernel& kernel);
// Replaces variables by the repeatable values that they hold. A node is repeatable if it is cheap,
// and gives the same value throughout a firing.
void replace_copies(Node& body);
bool is_repeatable(const Node& node);
// Reads through pointers whose types the verifier knows with plain loads, in place of a helper.
void use_known_pointers(Program& program, Kernel& kernel);
// Marks the map operations that kernel probes leave to user space.
void defer_map_reports(Program& program, Diagnostics& diagnostics);
void choose_storage(Program& program, Diagnostics& diagnostics);
// Whether a tree has a part that the kernel cannot do.
bool has_user_space_work(const Node& tree);
// Cuts out of each handler what its side cannot do.
void hand_off(Program& program, Diagnostics& diagnostics);

}  // namespace corescope
