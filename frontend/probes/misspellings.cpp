#include "frontend/probes/misspellings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/probes/tracepoint.h"
#include "system/arch/processor.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// Nearly every recording has some of the scheduler's events and lacks others, and their names are
// much alike. These are those of Linux 6.1 and later, without the `sched:sched_` in front.
constexpr const char* scheduler_events[] = {"kthread_*",
                                            "migrate_task",
                                            "*_numa",
                                            "pi_setprio",
                                            "prepare_exec",
                                            "process_exec",
                                            "process_exit",
                                            "process_fork",
                                            "process_free",
                                            "process_hang",
                                            "process_wait",
                                            "stat_blocked",
                                            "stat_iowait",
                                            "stat_runtime",
                                            "stat_sleep",
                                            "stat_wait",
                                            "switch",
                                            "wait_task",
                                            "wake_idle_without_ipi",
                                            "wakeup",
                                            "wakeup_new",
                                            "waking"};

// Whether one letter was added, left out, changed, or swapped with the next. A digit is no slip:
// `nfs` and `nfs4` are both real.
bool is_one_slip(std::string_view typed, std::string_view meant) {
  while (!typed.empty() && !meant.empty() && typed.front() == meant.front()) {
    typed.remove_prefix(1);
    meant.remove_prefix(1);
  }
  while (!typed.empty() && !meant.empty() && typed.back() == meant.back()) {
    typed.remove_suffix(1);
    meant.remove_suffix(1);
  }
  if (std::ranges::any_of(typed, ::isdigit) || std::ranges::any_of(meant, ::isdigit)) return false;
  if (typed.size() == 2 && meant.size() == 2) return typed[0] == meant[1] && typed[1] == meant[0];
  return std::max(typed.size(), meant.size()) == 1;
}

std::string did_you_mean(const std::string& name) {
  return fmt::format("did you mean `{}`?", name);
}

std::string suggest_after_one_slip(const std::string& typed,
                                   const std::vector<std::string>& names) {
  const auto found = std::ranges::find_if(
      names, [&](const std::string& name) { return is_one_slip(typed, name); });
  return found != names.end() ? did_you_mean(*found) : "";
}

// The tables of system calls tell a call that was not recorded from one that does not exist.
std::string suggest_system_call(const std::string& category, const std::string& name) {
  const size_t length = name.find('_', 4) + 1;  // of sys_enter_ or sys_exit_
  std::vector<std::string> calls;
  for (const Processor* processor : all_processors) {
    std::ranges::move(system_call_names(processor->name), std::back_inserter(calls));
  }
  const std::string call = name.substr(length);
  if (call.empty()) return "the name of a system call must follow";
  if (std::ranges::count(calls, call) != 0 || system_call_number({category, name})) {
    return category != "syscalls" ? did_you_mean("tracepoint:syscalls:" + name) : "";
  }
  std::string help = suggest(call, calls);
  return help.empty() ? help : help.insert(help.find('`') + 1, name.substr(0, length));
}

std::string suggest_scheduler_event(const std::string& wanted) {
  std::vector<std::string> names;
  for (const char* event : scheduler_events) {
    names.push_back(fmt::format("sched:sched_{}", event));
    if (glob_match(names.back(), wanted)) return "";
  }
  return suggest(wanted, names);
}

std::string suggest_tracepoint(const std::string& category, const std::string& name,
                               Kernel& recording) {
  if (name.starts_with("sys_enter_") || name.starts_with("sys_exit_")) {
    return suggest_system_call(category, name);
  }
  if (category == "syscalls" && (name.starts_with("enter_") || name.starts_with("exit_"))) {
    return did_you_mean("sys_" + name);
  }
  for (const std::string& guess : {name, category + "_" + name}) {
    if (const auto found = tracepoint_named(guess, recording)) {
      return did_you_mean("tracepoint:" + *found);
    }
  }
  const std::string wanted = category + ":" + name;
  if (category == "sched") return suggest_scheduler_event(wanted);
  std::string help = suggest_after_one_slip(wanted, recording.tracepoints("*"));
  if (!help.empty() || category != "syscalls") return help;
  return "a system call's tracepoints are `sys_enter_NAME` and `sys_exit_NAME`";
}

void refuse_if_suggested(const std::string& probe, const std::string& help) {
  if (!help.empty()) throw MisspeltProbe(fmt::format("no probe matches `{}`", probe), help);
}

}  // namespace

std::optional<std::string> tracepoint_named(const std::string& name, Kernel& kernel) {
  if (has_wildcard(name)) return std::nullopt;
  for (const std::string& guess : {"*:" + name, "syscalls:sys_enter_" + name}) {
    const std::vector<std::string> found = kernel.tracepoints(guess);
    if (!found.empty()) return found.front();
  }
  return std::nullopt;
}

std::string remedy_for_bare_name(const std::string& name, Kernel& kernel) {
  std::optional<std::string> found;
  try {
    found = tracepoint_named(name, kernel);
  } catch (const Error&) {
    found.reset();  // only root may list the running kernel's tracepoints
  }
  if (found) return fmt::format("write `tracepoint:{}`", *found);
  return fmt::format(
      "a probe starts with its kind, as `tracepoint:sched:sched_switch` does; `corescope {}-l "
      "'*{}*'` finds the whole name",
      kernel.is_recording() ? "--replay FILE " : "", name);
}

void refuse_misspelt_tracepoint(const std::string& probe, Kernel& recording) {
  const Pattern pattern = parse_pattern(probe);
  if (pattern.provider == nullptr || pattern.provider->help.name != "tracepoint") return;
  if (pattern.parts.empty() || has_wildcard(probe)) return;
  const std::string category = pattern.parts.size() > 1 ? pattern.parts.front() : "";
  refuse_if_suggested(probe, suggest_tracepoint(category, pattern.parts.back(), recording));
}

void refuse_misspelt_event(const std::string& probe, const std::vector<std::string>& recorded) {
  // Real functions are often one letter apart, as `malloc` and `calloc` are, so only the name of an
  // event is guessed at.
  if (parse_pattern(probe).provider != nullptr || has_wildcard(probe)) return;
  refuse_if_suggested(probe, suggest_after_one_slip(probe, recorded));
}

}  // namespace corescope
