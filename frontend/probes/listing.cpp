// -l and -lv. A listing resolves patterns as a script would, so it shows what can be attached.
#include <bpf/btf.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "frontend/probes/provider.h"
#include "system/base/escape.h"
#include "system/base/text.h"

namespace corescope {
namespace {

std::string describe_members(const btf* types, const btf_type* record, const std::string& indent) {
  std::string text;
  for (uint32_t index = 0; index < btf_vlen(record); index++) {
    const btf_member& member = btf_members(record)[index];
    const btf_type* type = btf__type_by_id(types, member.type);
    std::string declaration = c_declaration(types, member.type);
    if (btf_is_composite(type) && (type->name_off == 0 || member.name_off == 0)) {
      declaration = fmt::format("{} {{\n{}{}}}", btf_is_union(type) ? "union" : "struct",
                                describe_members(types, type, indent + "\t"), indent);
    }
    const size_t bounds = btf_is_array(type) ? declaration.find('[') : declaration.size();
    if (member.name_off != 0) {
      const std::string space = declaration[bounds - 1] == '*' ? "" : " ";
      declaration.insert(bounds, space + btf__name_by_offset(types, member.name_off));
    }
    const uint32_t bits = btf_member_bitfield_size(record, index);
    text += fmt::format("{}{}{};\n", indent, declaration, bits ? fmt::format(": {}", bits) : "");
  }
  return text;
}

std::string list_types(const std::string& pattern, bool verbose, Kernel& kernel) {
  std::vector<std::string> entries;
  std::vector<std::string> modules = kernel.modules();
  modules.insert(modules.begin(), "");
  for (const std::string& module : modules) {
    const std::shared_ptr<btf> types = module.empty() ? kernel_types(kernel) : kernel.types(module);
    const btf* base = types ? btf__base_btf(types.get()) : nullptr;
    for (uint32_t id = base ? btf__type_cnt(base) : 1; types && id < btf__type_cnt(types.get());
         id++) {
      const btf_type* type = btf__type_by_id(types.get(), id);
      if (type->name_off == 0 || !(btf_is_composite(type) || btf_is_any_enum(type))) continue;
      const std::string name = c_declaration(types.get(), id);
      if (!glob_match(pattern, name)) continue;
      std::string body;
      if (verbose && btf_is_composite(type)) {
        body = describe_members(types.get(), type, "\t");
      } else if (verbose) {
        const Type values = type_from_btf(types, id);
        for (const auto& [label, value] : values.enumeration()->values) {
          body += values.is_signed ? fmt::format("\t{} = {},\n", label, static_cast<int64_t>(value))
                                   : fmt::format("\t{} = {},\n", label, value);
        }
      }
      entries.push_back(verbose ? fmt::format("{} {{\n{}}};\n", name, body) : name + "\n");
    }
  }
  if (entries.empty()) throw Error(fmt::format("no type of the kernel matches `{}`", pattern));
  std::ranges::sort(entries);
  entries.erase(std::unique(entries.begin(), entries.end()), entries.end());
  std::string text;
  for (const std::string& entry : entries) text += entry;
  return text;
}

std::vector<Hook> matching_hooks(const std::string& text, const ProbeEnvironment& environment) {
  if (Pattern pattern = parse_pattern(text); pattern.provider != nullptr) {
    if (!is_available(*pattern.provider, environment.kernel)) return {};
    pattern.is_listing = true;
    if (pattern.parts.empty() && pattern.provider->is_listed) pattern.parts = {"*"};
    return pattern.provider->resolve(pattern, environment);
  }
  if (text.find(':') != std::string::npos && !has_wildcard(split(text, ':').front())) {
    return resolve_probe(text, environment);  // to say that there is no such provider
  }
  std::vector<Hook> hooks;
  for (const Provider* provider : all_providers()) {
    if (!provider->is_listed || !is_available(*provider, environment.kernel)) continue;
    const Pattern all{provider, fmt::format("{}:*", provider->help.name), {"*"}, true};
    try {
      for (Hook& hook : provider->resolve(all, environment)) {
        if (text.empty() || glob_match(text, hook.name) || glob_match("*:" + text, hook.name)) {
          hooks.push_back(std::move(hook));
        }
      }
    } catch (const MissingProbe&) {
      continue;  // a kind that this kernel lacks
    }
  }
  return hooks;
}

ListedProbe listed_hook(const Hook& hook, bool verbose, const ProbeEnvironment& environment) {
  ListedProbe listed = {hook.name, {}};
  if (!verbose) return listed;
  for (const Argument& argument : named_arguments(hook, environment).value_or(Arguments())) {
    if (argument.declaration.empty()) continue;
    const std::string note = argument.problem.empty() ? "" : "  // " + argument.problem;
    listed.arguments.push_back(argument.declaration + note);
  }
  return listed;
}

}  // namespace

std::string listing_of(const std::vector<ListedProbe>& probes, bool verbose) {
  std::string text;
  for (const auto& [name, arguments] : probes) {
    text += name + "\n";
    if (!verbose) continue;
    for (const std::string& argument : arguments) text += fmt::format("    {}\n", argument);
  }
  return escaped(text, Escaping::lines);
}

std::string list_probes(const std::string& pattern, bool verbose,
                        const std::vector<ListedProbe>& events,
                        const ProbeEnvironment& environment) {
  for (const char* tag : {"struct ", "union ", "enum "}) {
    if (pattern.starts_with(tag)) return list_types(pattern, verbose, environment.kernel);
  }
  std::map<std::string, ListedProbe> found;  // by name, since one probe may have several sites
  // The parameters of a C++ function have commas too, between quotes.
  const bool is_list = pattern.find('"') == std::string::npos;
  for (std::string one : is_list ? split(pattern, ',') : std::vector{pattern}) {
    one.erase(0, one.find_first_not_of(' '));
    bool is_about_events = false;
    for (const ListedProbe& event : events) {
      is_about_events |= split(event.name, ':').front() == split(one, ':').front();
      const auto matches = [&](const std::string& glob) { return glob_match(glob, event.name); };
      if (matches(one) || matches("*:" + one) || (is_about_events && matches(one + ":*"))) {
        found.emplace(event.name, event);
      }
    }
    if (is_about_events) continue;
    for (const Hook& hook : matching_hooks(one, environment)) {
      if (!found.contains(hook.name)) found[hook.name] = listed_hook(hook, verbose, environment);
    }
  }
  if (found.empty()) throw MissingProbe(fmt::format("no probe matches `{}`", pattern));
  std::vector<ListedProbe> sorted;
  sorted.reserve(found.size());
  for (auto& entry : found) sorted.push_back(std::move(entry.second));
  return listing_of(sorted, verbose);
}

}  // namespace corescope
