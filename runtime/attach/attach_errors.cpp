#include "runtime/attach/attach_errors.h"

#include <fmt/core.h>
#include <linux/hw_breakpoint.h>

#include <cerrno>
#include <cstring>

#include "system/arch/processor.h"
#include "system/kernel/features.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

std::string way_out(const Hook& hook, int error) {
  if (error == EMFILE) return "raise `ulimit -n`, or use fewer probes";
  if (error == E2BIG) return "the kernel allows no more programs on it; stop another tracer";
  if (hook.is<hook::InKernel>() && hook.kind().knows_function) {
    if (error == EADDRNOTAVAIL)
      return "several functions have this name, and the sysctl kernel.kptr_restrict hides their "
             "addresses";
    const auto* code = hook.as<hook::KernelCode>();
    if (code != nullptr && code->offset != 0)
      return "the offset must be the start of an instruction of the function";
    return "the function may be inlined, or one that the kernel keeps from being traced; try its "
           "caller";
  }
  if (const auto* watchpoint = hook.as<hook::Watchpoint>()) {
    if (error == ENOSPC) return "all of the processor's debug registers are in use";
    if (watchpoint->access == HW_BREAKPOINT_R && !native_processor.can_watch_reads_alone)
      return "this processor cannot watch reads alone; use the mode rw";
  }
  if (const auto* sample = hook.as<hook::Sample>()) {
    if (error == EINVAL && sample->event.is_frequency) {
      return "the rate may be above the sysctl kernel.perf_event_max_sample_rate";
    }
    return "this machine may be able to count the event, but not to sample by it";
  }
  return "";
}

}  // namespace

Error cannot_attach(const Hook& hook, int error) {
  if (error == EPERM || error == EACCES) {
    if (geteuid() != 0) return needs_root();
    if (std::optional<Error> lockdown = find_lockdown()) return *lockdown;
  }
  // A wildcard can be refused thousands of times, so the kernel is tested only once.
  static const std::optional<Error> too_old = find_missing_features();
  if (too_old) return *too_old;
  constexpr int kernel_not_supported = 524;  // ENOTSUPP, which the C library has no text for
  const int shown = error == kernel_not_supported ? EOPNOTSUPP : error == EILSEQ ? EINVAL : error;
  return Error(fmt::format("cannot attach `{}`: {}", hook.name, strerror(shown)),
               way_out(hook, error));
}

}  // namespace corescope
