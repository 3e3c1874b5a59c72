#include "runtime/attach/links.h"

#include <bpf/bpf.h>
#include <sched.h>

#include <cerrno>

#include "runtime/attach/libbpf_options.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

// `pid` limits the event to one process, or is 0.
Descriptor open_probe_event(const PerfEvent& event, uint32_t pid) {
  perf_event_attr attributes = attributes_of(event);
  // Its program runs all the same, and on every CPU. Enabled, it would also count on this one.
  attributes.disabled = true;
  if (pid != 0) return open_event(attributes, static_cast<int>(pid), -1);
  return open_event(attributes, -1, sched_getcpu());
}

// Opens an event of the source "kprobe" or "uprobe". `event` holds the place to probe.
Descriptor open_breakpoint(const std::string& source, PerfEvent event, bool is_return,
                           uint64_t semaphore, uint32_t pid) {
  const std::optional<uint32_t> type = event_source(source);
  event.type = type.value_or(0);
  if (!type || (is_return && !set_event_field(event, source, "retprobe", 1)) ||
      (semaphore != 0 && !set_event_field(event, source, "ref_ctr_offset", semaphore))) {
    errno = EOPNOTSUPP;
    return Descriptor();
  }
  return open_probe_event(event, pid);
}

}  // namespace

Descriptor empty_program(uint32_t attach_type) {
  const bpf_insn code[] = {{.code = BPF_ALU64 | BPF_MOV | BPF_K}, {.code = BPF_JMP | BPF_EXIT}};
  auto options = libbpf_options<bpf_prog_load_opts>();
  options.expected_attach_type = static_cast<bpf_attach_type>(attach_type);
  return Descriptor(bpf_prog_load(BPF_PROG_TYPE_KPROBE, nullptr, "GPL", code, 2, &options));
}

Descriptor link_event(int code, const Descriptor& event, uint64_t cookie) {
  if (!event) return Descriptor();
  auto options = libbpf_options<bpf_link_create_opts>();
  options.perf_event.bpf_cookie = cookie;
  return Descriptor(bpf_link_create(code, event.get(), BPF_PERF_EVENT, &options));
}

Descriptor open_tracepoint(const hook::Tracepoint& tracepoint) {
  return open_probe_event({.type = PERF_TYPE_TRACEPOINT, .config = tracepoint.id}, 0);
}

Descriptor open_kprobe(const KernelFunction& function, uint64_t offset, bool is_return) {
  const std::string symbol =
      function.module.empty() ? function.name : function.module + ":" + function.name;
  PerfEvent event{.config2 = function.address + offset};
  if (function.address == 0) event.config1 = reinterpret_cast<uint64_t>(symbol.c_str());
  return open_breakpoint("kprobe", event, is_return, 0, 0);
}

Descriptor open_uprobe(const hook::Breakpoint& place, uint64_t semaphore, uint32_t pid) {
  const PerfEvent event{.config1 = reinterpret_cast<uint64_t>(place.path.c_str()),
                        .config2 = place.offset};
  return open_breakpoint("uprobe", event, place.replaces_return_address, semaphore, pid);
}

}  // namespace corescope
