// Passes each hook to the code that attaches its kind, and decides which refusals end the run.
#include "runtime/attach/attach.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/hw_breakpoint.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "runtime/attach/attach_errors.h"
#include "runtime/attach/blind_spots.h"
#include "runtime/attach/kprobes.h"
#include "runtime/attach/late_detach.h"
#include "runtime/attach/links.h"
#include "runtime/attach/uprobes.h"
#include "system/arch/processor.h"
#include "system/base/clock.h"
#include "system/base/escape.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/overloaded.h"
#include "system/kernel/cpu_events.h"
#include "system/kernel/event_placement.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

using Link = Owned<bpf_link, bpf_link__destroy>;

perf_event_attr watchpoint_attributes(const hook::Watchpoint& watchpoint) {
  perf_event_attr attributes = attributes_of({.type = PERF_TYPE_BREAKPOINT, .period = 1});
  attributes.bp_type = watchpoint.access;
  attributes.bp_addr = watchpoint.address;
  attributes.bp_len = watchpoint.length;
  if (watchpoint.access == HW_BREAKPOINT_X)
    attributes.bp_len = native_processor.execute_watch_length;
  return attributes;
}

// The kernel limits the samples between two of its ticks, and an idle CPU stops ticking. So it
// pauses even a slow clock there. This gives the period of such a clock, and 0 for any other event.
uint64_t period_if_slow_clock(const PerfEvent& event) {
  const bool is_clock =
      event.type == PERF_TYPE_SOFTWARE &&
      (event.config == PERF_COUNT_SW_CPU_CLOCK || event.config == PERF_COUNT_SW_TASK_CLOCK);
  if (!is_clock) return 0;
  const uint64_t period = event.is_frequency ? second / event.period : event.period;
  const auto limit =
      parse_number<uint64_t>(read_line("/proc/sys/kernel/perf_event_max_sample_rate"));
  return limit && 2 * (second / period) < *limit ? period : 0;
}

// A raw tracepoint's link is quick to remove, unless that leaves the tracepoint with another of
// ours.
bool has_several_entries(const Program& program, const hook::RawTracepoint& tracepoint) {
  return std::ranges::count_if(program.kernel_entries, [&](const Entry& entry) {
           const auto* other = std::get_if<hook::RawTracepoint>(&entry.site);
           return other != nullptr && other->name == tracepoint.name;
         }) > 1;
}

using AttributesOnCpu = std::function<perf_event_attr(int cpu)>;

}  // namespace

struct Attachments::State {
  const Program& program;
  Warn warn;
  std::vector<Link> typed_links;
  std::vector<Descriptor> links;
  std::vector<int> slow_links;  // those of the two lists above that are slow to remove
  struct ReturnProbe {
    bpf_program* code;
    const Hook* hook;
    Link link;  // null while it is removed
  };
  std::vector<ReturnProbe> return_probes;  // those on the raw tracepoint sys_exit
  CpuEvents cpu_events;
  std::map<const Hook*, size_t> sampled;  // its number in `cpu_events`
  std::vector<Error> skipped;             // hooks that we go on without
  Uprobes uprobes{program.target, [this](const Hook& hook, int error) { refused(hook, error); }};

  Kprobes kprobes{program, [this](const Hook& hook, int error) { refused(hook, error); }, warn};
  BlindSpots blind_spots{program, warn};

  void refused(const Hook& hook, int error) {
    const MissingProbes policy = program.settings.missing_probes;
    const bool may_skip =
        hook.from_wildcard || policy == MissingProbes::warn || policy == MissingProbes::ignore;
    const bool is_ours = error == EMFILE || error == ENFILE || error == ENOMEM;
    if (is_ours || !may_skip) throw cannot_attach(hook, error);
    skipped.push_back(cannot_attach(hook, error));
  }

  void warn_of_skipped() {
    const std::vector<Error> errors = std::exchange(skipped, {});
    if (errors.empty() || program.settings.missing_probes == MissingProbes::ignore) return;
    warn(errors.size() == 1
             ? errors.front().what()
             : fmt::format("{}, nor {} more like it", errors.front().what(), errors.size() - 1));
  }

  void keep(const Hook& hook, Descriptor link) {
    if (!link) return refused(hook, errno);
    links.push_back(std::move(link));
  }

  void watch_process(int code, const Hook& hook, uint32_t cookie, perf_event_attr attributes) {
    attributes.inherit = true;
    attributes.inherit_thread = !program.target.follow_forks && program.target.cgroup.empty();
    for (const uint32_t pid : program.target.processes) {
      for (const std::string& tid : list_folder(fmt::format("/proc/{}/task", pid))) {
        Descriptor link =
            link_event(code, open_event(attributes, parse_number<int>(tid).value(), -1), cookie);
        if (link || errno != ESRCH) keep(hook, std::move(link));
      }
    }
  }

  // A CPU on which the event is not counted gets the kernel's dummy event, which never fires and
  // reads 0.
  AttributesOnCpu place(const PerfEvent& event, const std::string& name) {
    const EventPlacement placement(event);
    const std::vector<uint32_t> online = list_cpus("online");
    if (const std::vector<uint32_t> cpus = placement.among(online); cpus != online) {
      warn(fmt::format("`{}` is counted only on CPU {}, and is 0 on the others", name,
                       fmt::join(cpus, ",")));
    }
    const PerfEvent dummy{
        .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .period = event.period};
    return [placement, dummy](int cpu) { return attributes_of(placement.on(cpu).value_or(dummy)); };
  }

  void sample_cpus(int code, const Hook& hook, uint32_t cookie, const AttributesOnCpu& attributes) {
    const auto* sample = hook.as<hook::Sample>();
    const uint64_t slow_period = sample != nullptr ? period_if_slow_clock(sample->event) : 0;
    const auto open_on = [code, &hook, cookie, attributes, slow_period](int cpu) {
      perf_event_attr wanted = attributes(cpu);
      ThrottleLog::prepare(wanted);
      CpuEvents::Open open{open_event(wanted, -1, cpu)};
      open.link = link_event(code, open.event, cookie);
      if (!open.link) throw cannot_attach(hook, errno);
      open.throttle_log = std::make_unique<ThrottleLog>(open.event, slow_period);
      return open;
    };
    sampled[&hook] = cpu_events.add(open_on);
  }

  void attach_one(bpf_program* code, const Hook& hook, uint32_t cookie) {
    const int descriptor = bpf_program__fd(code);
    const auto by_section = [&] {  // the program's section names its one hook
      Link link(bpf_program__attach(code));
      if (!link) {
        refused(hook, errno);
        return false;
      }
      typed_links.push_back(std::move(link));
      return true;
    };
    const auto keep_for_late_detach = [&] {
      slow_links.push_back(bpf_link__fd(typed_links.back().get()));
    };
    const auto trampoline = [&] {
      if (by_section()) keep_for_late_detach();
      kprobes.check_trampoline(hook);
    };
    // A new kind of hook that runs in the kernel does not compile until it has a line here.
    const Overloaded attach_site{
        [&](const hook::Sample& sample) {
          sample_cpus(descriptor, hook, cookie, place(sample.event, hook.name));
        },
        [&](const hook::Watchpoint& watchpoint) {
          const perf_event_attr attributes = watchpoint_attributes(watchpoint);
          if (watchpoint.is_in_process())
            return watch_process(descriptor, hook, cookie, attributes);
          sample_cpus(descriptor, hook, cookie, [attributes](int) { return attributes; });
        },
        [&](const hook::Tracepoint& tracepoint) {
          Descriptor link = link_event(descriptor, open_tracepoint(tracepoint), cookie);
          if (link) slow_links.push_back(link.get());
          keep(hook, std::move(link));
        },
        [](const hook::KernelCode&) {},  // Kprobes takes all those of an entry together

        [&](const hook::UserCode&) { uprobes.add(descriptor, hook, cookie); },
        [&](const hook::SystemCall&) { by_section(); },
        [&](const hook::RawTracepoint& tracepoint) {
          if (!by_section()) return;
          if (has_several_entries(program, tracepoint)) {
            keep_for_late_detach();
          } else if (tracepoint.name == "sys_exit") {
            return_probes.push_back({code, &hook, std::move(typed_links.back())});
            typed_links.pop_back();
          }
        },
        [&](const hook::Fentry&) { trampoline(); },
        [&](const hook::Fexit&) { trampoline(); },
        [](const hook::Iterator&) {},  // run_iterator attaches it when its time comes
    };
    std::visit(
        [&]<typename Site>(const Site& site) {
          if constexpr (Site::kind.runs_in_kernel()) attach_site(site);
        },
        hook.site);
  }
};

void prepare_to_attach(bpf_program* code, const Entry& entry, const Program& program) {
  const Hook& first = program.hooks[entry.cases.front().hooks.front()];
  uint32_t type = 0;
  if (first.is<hook::UserCode>()) type = uprobe_attach_type(program.target);
  if (first.is<hook::KernelCode>()) type = kprobe_attach_type(entry, program);
  if (type != 0) bpf_program__set_expected_attach_type(code, static_cast<bpf_attach_type>(type));
}

void run_iterator(bpf_program* code) {
  const Link link(bpf_program__attach_iter(code, nullptr));
  const Descriptor walk(link ? bpf_iter_create(bpf_link__fd(link.get())) : -1);
  std::array<char, 64> unused{};
  // Our programs write nothing here, so a read walks on until the end, or for a million objects.
  while (!walk || read(walk.get(), unused.data(), unused.size()) != 0) {
    if (walk && (errno == EAGAIN || errno == EINTR)) continue;
    throw Error(fmt::format("cannot run {}: {}", bpf_program__section_name(code), strerror(errno)));
  }
}

Attachments::Attachments(const Program& program, Warn warn)
    : state_(new State{program, std::move(warn)}) {}

Attachments::~Attachments() {
  for (const int link : state_->uprobes.links()) state_->slow_links.push_back(link);
  detach_after_exit(state_->slow_links, state_->uprobes.guards());
}

void Attachments::attach(bpf_program* code, const Entry& entry) {
  const Program& program = state_->program;
  std::vector<uint32_t> hooks = entry.cases.front().hooks;
  // One attachment serves all system calls.
  if (entry.kind().sharing == HookSharing::system_call) hooks.resize(1);

  for (const uint32_t index : hooks) state_->attach_one(code, program.hooks[index], index);
  if (program.hooks[hooks.front()].is<hook::KernelCode>()) {
    state_->kprobes.attach(bpf_program__fd(code), entry, bpf_program__expected_attach_type(code));
  }
  state_->warn_of_skipped();
  state_->blind_spots.watch(entry, bpf_program__expected_attach_type(code));
}

void Attachments::finish() {
  state_->kprobes.forget_functions();
  state_->uprobes.attach_all();
  state_->warn_of_skipped();
}

void Attachments::watch_returns(bool is_on) {
  for (auto& [code, hook, link] : state_->return_probes) {
    if (is_on == (link != nullptr)) continue;
    link.reset(is_on ? bpf_program__attach(code) : nullptr);
    if (is_on && !link) throw cannot_attach(*hook, errno);
  }
}

int Attachments::first_thread() const { return state_->uprobes.first_thread(); }

void Attachments::outlive_first_thread() {
  state_->uprobes.outlive_first_thread();
  state_->warn_of_skipped();
}

void Attachments::open_counters(const std::function<int(const std::string& name)>& find_map) {
  for (size_t index = 0; index < state_->program.counters.size(); index++) {
    const Counter& counter = state_->program.counters[index];
    const int map = find_map(fmt::format("counter_{}", index));
    if (const std::string step = event_step(counter.name); !step.empty()) {
      state_->warn(fmt::format("`{}` counts in steps of {}", counter.name, step));
    }
    const AttributesOnCpu attributes_on = state_->place(counter.event, counter.name);
    const auto open = [&counter, map, attributes_on](int cpu) {
      perf_event_attr attributes = attributes_on(cpu);
      // Otherwise counters take turns on the hardware, and their raw counts mean nothing.
      attributes.pinned = true;
      Descriptor event = open_event(attributes, -1, cpu);
      const int descriptor = event.get();
      if (!event || bpf_map_update_elem(map, &cpu, &descriptor, BPF_ANY) != 0) {
        throw Error(fmt::format("cannot open the counter `{}` on CPU {}: {}", counter.name, cpu,
                                strerror(errno)));
      }
      if (!is_counting(event)) {
        throw Error(
            fmt::format("CPU {} has no free hardware for the counter `{}`", cpu, counter.name),
            "read fewer counters, or stop the other programs that use them");
      }
      return CpuEvents::Open{std::move(event)};
    };
    state_->cpu_events.add(open, counter.name);
  }
}

uint64_t Attachments::missed(const Entry& entry) const {
  return state_->kprobes.missed(entry) + state_->blind_spots.skipped(entry);
}

std::vector<HookLoss> Attachments::losses() {
  std::vector<HookLoss> losses;
  for (const auto& [hook, number] : state_->sampled) {
    const auto [pauses, samples] = state_->cpu_events.throttling(number);
    if (pauses != 0) {
      losses.push_back(
          {"throttled", hook, pauses,
           fmt::format("the kernel paused {} {} time{}, and took no samples meanwhile; sample less "
                       "often, or raise the sysctl kernel.perf_event_max_sample_rate",
                       hook->name, pauses, pauses == 1 ? "" : "s")});
    }
    // The idle task is never part of a target.
    if (samples != 0 && !state_->program.target.limits_probes) {
      losses.push_back(
          {"idle_paused", hook, samples,
           fmt::format(
               "the kernel paused {} on an idle CPU, which cost about {} sample{} of the idle "
               "task; sample less often",
               hook->name, samples, samples == 1 ? "" : "s")});
    }
  }
  if (const Hook* hook = state_->blind_spots.blinded_hook()) {
    losses.push_back(
        {"ftrace_off", hook, 1,
         fmt::format(
             "the sysctl kernel.ftrace_enabled was changed during the run; while it is 0, {} "
             "and the other probes on the kernel's functions do not fire",
             hook->name)});
  }
  for (HookLoss& loss : state_->uprobes.losses()) {
    loss.text = escaped(loss.text);  // it has the names of files
    losses.push_back(std::move(loss));
  }
  for (std::string& sentence : state_->cpu_events.lost_counters()) {
    losses.push_back({"counter_unscheduled", nullptr, 1, std::move(sentence)});
  }
  return losses;
}

size_t Attachments::link_count() const {
  return state_->links.size() + state_->kprobes.link_count() + state_->uprobes.links().size();
}

int Attachments::cpu_changes() const { return state_->cpu_events.changes(); }

void Attachments::follow_cpus() { state_->cpu_events.follow_changes(state_->warn); }

void Attachments::stop() {
  state_->cpu_events.stop_sampling();
  for (const std::string& warning : state_->uprobes.conclude()) state_->warn(escaped(warning));
}

}  // namespace corescope
