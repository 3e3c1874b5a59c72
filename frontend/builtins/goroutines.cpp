// The primitives that stdlib/goroutine_events.cs is written with.
#include <algorithm>
#include <map>

#include "frontend/builtins/rows.h"
#include "frontend/syntax/limits.h"
#include "system/binaries/go_conventions.h"
#include "system/binaries/go_functions.h"
#include "system/binaries/launch.h"

namespace corescope {
namespace {

// Before Go 1.17 no register tells a probe which goroutine it is in.
bool has_known_goroutines(const Launch& launch) {
  try {
    return launch.program && is_go_binary(ElfFile(launch.program->path)) &&
           go_release(MachineCode(launch.program->path)) >= first_go_release_with_registers;
  } catch (const Error&) {
    return false;  // it is no ELF file, or its process has ended
  }
}

// The answers are kept, since each round of inference must get the same ones.
std::vector<uint32_t> go_processes(const Call& call) {
  static std::map<uint32_t, bool> answers;
  const Target& target = call.invocation().target;
  if (call.kernel().is_recording()) return {};
  std::vector<uint32_t> pids = target.is_child ? std::vector{target.pid} : target.processes;
  std::erase_if(pids, [&](uint32_t pid) {
    const auto [answer, is_new] = answers.try_emplace(pid);
    if (is_new) {
      answer->second = has_known_goroutines(target.is_child ? Launch::of_command(target.command)
                                                            : Launch::of_process(pid));
    }
    return !answer->second;
  });
  return pids;
}

Node list_parked_goroutines(const Call& call) {
  const Type id = Type::integer(4, false);
  const Type word = Type::uint64();
  Node mode = build::integer(static_cast<uint64_t>(call.settings().stack_mode));
  const Type stack = Type::rendered(
      Rendering::user_stack,
      {Type::array(word, limits::stack_frames), mode.type, Type::tuple({id, word, word})});
  Node list =
      builtin(Builtin::goroutines, Type::list(Type::tuple({id, word, stack})), std::move(mode));
  for (const uint32_t pid : go_processes(call)) list.operands.push_back(build::integer(pid));
  return list;
}

constexpr FunctionRow goroutine_rows[] = {
    {"traces_go",
     {0, 0},
     " -> bool",
     [](const Call& call) {
       // A goroutine moves from thread to thread, so one thread has none of its own.
       return build::boolean(call.invocation().target.tid == 0 && !go_processes(call).empty());
     },
     "Whether, at the start, a process of the target runs a program of Go 1.17 or later. It is "
     "false with -L. A constant.",
     "begin { print(traces_go); }"},
    {"__parked_goroutines", {0, 0}, "", list_parked_goroutines},
};

}  // namespace

std::span<const FunctionRow> goroutine_functions() { return goroutine_rows; }

}  // namespace corescope
