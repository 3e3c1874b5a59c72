// The kernel's functions as BTF describes them, for kprobes, fentry and raw tracepoints.
#pragma once

#include "frontend/probes/provider.h"

namespace corescope {

// A name in the kernel, and the module that has it; "" for vmlinux.
struct KernelName {
  std::string module;
  std::string name;

  // "vmlinux:name" or "module:name".
  std::string qualified() const { return (module.empty() ? "vmlinux" : module) + ":" + name; }
  auto operator<=>(const KernelName&) const = default;
};

// Since Linux 6.10, kmalloc and the other allocators are macros around functions with this suffix.
constexpr const char* unprofiled_suffix = "_noprof";

// "[MODULE:]NAME", either of which may be a glob. The module is "*" where none is given.
KernelName parse_kernel_name(const Pattern& pattern);
bool matches(const KernelName& wanted, const std::string& module, const std::string& name);

// The names that match among the BTF types of this BTF_KIND_*, once `prefix` is taken off them.
// With the prefix "btf_trace_", the typedef btf_trace_sched_switch gives "sched_switch".
std::vector<KernelName> find_described(const KernelName& wanted, const std::string& prefix,
                                       uint32_t kind, Kernel& kernel);
// The sorted functions that match and that ftrace can hook. Nothing if the kernel does not say.
std::optional<std::vector<KernelName>> find_traceable(const KernelName& wanted, Kernel& kernel);
// The functions that a name which matches nothing may be a misspelling of.
std::vector<std::string> similar_functions(const KernelName& wanted, Kernel& kernel);
std::vector<std::string> bare_names(const std::vector<KernelName>& names);

struct Parameter {
  std::string name;
  Type type;
  std::string declaration;
  uint32_t word;  // the index of the first of its 8-byte words
};

struct Prototype {
  std::vector<Parameter> parameters;
  Parameter result;  // its word follows the parameters'
  bool is_variadic = false;
};

// The function or tracepoint that a hook::InKernel is on.
KernelName kernel_name(const Hook& hook);

// `skipped` leading parameters do not count. Nothing if BTF lacks the function.
std::optional<Prototype> find_prototype(const KernelName& function, Kernel& kernel,
                                        uint32_t skipped = 0);
// The same for a BTF id that is a function, or a typedef of a pointer to one.
Prototype read_prototype(const std::shared_ptr<btf>& types, uint32_t id, uint32_t skipped);

// These read arguments from the context of fentry, fexit or a raw tracepoint, which is an array of
// 8-byte words.
Node parameter_value(const Parameter& parameter);
Arguments parameter_values(const Prototype& prototype);
Node numbered_parameter(const Hook& hook, const Prototype& prototype, uint32_t index);

}  // namespace corescope
