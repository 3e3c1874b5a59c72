// --info: reports what this build and this kernel can do. Each feature is tried, because a kernel's
// version says little about how it was configured.
#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <cstdio>
#include <functional>

#include "frontend/probes/providers.h"
#include "runtime/cli/help.h"
#include "runtime/run/loaded_object.h"
#include "system/kernel/features.h"

namespace corescope {
namespace {

std::string row(std::string_view name, std::string_view text) {
  return fmt::format("  {:24}{}\n", name, text);
}

std::string attempt(std::string_view name, const std::function<bool()>& works) {
  try {
    return row(name, works() ? "yes" : "no");
  } catch (const Error& error) {
    return row(name, fmt::format("no: {}", error.what()));
  }
}

std::string_view counted_skips(const Machine& machine) {
  if (machine.is_linux_at_least(6, 7))
    return "counted, except for samples of profile and perf events";
  return "counted for tracepoints and fentry; not for kprobes and samples";
}

}  // namespace

std::string machine_info(Kernel& kernel) {
  libbpf_set_print(nullptr);
  const Machine& machine = kernel.machine();
  std::string text = version() + "\nSystem\n";
  text += row("kernel", fmt::format("Linux {} {}", machine.release, machine.processor));
  text += row("possible CPUs", std::to_string(kernel.possible_cpus()));
  text += row("libbpf", libbpf_version_string());
  text += attempt("privileges", [] {
    require_privileges();
    return true;
  });
  text += attempt("BTF", [&] { return kernel_types(kernel) != nullptr; });
  if (const auto lockdown = find_lockdown()) text += row("lockdown", lockdown->what());
  if (const auto too_old = find_missing_features()) text += row("BPF", too_old->what());
  for (const auto& [name, type] : {std::pair("ring buffer", BPF_MAP_TYPE_RINGBUF),
                                   std::pair("task storage", BPF_MAP_TYPE_TASK_STORAGE)}) {
    text += row(name, libbpf_probe_bpf_map_type(type, nullptr) == 1 ? "yes" : "no");
  }
  text += row("skipped firings", counted_skips(machine));

  text += "\nProbes\n";
  const Target target;
  const Settings settings;
  for (const std::string pattern :
       {"tracepoint:sched:sched_switch", "rawtracepoint:sched_switch", "kprobe:vfs_read",
        "fentry:vfs_read", "uprobe:libc:malloc", "profile:hz:99", "software:page-faults:1",
        "hardware:cycles:1000000", "iter:task"}) {
    text += attempt(pattern.substr(0, pattern.find(':')),
                    [&] { return !resolve_probe(pattern, {kernel, target, settings}).empty(); });
  }

  text += "\nCounters\n";
  for (const char* name : {"cycles", "ref-cycles", "cpu-clock", "msr/tsc/", "msr/aperf/"}) {
    text += attempt(name, [&] { return kernel.counter(name).has_value(); });
  }
  return text;
}

}  // namespace corescope
