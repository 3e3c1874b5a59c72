// A perf event for each kprobe or uprobe works on every kernel, but each takes tens of milliseconds
// to remove. Newer kernels have links that hold any number, and remove them all in that time.
#include "runtime/attach/links.h"

#include <bpf/bpf.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "runtime/attach/libbpf_options.h"
#include "system/kernel/kallsyms.h"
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

const hook::KernelCode& kernel_code(const NumberedHook& numbered) {
  return *numbered.hook->as<hook::KernelCode>();
}

// A kernel that has such links gets as far as finding that they name nothing.
bool has_kprobe_links() {
  const Descriptor code = empty_program(BPF_TRACE_KPROBE_MULTI);
  auto options = libbpf_options<bpf_link_create_opts>();
  options.kprobe_multi.cnt = 1;
  options.kprobe_multi.syms = reinterpret_cast<const char**>(1);
  return code && bpf_link_create(code.get(), 0, BPF_TRACE_KPROBE_MULTI, &options) == -EFAULT;
}

// Linux 6.1 does not look for names in modules.
std::vector<unsigned long> module_addresses(std::span<const NumberedHook> hooks) {
  std::unordered_map<std::string_view, size_t> places;
  for (size_t index = 0; index < hooks.size(); index++)
    places[kernel_code(hooks[index]).name] = index;
  std::vector<unsigned long> addresses(hooks.size());
  const std::string& module = kernel_code(hooks.front()).module;
  visit_kernel_symbols([&](const KernelSymbol& symbol) {
    if (symbol.module != module) return true;
    if (const auto found = places.find(symbol.name); found != places.end()) {
      addresses[found->second] = symbol.address;
    }
    return true;
  });
  return addresses;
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

Descriptor open_kprobe(const hook::KernelCode& place, bool is_return) {
  const std::string symbol = place.module.empty() ? place.name : place.module + ":" + place.name;
  const PerfEvent event{.config1 = reinterpret_cast<uint64_t>(symbol.c_str()),
                        .config2 = place.offset};
  return open_breakpoint("kprobe", event, is_return, 0, 0);
}

Descriptor open_uprobe(const hook::Breakpoint& place, uint64_t semaphore, uint32_t pid) {
  const PerfEvent event{.config1 = reinterpret_cast<uint64_t>(place.path.c_str()),
                        .config2 = place.offset};
  return open_breakpoint("uprobe", event, place.replaces_return_address, semaphore, pid);
}

Descriptor link_many(int code, std::span<const NumberedHook> hooks) {
  const Hook& first = *hooks.front().hook;
  std::vector<uint64_t> cookies;
  std::vector<const char*> names;
  for (const auto& [hook, cookie] : hooks) {
    cookies.push_back(cookie);
    names.push_back(hook->as<hook::KernelCode>()->name.c_str());
  }
  auto options = libbpf_options<bpf_link_create_opts>();
  options.kprobe_multi.flags = first.kind().is_return ? BPF_F_KPROBE_MULTI_RETURN : 0;
  options.kprobe_multi.cnt = hooks.size();
  options.kprobe_multi.cookies = reinterpret_cast<const __u64*>(cookies.data());
  std::vector<unsigned long> addresses;
  if (kernel_code(hooks.front()).module.empty()) {
    options.kprobe_multi.syms = names.data();
  } else {
    addresses = module_addresses(hooks);
    options.kprobe_multi.addrs = addresses.data();
  }
  return Descriptor(bpf_link_create(code, 0, BPF_TRACE_KPROBE_MULTI, &options));
}

// bpf_link_info's `missed` fields are newer than our headers. An older kernel leaves them zero.
uint64_t missed_by_kprobes(const Descriptor& link) {
  constexpr size_t of_many = 4, of_perf_event = 6;
  std::array<uint64_t, 7> words{};
  uint32_t size = sizeof words;
  bpf_obj_get_info_by_fd(link.get(), words.data(), &size);
  return words.at(static_cast<uint32_t>(words[0]) == BPF_LINK_TYPE_KPROBE_MULTI ? of_many
                                                                                : of_perf_event);
}

uint32_t attach_type_for_many(const Entry& entry, const Program& program) {
  const Hook& first = program.hooks[entry.cases.front().hooks.front()];
  if (!first.is<hook::KernelCode>()) return 0;
  // Such a link goes through ftrace, which reaches only the first instruction of most functions. It
  // also takes longer to make than a few single probes do.
  const std::vector<uint32_t>& hooks = entry.cases.front().hooks;
  const auto is_wild = [&](uint32_t hook) { return program.hooks[hook].from_wildcard; };
  const auto has_offset = [&](uint32_t hook) {
    return program.hooks[hook].as<hook::KernelCode>()->offset != 0;
  };
  const bool suits = hooks.size() > 1 && std::ranges::any_of(hooks, is_wild) &&
                     std::ranges::none_of(hooks, has_offset);
  return suits && has_kprobe_links() ? BPF_TRACE_KPROBE_MULTI : 0;
}

}  // namespace corescope
