#include "frontend/probes/prototypes.h"

#include <bpf/btf.h>
#include <fmt/core.h>

#include <algorithm>

#include "frontend/program/build.h"
#include "system/base/text.h"

namespace corescope {
namespace {

bool matches_module(const KernelName& wanted, const std::string& module) {
  return glob_match(wanted.module, module.empty() ? "vmlinux" : module);
}

// The ids of a module's types continue after the last id of vmlinux.
uint32_t first_own_id(const btf* types) {
  const btf* base = btf__base_btf(types);
  return base != nullptr ? btf__type_cnt(base) : 1;
}

uint32_t words_of(const Type& type) { return type.is_scalar() ? 1 : (type.size + 7) / 8; }

// Copies a word with a helper call. The verifier refuses a direct load of some pointers, and
// forbids arithmetic on others, but it sees a copy as a plain number.
Node copied_word(const Type& type, uint32_t word) {
  return build::load(type, build::node(op::ContextAddress{}, Type::pointer(Type::nothing())),
                     int64_t{8} * word);
}

}  // namespace

KernelName parse_kernel_name(const Pattern& pattern) {
  const std::vector<std::string>& parts = pattern.parts;
  if (parts.empty() || parts.size() > 2 || parts.front().empty() || parts.back().empty()) {
    throw pattern.malformed();
  }
  return {parts.size() == 2 ? parts.front() : "*", parts.back()};
}

KernelName kernel_name(const Hook& hook) {
  const auto* place = hook.as<hook::InKernel>();
  return {place->module, place->name};
}

bool matches(const KernelName& wanted, const std::string& module, const std::string& name) {
  return glob_match(wanted.name, name) && matches_module(wanted, module);
}

std::vector<KernelName> find_described(const KernelName& wanted, const std::string& prefix,
                                       uint32_t kind, Kernel& kernel) {
  const bool is_exact = !has_wildcard(wanted.name);
  std::vector<std::string> modules = kernel.modules();
  modules.insert(modules.begin(), "");
  std::vector<KernelName> found;
  for (const std::string& module : modules) {
    if (!matches_module(wanted, module)) continue;
    const std::shared_ptr<btf> types = module.empty() ? kernel_types(kernel) : kernel.types(module);
    if (!types) continue;
    if (is_exact && module.empty()) {
      if (find_btf_id(types, prefix + wanted.name, kind) != 0) return {{"", wanted.name}};
      continue;
    }
    for (uint32_t id = first_own_id(types.get()); id < btf__type_cnt(types.get()); id++) {
      const btf_type* type = btf__type_by_id(types.get(), id);
      if (btf_kind(type) != kind) continue;
      std::string_view name = btf__name_by_offset(types.get(), type->name_off);
      if (!name.starts_with(prefix)) continue;
      name.remove_prefix(prefix.size());
      if (is_exact ? name == wanted.name : glob_match(wanted.name, std::string(name))) {
        found.push_back({module, std::string(name)});
      }
    }
    if (is_exact && !found.empty()) break;
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::optional<std::vector<KernelName>> find_traceable(const KernelName& wanted, Kernel& kernel) {
  const std::optional<std::string> list = kernel.tracing_file("available_filter_functions");
  if (!list || list->empty()) return std::nullopt;
  std::vector<KernelName> found;
  for (const std::string& line : split(*list, '\n')) {  // "name" or "name [module]"
    if (line.empty() || line.starts_with("__ftrace_invalid_address")) continue;
    const size_t space = line.find(" [");
    KernelName function{.name = line.substr(0, space)};
    if (space != std::string::npos)
      function.module = line.substr(space + 2, line.size() - space - 3);
    if (matches(wanted, function.module, function.name)) found.push_back(std::move(function));
  }
  std::sort(found.begin(), found.end());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<std::string> similar_functions(const KernelName& wanted, Kernel& kernel) {
  // Comparing a name with each of 50,000 others is slow. One slip leaves either half of it intact.
  const std::string_view name = wanted.name;
  const std::string_view front = name.substr(0, (name.size() - 1) / 2),
                         back = name.substr(name.size() / 2 + 1);
  std::vector<std::string> names;
  for (const KernelFunction& function : kernel.functions()) {
    if ((function.name.starts_with(front) || function.name.ends_with(back)) &&
        matches_module(wanted, function.module))
      names.push_back(function.name);
  }
  return names;
}

std::vector<std::string> bare_names(const std::vector<KernelName>& names) {
  std::vector<std::string> result;
  result.reserve(names.size());
  for (const KernelName& name : names) result.push_back(name.name);
  return result;
}

Prototype read_prototype(const std::shared_ptr<btf>& types, uint32_t id, uint32_t skipped) {
  const btf_type* function = btf__type_by_id(types.get(), id);
  while (!btf_is_func_proto(function)) function = btf__type_by_id(types.get(), function->type);
  uint32_t word = 0;
  const auto describe = [&](const std::string& name, uint32_t type) {
    return Parameter{name, type_from_btf(types, type),
                     c_declaration(types.get(), type) + " " + name, word};
  };
  Prototype prototype;
  for (uint32_t index = skipped; index < btf_vlen(function); index++) {
    const btf_param& parameter = btf_params(function)[index];
    prototype.is_variadic = parameter.type == 0;
    if (prototype.is_variadic) break;
    const std::string name = btf__name_by_offset(types.get(), parameter.name_off);
    prototype.parameters.push_back(
        describe(name.empty() ? fmt::format("arg{}", index - skipped) : name, parameter.type));
    word += words_of(prototype.parameters.back().type);
  }
  prototype.result = describe("retval", function->type);
  return prototype;
}

std::optional<Prototype> find_prototype(const KernelName& function, Kernel& kernel,
                                        uint32_t skipped) {
  const std::shared_ptr<btf> types = kernel.types(function.module);
  const uint32_t id = find_btf_id(types, function.name, BTF_KIND_FUNC);
  if (id == 0) return std::nullopt;
  return read_prototype(types, id, skipped);
}

Node parameter_value(const Parameter& parameter) {
  const Type& type = parameter.type;
  // A pointer to a struct is the only kind that every kernel lets a program load directly.
  if (type.is(Kind::pointer) && type.element().btf_id != 0) {
    return build::context(type, 8 * parameter.word);
  }
  if (type.is(Kind::integer) || type.is(Kind::boolean)) {
    // The word's bits beyond the type's width may hold anything, so they are cut off.
    const Type whole = Type::integer(type.is(Kind::boolean) ? 1 : type.size, type.is_signed);
    return build::convert(build::convert(build::context(Type::uint64(), 8 * parameter.word), whole),
                          type);
  }
  return copied_word(type, parameter.word);
}

Arguments parameter_values(const Prototype& prototype) {
  Arguments arguments;
  for (const Parameter& parameter : prototype.parameters) {
    arguments.push_back({parameter.name, parameter_value(parameter), parameter.declaration});
  }
  return arguments;
}

Node numbered_parameter(const Hook& hook, const Prototype& prototype, uint32_t index) {
  if (index >= prototype.parameters.size()) {
    throw Error(fmt::format("`{}` has no `arg{}`", hook.name, index),
                fmt::format("it has {} arguments, counted from 0", prototype.parameters.size()));
  }
  const Parameter& parameter = prototype.parameters[index];
  if (!parameter.type.is(Kind::integer) && !parameter.type.is(Kind::boolean)) {
    return copied_word(Type::untyped(), parameter.word);
  }
  return build::convert(parameter_value(parameter),
                        parameter.type.is_signed ? Type::int64() : Type::uint64());
}

}  // namespace corescope
