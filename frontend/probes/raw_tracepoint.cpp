// rawtracepoint: a tracepoint's own C arguments, before the kernel copies them into a record. BTF
// has their types in the typedef btf_trace_NAME, and their names in helper functions such as
// __traceiter_NAME, which take the same arguments.
#include <linux/btf.h>

#include <algorithm>

#include "frontend/probes/prototypes.h"
#include "frontend/probes/tracepoint.h"

namespace corescope {
namespace {

constexpr const char* typedef_prefix = "btf_trace_";

// A load through a null argument can crash the kernel, so arguments are checked before each load.
// These frequent events are spared that, since the kernel's own handlers of them follow every
// pointer unchecked (include/trace/events/sched.h). sched_pi_setprio is one that does pass null.
bool never_passes_null(const KernelName& event) {
  constexpr std::string_view events[] = {
      "sched_switch",       "sched_waking",       "sched_wakeup",       "sched_wakeup_new",
      "sched_migrate_task", "sched_stat_runtime", "sched_process_fork", "sched_process_exec",
      "sched_process_exit", "sched_process_free"};
  return event.module.empty() && std::ranges::count(events, event.name) != 0;
}

std::vector<Hook> resolve_raw_tracepoint(const Pattern& pattern,
                                         const ProbeEnvironment& environment) {
  const auto find = [&](const KernelName& wanted) {
    return find_described(wanted, typedef_prefix, BTF_KIND_TYPEDEF, environment.kernel);
  };
  const KernelName wanted = parse_kernel_name(pattern);
  std::vector<Hook> hooks;
  for (const KernelName& event : find(wanted)) {
    Hook& hook = hooks.emplace_back(
        pattern.hook(hook::RawTracepoint{{event.module, event.name}, never_passes_null(event)},
                     event.qualified()));
    hook.fires_for_others = fires_for_others(event.name);
  }
  if (hooks.empty()) throw pattern.missing(wanted.name, bare_names(find({"*", "*"})));
  return hooks;
}

Prototype raw_tracepoint_prototype(const Hook& hook, Kernel& kernel) {
  const KernelName event = kernel_name(hook);
  constexpr uint32_t skipped = 1;  // the tracepoint's private data
  for (const char* prefix : {"__probestub_", "__traceiter_", "__bpf_trace_"}) {
    auto prototype = find_prototype({event.module, prefix + event.name}, kernel, skipped);
    if (prototype) return std::move(*prototype);
  }
  const std::shared_ptr<btf> types = kernel.types(event.module);
  const uint32_t id = find_btf_id(types, typedef_prefix + event.name, BTF_KIND_TYPEDEF);
  return read_prototype(types, id, skipped);
}

std::optional<Arguments> raw_tracepoint_arguments(const Hook& hook,
                                                  const ProbeEnvironment& environment) {
  return parameter_values(raw_tracepoint_prototype(hook, environment.kernel));
}

Node raw_tracepoint_argument(const Hook& hook, uint32_t index,
                             const ProbeEnvironment& environment) {
  return numbered_parameter(hook, raw_tracepoint_prototype(hook, environment.kernel), index);
}

}  // namespace

extern const Provider raw_tracepoint_provider = {
    .help = {"rawtracepoint",
             {"rt"},
             "rawtracepoint:[MODULE:]NAME",
             "A tracepoint, with the kernel's own structs as its arguments.",
             "rawtracepoint:sched_switch { @[args.next.comm] = count(); }"},
    .resolve = resolve_raw_tracepoint,
    .named_arguments = raw_tracepoint_arguments,
    .numbered_argument = raw_tracepoint_argument,
    .is_listed = true,
};

}  // namespace corescope
