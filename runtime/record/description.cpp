#include "runtime/record/description.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <algorithm>

#include "runtime/output/names.h"
#include "system/base/clock.h"

namespace corescope {
namespace {

template <typename Printable>
void note_fact(std::string& out, std::string_view key, Printable value) {
  recording::put_fact(out, key, fmt::format("{}", std::move(value)));
}

void describe_machine(std::string& out, Kernel& kernel) {
  utsname names{};
  uname(&names);
  const Machine& machine = kernel.machine();
  note_fact(out, "host", names.nodename);
  note_fact(out, "kernel", machine.release);
  note_fact(out, "processor", machine.processor);
  note_fact(out, "page_size", machine.page_size);
  note_fact(out, "pid_namespace", kernel.pid_namespace());
  note_fact(out, "possible_cpus", kernel.possible_cpus());
  note_fact(out, "online_cpus", fmt::join(kernel.online_cpus(), ","));
  for (const auto& [key, clock] :
       {std::pair("wall_clock", CLOCK_REALTIME), std::pair("monotonic_clock", CLOCK_MONOTONIC),
        std::pair("tai_clock", CLOCK_TAI)}) {
    note_fact(out, key, offset_to_wall(CLOCK_BOOTTIME) - offset_to_wall(clock));
  }
}

void describe_target(std::string& out, const Target& target) {
  note_fact(out, "target_pids", fmt::join(target.pids, ","));
  note_fact(out, "target_thread", target.tid);
  note_fact(out, "target_cgroup", target.cgroup);
  note_fact(out, "target_cgroup_id", target.cgroup_id);
  note_fact(out, "target_command", fmt::join(target.command, " "));
  note_fact(out, "follows_forks", target.follow_forks ? 1 : 0);
}

// `print(event)` needs the kernel's own formats. By those of the scheduler's tracepoints, the
// library learns in a replay which of them it has.
void describe_formats(std::string& out, Kernel& kernel, const recording::Contents& contents) {
  constexpr std::string_view prefix = "tracepoint:";
  bool has_any = false;
  for (const recording::Event& event : contents.events) {
    const auto is_line = [&](uint32_t field) {
      return contents.fields[field].type.rendering == Rendering::event;
    };
    const bool is_printed =
        event.name.starts_with(prefix) && std::ranges::any_of(event.reads, is_line);
    if (!is_printed && !event.name.starts_with("tracepoint:sched:")) continue;
    const std::string name = event.name.substr(prefix.size());
    note_fact(out, "format:" + name, kernel.tracepoint_format(name).value_or(""));
    has_any |= is_printed;
  }
  if (has_any) note_fact(out, "printk_formats", kernel.tracing_file("printk_formats").value_or(""));
}

}  // namespace

std::string describe_run(Runner& run, const recording::Contents& contents) {
  std::string out;
  Kernel& kernel = run.printer().renderer().kernel();
  describe_machine(out, kernel);
  describe_target(out, run.program().target);
  describe_formats(out, kernel, contents);
  for (const auto& [key, text] : contents.facts) note_fact(out, key, text);
  for (const recording::Field& field : contents.fields) recording::put_field(out, field);
  for (const recording::Event& event : contents.events) recording::put_event(out, event);
  for (const auto& [name, value] : contents.constants) recording::put_constant(out, name, value);
  return out;
}

}  // namespace corescope
