#include "runtime/run/compile.h"

#include <sched.h>

#include <algorithm>

#include "system/base/loadable_modules.h"

namespace corescope {
namespace {

// Each part has scratch areas of its own on every CPU, so more parts would take more memory.
constexpr uint32_t most_parts = 4;

ChildProcess start_part(const Program& program, const ObjectPart& part, Emit emit) {
  return {"the code generator", [&] {
            void* function = load_module("codegen", "corescope_compile");
            std::string result;
            reinterpret_cast<CompileFunction*>(function)(program, part, emit, result);
            return result;
          }};
}

uint32_t usable_cpus() {
  cpu_set_t allowed;
  // The call fails only on a machine with more CPUs than the set can hold.
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE;
}

}  // namespace

std::string compile(const Program& program, Emit emit) {
  return start_part(program, split_into_parts(program, 1).front(), emit).result();
}

std::vector<ChildProcess> start_compiling(const Program& program) {
  std::vector<ChildProcess> children;
  for (const ObjectPart& part : split_into_parts(program, std::min(usable_cpus(), most_parts))) {
    children.push_back(start_part(program, part, Emit::object));
  }
  return children;
}

}  // namespace corescope
