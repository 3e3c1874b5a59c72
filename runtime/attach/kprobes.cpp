#include "runtime/attach/kprobes.h"

#include <bpf/bpf.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "runtime/attach/libbpf_options.h"
#include "runtime/attach/links.h"
#include "system/kernel/machine.h"

namespace corescope {
namespace {

// A kernel that has multi-links gets as far as finding that the names cannot be read.
bool has_kprobe_links() {
  const Descriptor code = empty_program(BPF_TRACE_KPROBE_MULTI);
  auto options = libbpf_options<bpf_link_create_opts>();
  options.kprobe_multi.cnt = 1;
  options.kprobe_multi.syms = reinterpret_cast<const char**>(1);
  return code && bpf_link_create(code.get(), 0, BPF_TRACE_KPROBE_MULTI, &options) == -EFAULT;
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

std::string only_the_first(const Hook& hook, size_t count) {
  return fmt::format("`{}` fires in only the first of the {} functions of that name", hook.name,
                     count);
}

}  // namespace

// A perf event for each kprobe works on every kernel, but each takes tens of milliseconds to
// remove. A multi-link removes any number in that time. It goes through ftrace, which reaches only
// the first instruction of a function, and it takes longer to make than a few single probes do.
uint32_t kprobe_attach_type(const Entry& entry, const Program& program) {
  const std::vector<uint32_t>& hooks = entry.cases.front().hooks;
  bool has_wildcard = false, has_module = false;
  for (const uint32_t index : hooks) {
    const hook::KernelCode& place = *program.hooks[index].as<hook::KernelCode>();
    if (place.offset != 0) return 0;
    has_wildcard |= program.hooks[index].from_wildcard;
    has_module |= !place.module.empty();
  }
  // Without addresses the link takes names, and Linux 6.1 does not look for those in modules.
  if (hooks.size() == 1 || !has_wildcard || (has_module && kernel_hides_addresses())) return 0;
  return has_kprobe_links() ? BPF_TRACE_KPROBE_MULTI : 0;
}

const std::vector<KernelFunction>& Kprobes::functions() {
  if (functions_.empty()) functions_ = read_kernel_functions();
  return functions_;
}

// Newer BTF describes a clone under its plain name if its arguments are unchanged, so the hook may
// have a name that only clones answer to.
std::vector<KernelFunction> Kprobes::functions_of(const Hook& hook) {
  const hook::InKernel& place = *hook.as<hook::InKernel>();
  const std::span<const KernelFunction> named = functions_named(functions(), place.name);
  std::vector<KernelFunction> found(named.begin(), named.end());
  if (found.empty()) found = clones_of(functions(), place.name);
  std::erase_if(found,
                [&](const KernelFunction& function) { return function.module != place.module; });
  return found;
}

void Kprobes::attach(int code, const Entry& entry, uint32_t attach_type) {
  std::vector<Probe> probes;
  for (const uint32_t index : entry.cases.front().hooks) {
    if (attach_type == 0) {
      link_alone(code, entry, index);
      continue;
    }
    const Hook& hook = program_.hooks[index];
    std::vector<KernelFunction> found = functions_of(hook);
    if (found.empty()) refused_(hook, ENOENT);
    if (found.size() > 1 && found.front().address == 0) {
      warn_(only_the_first(hook, found.size()) +
            ", since kernel.kptr_restrict hides their addresses");
      found.resize(1);
    }
    for (KernelFunction& function : found) probes.push_back({index, std::move(function)});
  }
  if (!probes.empty()) link_together(code, entry, probes);
}

void Kprobes::link_alone(int code, const Entry& entry, uint32_t index) {
  const Hook& hook = program_.hooks[index];
  const hook::KernelCode& place = *hook.as<hook::KernelCode>();
  const auto link = [&](const KernelFunction& function) {
    Descriptor made =
        link_event(code, open_kprobe(function, place.offset, hook.kind().is_return), index);
    if (!made) return false;
    links_.emplace(&entry, std::move(made));
    return true;
  };
  // Reading kallsyms takes a tenth of a second. Since Linux 6.6 there is no need for a name that is
  // unique, because the kernel refuses any other.
  if (place.module.empty() && this_machine().is_linux_at_least(6, 6) && link({place.name})) return;

  const std::vector<KernelFunction> found = functions_of(hook);
  if (found.empty()) return refused_(hook, ENOENT);
  if (found.size() > 1 && found.front().address == 0) return refused_(hook, EADDRNOTAVAIL);
  size_t refusals = 0;
  int error = 0;
  for (const KernelFunction& function : found) {
    if (link(function)) continue;
    error = errno;
    refusals++;
  }
  if (refusals == found.size()) return refused_(hook, error);
  if (refusals != 0) {
    warn_(fmt::format("cannot attach `{}` to {} of the {} functions of that name: {}", hook.name,
                      refusals, found.size(), strerror(error)));
  }
  for (const KernelFunction& other : functions_named(functions(), place.name)) {
    if (hook.from_wildcard || !place.module.empty() || other.module.empty()) continue;
    warn_(fmt::format("`{}` leaves out the function of that name in a module; add a probe on {}:{}",
                      hook.name, other.module, other.name));
  }
}

void Kprobes::link_together(int code, const Entry& entry, std::span<const Probe> probes) {
  std::vector<__u64> cookies;
  std::vector<unsigned long> addresses;
  std::vector<const char*> names;
  for (const Probe& probe : probes) {
    cookies.push_back(probe.hook);
    addresses.push_back(probe.function.address);
    names.push_back(probe.function.name.c_str());
  }
  auto options = libbpf_options<bpf_link_create_opts>();
  options.kprobe_multi.flags = entry.kind().is_return ? BPF_F_KPROBE_MULTI_RETURN : 0;
  options.kprobe_multi.cnt = probes.size();
  options.kprobe_multi.cookies = cookies.data();
  if (addresses.front() != 0) {
    options.kprobe_multi.addrs = addresses.data();
  } else {
    options.kprobe_multi.syms = names.data();
  }
  if (Descriptor link(bpf_link_create(code, 0, BPF_TRACE_KPROBE_MULTI, &options)); link) {
    links_.emplace(&entry, std::move(link));
  } else if (probes.size() == 1) {
    refused_(program_.hooks[probes.front().hook], errno);
  } else {  // the kernel does not say which probe it refused, so halving finds out
    link_together(code, entry, probes.first(probes.size() / 2));
    link_together(code, entry, probes.subspan(probes.size() / 2));
  }
}

void Kprobes::check_trampoline(const Hook& hook) {
  if (hook.is_fast_path) return;  // it was chosen only because its name is unique
  if (const size_t count = functions_of(hook).size(); count > 1) {
    warn_(only_the_first(hook, count) + "; a kprobe or a kretprobe fires in all");
  }
}

uint64_t Kprobes::missed(const Entry& entry) const {
  uint64_t count = 0;
  for (auto [link, end] = links_.equal_range(&entry); link != end; ++link)
    count += missed_by_kprobes(link->second);
  return count;
}

}  // namespace corescope
