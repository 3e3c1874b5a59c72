// kprobe and kretprobe: breakpoints in the kernel's functions. Their context is the saved
// registers. If BTF describes the function, the arguments in those registers get names and types.
#include <fmt/core.h>
#include <linux/btf.h>

#include <algorithm>

#include "frontend/probes/prototypes.h"
#include "frontend/probes/registers.h"
#include "frontend/program/build.h"
#include "system/base/text.h"
#include "system/binaries/file_warnings.h"

namespace corescope {
namespace {

std::vector<KernelName> names_matching(const KernelName& wanted,
                                       std::span<const KernelFunction> functions) {
  std::vector<KernelName> names;
  for (const KernelFunction& function : functions) {
    if (matches({wanted.module, "*"}, function.module, function.name))
      names.push_back({function.module, function.name});
  }
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

// A plain name that the kernel lacks stands for the function that it has been renamed to, or else
// for the compiler's copies of it: `kprobe:finish_task_switch` finds finish_task_switch.isra.0.
std::vector<KernelName> find_functions(const KernelName& wanted, Kernel& kernel) {
  if (has_wildcard(wanted.name)) {
    const auto traceable = find_traceable(wanted, kernel);
    return traceable ? *traceable : find_described(wanted, "", BTF_KIND_FUNC, kernel);
  }
  // The kernel takes a tenth of a second to list its functions, so BTF is asked first.
  if (matches(wanted, "", wanted.name) &&
      find_btf_id(kernel.types(""), wanted.name, BTF_KIND_FUNC) != 0)
    return {{"", wanted.name}};
  for (const std::string& name : {wanted.name, wanted.name + unprofiled_suffix}) {
    std::vector<KernelName> found =
        names_matching(wanted, functions_named(kernel.functions(), name));
    if (!found.empty()) return found;
  }
  return names_matching(wanted, clones_of(kernel.functions(), wanted.name));
}

// The compiler may have dropped an argument of a clone, or passed a field in place of a pointer.
Node kernel_clone_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment) {
  warn_about_file(
      fmt::format("the kernel has `{}` only as `{}`, whose arguments the compiler may have changed",
                  hook.func, kernel_name(hook).name),
      "check argN against a value that you know, or use a tracepoint");
  return register_argument(hook, index, environment);
}

// It is not in the table of providers. It takes over the kprobes that landed on a clone.
const Provider clone_provider = {.help = {.name = "kprobe"},
                                 .numbered_argument = kernel_clone_argument,
                                 .context_value = register_context};

// Well-known tools probe these functions, which can no longer be probed. Linux 6.5 put tracepoints
// with the same first argument at their starts.
std::optional<Hook> as_tracepoint(const Pattern& pattern, const std::string& function,
                                  const ProbeEnvironment& environment) {
  constexpr std::pair<std::string_view, std::string_view> successors[] = {
      {"blk_account_io_start", "block_io_start"}, {"blk_account_io_done", "block_io_done"}};
  for (const auto& [old, event] : successors) {
    if (function != old || !environment.kernel.tracepoint_format(fmt::format("block:{}", event)))
      continue;
    Hook hook = resolve_probe(fmt::format("rawtracepoint:{}", event), environment).front();
    hook.name = pattern.hook(hook.site, function).name;
    return hook;
  }
  return std::nullopt;
}

template <typename Site>
std::vector<Hook> resolve_kprobe(const Pattern& pattern, const ProbeEnvironment& environment) {
  Kernel& kernel = environment.kernel;
  KernelName wanted = parse_kernel_name(pattern);
  uint64_t offset = 0;
  if (const size_t plus = wanted.name.find('+'); plus != std::string::npos) {
    if (Site::kind.is_return) throw pattern.malformed("a return has no offset");
    offset = pattern.number(wanted.name.substr(plus + 1));
    wanted.name.erase(plus);
    if (has_wildcard(wanted.name)) throw pattern.malformed("an offset needs one function");
  }
  if (isdigit(wanted.name[0])) throw pattern.malformed("an address cannot stand for a function");
  if (!Site::kind.is_return && offset == 0) {
    if (auto hook = as_tracepoint(pattern, wanted.name, environment)) return {*hook};
  }
  if (!kernel.tracing_file("kprobe_events")) {
    throw MissingProbe(fmt::format("this kernel has no kprobes, which `{}` needs", pattern.text),
                       "use a tracepoint; `corescope -l 'tracepoint:*'` lists them");
  }
  std::vector<Hook> hooks;
  for (const KernelName& function : find_functions(wanted, kernel)) {
    const bool shows_module =
        pattern.parts.size() == 2 || (pattern.is_listing && !function.module.empty());
    const KernelName shown = {function.module,
                              has_wildcard(wanted.name) ? function.name : wanted.name};
    Hook& hook =
        hooks.emplace_back(pattern.hook(Site{{{function.module, function.name}, offset}},
                                        (shows_module ? shown.qualified() : shown.name) +
                                            (offset != 0 ? fmt::format("+{}", offset) : "")));
    hook.func = shown.name;
    if (!Site::kind.is_return && function.name.starts_with(shown.name + "."))
      hook.provider = &clone_provider;
  }
  if (!hooks.empty()) return hooks;
  if (!has_wildcard(wanted.module) && wanted.module != "vmlinux" &&
      std::ranges::count(kernel.functions(), wanted.module, &KernelFunction::module) == 0) {
    throw MissingProbe(fmt::format("the module `{}` is not loaded", wanted.module),
                       fmt::format("load it with `modprobe {}`", wanted.module));
  }
  throw pattern.missing(wanted.name, similar_functions(wanted, kernel));
}

// Cuts a register down to the width of `type`. Its other bits may hold anything.
Node narrowed(Node word, const Type& type) {
  if (type.is(Kind::boolean)) word = build::convert(std::move(word), Type::integer(1, false));
  return build::convert(std::move(word), type);
}

std::optional<Arguments> kprobe_arguments(const Hook& hook, const ProbeEnvironment& environment) {
  // Inside a function, its arguments may have left their registers.
  if (hook.as<hook::Kprobe>()->offset != 0) return std::nullopt;
  const auto prototype = find_prototype(kernel_name(hook), environment.kernel);
  if (!prototype || prototype->result.type.size > 16) return std::nullopt;
  Arguments result;
  for (const Parameter& parameter : prototype->parameters) {
    if (parameter.type.size > 16) break;  // passed in memory, so the later words are wrong
    if (!parameter.type.is_scalar()) continue;
    result.push_back({parameter.name, narrowed(call_argument(parameter.word), parameter.type),
                      parameter.declaration});
  }
  return result;
}

Node kprobe_result(const Hook& hook, const ProbeEnvironment& environment) {
  const auto prototype = find_prototype(kernel_name(hook), environment.kernel);
  if (!prototype || !prototype->result.type.is_scalar()) return call_result();
  const Type& type = prototype->result.type;
  if (!hook.from_wildcard) return narrowed(call_result(), type);
  // The functions of a wildcard feed the same maps, so their results must be of one type.
  return build::convert(narrowed(call_result(), type), Type::int64());
}

// A kretprobe follows only a few calls at once, so on a function that sleeps it misses most
// returns. A trampoline has no such limit.
std::optional<Hook> as_trampoline(const Hook& plain, const ProbeEnvironment& environment) {
  Kernel& kernel = environment.kernel;
  const KernelName function = kernel_name(plain);
  // The kernel refuses a trampoline on a function that trampolines themselves call, and on one
  // that never returns.
  constexpr const char* refused[] = {"*rcu_read_*lock*", "*migrate_*able", "preempt_count_*",
                                     "*_exit",           "*_exit_group",   "*_task_dead",
                                     "*kunit*"};
  const auto is_refused = [&](const char* name) { return glob_match(name, function.name); };
  if (plain.from_wildcard || !function.module.empty() || std::ranges::any_of(refused, is_refused)) {
    return std::nullopt;
  }
  const auto prototype = find_prototype(function, kernel);
  const auto is_plain = [](const Parameter& parameter) {
    return parameter.type.is_scalar() || parameter.type.is(Kind::nothing);
  };
  if (!prototype || prototype->is_variadic || prototype->parameters.size() > 6 ||
      !is_plain(prototype->result) || !std::ranges::all_of(prototype->parameters, is_plain) ||
      !kernel.runs_trampolines()) {
    return std::nullopt;
  }
  // A trampoline is attached by name, so it would reach only the first of several such functions.
  if (functions_named(kernel.functions(), function.name).size() != 1) return std::nullopt;
  Hook hook = plain;
  hook.site = hook::Fexit{{function.module, function.name}};
  hook.is_fast_path = true;
  return hook;
}

}  // namespace

extern const Provider kprobe_provider = {
    .help = {"kprobe",
             {"k"},
             "kprobe:[MODULE:]FUNCTION[+OFFSET]",
             "The start of a kernel function, or an instruction in it.",
             "kprobe:vfs_* { @[func] = count(); }"},
    .resolve = resolve_kprobe<hook::Kprobe>,
    .named_arguments = kprobe_arguments,
    .numbered_argument = register_argument,
    .context_value = register_context,
    .has_uniform_arguments = true,
    .is_listed = true,
};

extern const Provider kretprobe_provider = {
    .help = {"kretprobe",
             {"kr"},
             "kretprobe:[MODULE:]FUNCTION",
             "The return from a kernel function.",
             "kretprobe:vfs_read { @bytes = hist(retval); }"},
    .resolve = resolve_kprobe<hook::Kretprobe>,
    .return_value = kprobe_result,
    .context_value = register_context,
    .fast_path = as_trampoline,
    .has_uniform_arguments = true,
};

}  // namespace corescope
