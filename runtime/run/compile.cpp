#include "runtime/run/compile.h"

#include <sched.h>

#include <algorithm>

#include "frontend/program/tree.h"
#include "system/base/loadable_modules.h"

namespace corescope {
namespace {

// Each part loads LLVM again, which takes as long as compiling about this many instructions.
constexpr uint64_t least_size_of_part = 300;
// Each part also has scratch slots of its own, on every CPU.
constexpr uint64_t most_parts = 4;

ChildProcess start_part(const Program& program, ObjectPart part, Emit emit) {
  return {"the code generator", [&] {
            void* function = load_module("codegen", "corescope_compile");
            std::string result;
            reinterpret_cast<CompileFunction*>(function)(program, part, emit, result);
            return result;
          }};
}

uint32_t count_parts(const Program& program) {
  uint64_t size = 0;
  for (const Entry& entry : program.kernel_entries) {
    for (const uint32_t handler : handlers_of({entry})) {
      size += estimated_size(program, program.handlers[handler].body);
    }
  }
  cpu_set_t allowed;
  // The call fails only on a machine with more CPUs than the set can hold.
  const uint64_t cpus =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
  const uint64_t programs = program.kernel_entries.size() + program.services.size();
  return std::max<uint64_t>(1, std::min({size / least_size_of_part, programs, cpus, most_parts}));
}

}  // namespace

std::string compile(const Program& program, Emit emit) {
  return start_part(program, ObjectPart(), emit).result();
}

std::vector<ChildProcess> start_compiling(const Program& program) {
  const uint32_t count = count_parts(program);
  std::vector<ChildProcess> children;
  children.reserve(count);
  for (uint32_t index = 0; index < count; ++index) {
    children.push_back(start_part(program, {index, count}, Emit::object));
  }
  return children;
}

}  // namespace corescope
