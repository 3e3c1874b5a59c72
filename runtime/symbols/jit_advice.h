// What to tell a user whose stacks pass through the code of a JIT compiler. Each runtime has flags
// of its own, so this recognises it by the files that its process has mapped.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

// The one name that V8 gives to every function that it interprets, unless a flag tells it
// otherwise.
constexpr std::string_view v8_interpreter = "Builtins_InterpreterEntryTrampoline";

enum class JitRuntime { unknown, node, java };

JitRuntime recognise_jit_runtime(const std::vector<std::string>& mapped_paths);

// Prints the warning for that runtime, once in a run.
void advise_on_jit_code(JitRuntime runtime, uint32_t pid);

}  // namespace corescope
