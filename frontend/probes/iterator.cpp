// iter: runs once for each object of some kind in the kernel. The context of the iterator NAME is
// `struct bpf_iter__NAME`: a pointer to the iteration's own state, then the object.
#include "frontend/probes/provider.h"
#include "frontend/program/build.h"
#include "system/base/text.h"

namespace corescope {
namespace {

// The kernel's other iterators need a map or a cgroup to walk.
constexpr const char* iterators[] = {"task",    "task_file", "task_vma",   "tcp",  "udp",
                                     "unix",    "netlink",   "ipv6_route", "ksym", "kmem_cache",
                                     "bpf_map", "bpf_prog",  "bpf_link"};

std::string context_name(const std::string& iterator) { return "struct bpf_iter__" + iterator; }

std::vector<Hook> resolve_iterator(const Pattern& pattern, const ProbeEnvironment& environment) {
  if (pattern.parts.size() == 2) {
    throw Error("corescope does not pin iterators, since it leaves nothing behind in the kernel",
                "drop the last part, and run the script each time that you want its output");
  }
  if (pattern.parts.size() != 1) throw pattern.malformed();
  std::vector<Hook> hooks;
  for (const std::string name : iterators) {
    if (!glob_match(pattern.parts[0], name) ||
        !find_btf_type(kernel_types(environment.kernel), context_name(name))) {
      continue;
    }
    hooks.push_back(pattern.hook(hook::Iterator{name}, name));
  }
  if (hooks.empty()) {
    throw pattern.missing(pattern.parts[0], {std::begin(iterators), std::end(iterators)});
  }
  return hooks;
}

Node context(const Hook& hook, const ProbeEnvironment& environment) {
  return typed_context(context_name(hook.as<hook::Iterator>()->name), environment);
}

std::optional<Arguments> iterator_arguments(const Hook& hook, const ProbeEnvironment& environment) {
  Arguments result;
  for (const Field& field : fields_of(context(hook, environment).type.element())) {
    if (field.bit_offset == 0) continue;
    result.push_back({field.name, build::context(field.type, field.bit_offset / 8),
                      field.type.name() + " " + field.name});
  }
  return result;
}

}  // namespace

extern const Provider iterator_provider = {
    .help = {"iter",
             {"it"},
             "iter:KIND",
             "Once for each task, open file, mapping or socket, as tracing starts.",
             R"(iter:task { printf("%d %s\n", ctx.task.pid, ctx.task.comm); })"},
    .resolve = resolve_iterator,
    .named_arguments = iterator_arguments,
    .context_value = context,
    .is_listed = true,
};

}  // namespace corescope
