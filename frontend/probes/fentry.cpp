// fentry and fexit: trampolines on the kernel's functions, with their arguments typed by BTF.
#include <fmt/core.h>
#include <linux/btf.h>

#include <algorithm>

#include "frontend/probes/prototypes.h"
#include "system/base/text.h"

namespace corescope {
namespace {

Prototype fentry_prototype(const Hook& hook, Kernel& kernel) {
  return find_prototype(kernel_name(hook), kernel).value();
}

// A trampoline saves each argument from one or two registers, and the result from one. It cannot
// serve a function that passes them in memory.
bool suits_trampoline(const Prototype& prototype) {
  const auto is_large = [](const Parameter& parameter) { return parameter.type.size > 16; };
  return !prototype.is_variadic && !prototype.result.type.is(Kind::record) &&
         std::ranges::none_of(prototype.parameters, is_large);
}

template <typename Site>
std::vector<Hook> resolve_fentry(const Pattern& pattern, const ProbeEnvironment& environment) {
  Kernel& kernel = environment.kernel;
  if (pattern.parts.size() > 1 && pattern.parts[0] == "bpf") {
    throw Error("corescope has no probes on other BPF programs",
                "`bpftool prog profile` measures a running program");
  }
  const KernelName wanted = parse_kernel_name(pattern);
  // Trampolines need ftrace. This is the shortest of the files that exist only if ftrace works.
  if (!kernel.tracing_file("set_ftrace_filter")) {
    throw MissingProbe(
        fmt::format("this kernel has no function tracing, which `{}` needs", pattern.text),
        "use a kprobe or a tracepoint; `corescope -l` lists those that there are");
  }
  std::vector<KernelName> functions = find_described(wanted, "", BTF_KIND_FUNC, kernel);
  const bool is_renamed = functions.empty() && !has_wildcard(wanted.name);
  if (is_renamed)
    functions =
        find_described({wanted.module, wanted.name + unprofiled_suffix}, "", BTF_KIND_FUNC, kernel);
  // libbpf finds a function by its name alone. If vmlinux has one of the same name as a module's,
  // the probe would land on the wrong one.
  std::erase_if(functions, [&](const KernelName& function) {
    return !function.module.empty() && find_prototype({"", function.name}, kernel);
  });
  if (has_wildcard(wanted.name)) {
    const auto traceable = find_traceable(wanted, kernel);
    std::erase_if(functions, [&](const KernelName& function) {
      return (traceable && !std::binary_search(traceable->begin(), traceable->end(), function)) ||
             !suits_trampoline(find_prototype(function, kernel).value());
    });
  } else if (!functions.empty() &&
             !suits_trampoline(find_prototype(functions[0], kernel).value())) {
    throw MissingProbe(fmt::format("the kernel cannot put `{}` on a function that has variable "
                                   "arguments or passes a large struct",
                                   pattern.text),
                       "use kprobe:" + wanted.name);
  }
  std::vector<Hook> hooks;
  for (const KernelName& function : functions) {
    const KernelName shown = {function.module, is_renamed ? wanted.name : function.name};
    hooks.push_back(pattern.hook(Site{{function.module, function.name}}, shown.qualified()));
    hooks.back().func = shown.name;
  }
  if (!hooks.empty()) return hooks;
  if (const auto clones = clones_of(kernel.functions(), wanted.name); !clones.empty()) {
    throw MissingProbe(
        fmt::format("the kernel has `{}` only as `{}`, which BTF does not describe", wanted.name,
                    clones.front().name),
        fmt::format("use {}:{}", Site::kind.is_return ? "kretprobe" : "kprobe", wanted.name));
  }
  throw pattern.missing(wanted.name, similar_functions(wanted, kernel));
}

std::optional<Arguments> fentry_arguments(const Hook& hook, const ProbeEnvironment& environment) {
  Prototype prototype = fentry_prototype(hook, environment.kernel);
  if (hook.kind().is_return && !prototype.result.type.is(Kind::nothing)) {
    prototype.parameters.push_back(prototype.result);
  }
  return parameter_values(prototype);
}

Node fentry_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment) {
  return numbered_parameter(hook, fentry_prototype(hook, environment.kernel), index);
}

Node fentry_result(const Hook& hook, const ProbeEnvironment& environment) {
  const Prototype prototype = fentry_prototype(hook, environment.kernel);
  if (prototype.result.type.is(Kind::nothing)) {
    throw Error(fmt::format("`{}` has no `retval`, since it returns void", hook.name));
  }
  return parameter_value(prototype.result);
}

}  // namespace

extern const Provider fentry_provider = {
    .help = {"fentry",
             {"f", "kfunc"},
             "fentry:[MODULE:]FUNCTION",
             "The start of a kernel function, at less cost than a kprobe.",
             "fentry:vfs_read { @bytes = hist(args.count); }"},
    .resolve = resolve_fentry<hook::Fentry>,
    .named_arguments = fentry_arguments,
    .numbered_argument = fentry_argument,
    .is_listed = true,
};

extern const Provider fexit_provider = {
    .help = {"fexit",
             {"fr", "kretfunc"},
             "fexit:[MODULE:]FUNCTION",
             "The return from a kernel function, with its arguments and its result.",
             "fexit:vfs_read /retval < args.count/ { @short = count(); }"},
    .resolve = resolve_fentry<hook::Fexit>,
    .named_arguments = fentry_arguments,
    .numbered_argument = fentry_argument,
    .return_value = fentry_result,
};

}  // namespace corescope
