// The table of providers. A pattern is split here, and each question about a hook is passed on to
// the provider that made it.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/probes/misspellings.h"
#include "frontend/probes/provider.h"
#include "frontend/program/build.h"
#include "system/base/escape.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {

// Each is defined in the file of its provider.
extern const Provider begin_provider, end_provider, interval_provider, self_provider,
    profile_provider, software_provider, hardware_provider, watchpoint_provider,
    tracepoint_provider, raw_tracepoint_provider, kprobe_provider, kretprobe_provider,
    fentry_provider, fexit_provider, iterator_provider, uprobe_provider, uretprobe_provider,
    usdt_provider;

namespace {

constexpr const Provider* providers[] = {
    &begin_provider,          &end_provider,        &interval_provider,
    &self_provider,           &profile_provider,    &software_provider,
    &hardware_provider,       &watchpoint_provider, &tracepoint_provider,
    &raw_tracepoint_provider, &kprobe_provider,     &kretprobe_provider,
    &fentry_provider,         &fexit_provider,      &iterator_provider,
    &uprobe_provider,         &uretprobe_provider,  &usdt_provider,
};

constexpr const Provider* replayed_providers[] = {
    &begin_provider, &end_provider, &interval_provider, &self_provider, &tracepoint_provider};

// bpftrace's kinds of probe that we leave out, and what to do instead.
constexpr std::pair<std::string_view, const char*> left_out[] = {
    {"asyncwatchpoint", "watch a fixed address with watchpoint:ADDRESS:LENGTH:MODE"},
    {"aw", "watch a fixed address with watchpoint:ADDRESS:LENGTH:MODE"},
};

constexpr IgnoredKind ignored_kinds[] = {
    {"test:"}, {"bench:", "`bench` probes never run", "time the code in `begin`"}};

std::vector<std::string> split_pattern(std::string_view text) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (size_t at = 0; at < text.size(); at++) {
    if (text[at] == '"') {
      quoted = !quoted;
    } else if (text.substr(at).starts_with("::")) {
      parts.back() += text.substr(at++, 2);
    } else if (text[at] == ':' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += text[at];
    }
  }
  return parts;
}

[[noreturn]] void lacks(const Hook& hook, std::string_view thing, const std::string& help) {
  throw Error(fmt::format("`{}` has no {}", hook.name, thing), help);
}

}  // namespace

std::span<const Provider* const> all_providers() { return providers; }

const IgnoredKind* ignored_kind(std::string_view pattern) {
  for (const IgnoredKind& kind : ignored_kinds) {
    if (pattern.starts_with(kind.name)) return &kind;
  }
  return nullptr;
}

bool is_available(const Provider& provider, const Kernel& kernel) {
  return !kernel.is_recording() || std::ranges::count(replayed_providers, &provider) != 0;
}

Pattern parse_pattern(const std::string& text) {
  Pattern pattern{.text = text, .parts = split_pattern(text)};
  const std::string name = pattern.parts.front();
  pattern.parts.erase(pattern.parts.begin());
  for (const Provider* provider : providers) {
    const ProviderHelp& help = provider->help;
    if (help.name == name || std::ranges::count(help.aliases, name)) pattern.provider = provider;
  }
  return pattern;
}

Error Pattern::malformed(const std::string& problem) const {
  return Error(problem.empty() ? fmt::format("`{}` is not a valid probe", text)
                               : fmt::format("{} in `{}`", problem, text),
               fmt::format("the form is {}", provider->help.syntax));
}

MissingProbe Pattern::missing(const std::string& name,
                              const std::vector<std::string>& candidates) const {
  std::string help = has_wildcard(name) ? "" : suggest(name, candidates);
  if (help.empty() && provider->is_listed) {
    help = fmt::format("`corescope -l '{}:*'` lists those that there are", provider->help.name);
  }
  return MissingProbe(fmt::format("no probe matches `{}`", text), help);
}

uint64_t Pattern::number(const std::string& part) const {
  std::string digits = part;
  std::erase(digits, '_');
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  std::string_view rest = digits;
  const std::optional<uint64_t> mantissa = take_number<uint64_t>(rest, is_hex ? 16 : 10);
  const bool has_only_digits =
      digits.size() > 2 &&
      digits.find_first_not_of(is_hex ? "0123456789abcdefABCDEF" : "0123456789", is_hex ? 2 : 0) ==
          std::string::npos;
  if (!mantissa && has_only_digits) throw malformed(fmt::format("`{}` is too large", part));
  const std::optional<uint32_t> exponent = rest.empty() ? 0
                                           : rest.starts_with('e')
                                               ? parse_number<uint32_t>(rest.substr(1))
                                               : std::nullopt;
  if (!mantissa || !exponent) throw malformed(fmt::format("`{}` is not a whole number", part));
  uint64_t value = *mantissa;
  for (uint32_t power = 0; power < *exponent && value != 0; power++) {
    if (__builtin_mul_overflow(value, 10, &value))
      throw malformed(fmt::format("`{}` is too large", part));
  }
  return value;
}

Hook Pattern::hook(HookSite site, const std::string& place) const {
  return {.site = std::move(site),
          .name = fmt::format("{}{}{}", provider->help.name, place.empty() ? "" : ":", place),
          .provider = provider,
          .from_wildcard = has_wildcard(text)};
}

Node typed_context(const std::string& record, const ProbeEnvironment& environment) {
  const std::optional<Type> type = find_btf_type(kernel_types(environment.kernel), record);
  if (!type) throw Error(fmt::format("this kernel does not describe `{}`", record));
  return build::node(op::ContextAddress{}, Type::pointer(*type));
}

std::vector<Hook> resolve_probe(const std::string& text, const ProbeEnvironment& environment) {
  const Pattern pattern = parse_pattern(text);
  if (pattern.provider == nullptr) {
    const std::string name = split_pattern(text).front();
    for (const auto& [kind, instead] : left_out) {
      if (kind == name) throw Error(fmt::format("corescope has no `{}` probes", name), instead);
    }
    std::vector<std::string> names;
    std::string kinds = "the kinds are";
    for (const Provider* provider : providers) {
      kinds += (names.empty() ? " " : ", ") + std::string(provider->help.name);
      names.emplace_back(provider->help.name);
    }
    if (pattern.parts.size() == 1) {
      kinds = fmt::format("for a tracepoint, write `tracepoint:{}`; {}", text, kinds);
    }
    std::string help = suggest(name, names);
    if (help.empty() && pattern.parts.empty())
      help = remedy_for_bare_name(name, environment.kernel);
    throw Error(fmt::format("`{}` is not a kind of probe", name), help.empty() ? kinds : help);
  }
  if (!is_available(*pattern.provider, environment.kernel)) {
    throw Error(fmt::format("a recording cannot fire `{}` probes", pattern.provider->help.name),
                "use a tracepoint that -l lists, or give the probe the predicate /!replaying/");
  }
  std::vector<Hook> hooks = pattern.provider->resolve(pattern, environment);
  if (hooks.empty()) throw pattern.missing(text, {});
  // A program chooses the names of its functions, and these go into results and messages.
  for (Hook& hook : hooks) {
    hook.name = escaped(hook.name);
    hook.func = escaped(hook.func);
  }
  return hooks;
}

std::optional<Hook> fast_path(const Hook& hook, const ProbeEnvironment& environment) {
  if (hook.provider == nullptr || hook.provider->fast_path == nullptr || hook.is_fast_path) {
    return std::nullopt;
  }
  return hook.provider->fast_path(hook, environment);
}

std::optional<Arguments> named_arguments(const Hook& hook, const ProbeEnvironment& environment) {
  if (hook.provider == nullptr || hook.provider->named_arguments == nullptr) return std::nullopt;
  return hook.provider->named_arguments(hook, environment);
}

Node numbered_argument(const Hook& hook, uint32_t index, const ProbeEnvironment& environment) {
  if (hook.provider == nullptr || hook.provider->numbered_argument == nullptr) {
    const bool is_return = hook.kind().is_return;
    lacks(hook, fmt::format("`arg{}`", index),
          is_return ? "save it in a map, by tid, in a probe on the function's entry"
          : named_arguments(hook, environment)
              ? fmt::format("use `args.NAME`; `corescope -lv '{}'` lists the names", hook.name)
              : "");
  }
  return hook.provider->numbered_argument(hook, index, environment);
}

Node return_value(const Hook& hook, const ProbeEnvironment& environment) {
  if (hook.provider == nullptr || hook.provider->return_value == nullptr) {
    const auto* event = hook.as<hook::TraceEvent>();
    const auto* raw = hook.as<hook::RawTracepoint>();
    const bool is_exit = (event != nullptr && event->name.starts_with("sys_exit")) ||
                         (raw != nullptr && raw->name == "sys_exit");
    lacks(hook, "`retval`",
          is_exit ? "a system call's result is `args.ret`"
                  : "kretprobe, fexit and uretprobe have one");
  }
  return hook.provider->return_value(hook, environment);
}

Node context_value(const Hook& hook, const ProbeEnvironment& environment) {
  if (hook.provider == nullptr || hook.provider->context_value == nullptr) {
    lacks(hook, "`ctx`", "iterators, kprobes, uprobes and sampling probes have one");
  }
  return hook.provider->context_value(hook, environment);
}

bool has_uniform_arguments(const Hook& hook) {
  return hook.provider != nullptr && hook.provider->has_uniform_arguments;
}

std::vector<ProviderHelp> provider_help() {
  std::vector<ProviderHelp> help;
  for (const Provider* provider : providers) help.push_back(provider->help);
  return help;
}

}  // namespace corescope
