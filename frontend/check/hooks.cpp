#include "frontend/check/hooks.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "frontend/check/functions.h"
#include "frontend/probes/provider.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

// Replaces `$1` and `${name}`.
std::string interpolated(const ast::ProbeName& name, Checker& checker) {
  std::string text;
  std::string_view rest = name.text;
  for (size_t dollar = 0; (dollar = rest.find('$')) != std::string_view::npos;) {
    text += rest.substr(0, dollar);
    rest.remove_prefix(dollar + 1);
    const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    const size_t close = rest.find('}');
    if (digits > 0) {
      const uint64_t index = strtoull(std::string(rest.substr(0, digits)).c_str(), nullptr, 10);
      const std::vector<std::string>& given = checker.around.invocation.arguments;
      if (index - 1 >= given.size())
        throw Error(fmt::format("this probe needs the argument ${}", index),
                    "pass it after the script");
      text += given[index - 1];
      rest.remove_prefix(digits);
    } else if (rest.starts_with('{') && close != std::string_view::npos) {
      const ast::Expr constant = {name.span, ast::Name{std::string(rest.substr(1, close - 1))}};
      text += constant_as_text(checker.constant(constant, "a name inside a probe"));
      rest.remove_prefix(close + 1);
    } else {
      text += '$';
    }
  }
  return text + std::string(rest);
}

bool is_constantly_false(const ast::Expr& predicate, Checker& checker) {
  try {
    const std::optional<Node> test = checker.try_quietly(predicate);
    return test && test->constant() != nullptr && *test->constant() == zero_value(test->type);
  } catch (const Unresolved&) {
    return false;  // it reads a map
  }
}

}  // namespace

void Hooks::add(const ast::ProbeName& name, Checker& checker, bool is_library,
                std::vector<uint32_t>& indexes) {
  const MissingProbes missing = is_library ? MissingProbes::error : around_.settings.missing_probes;
  try {
    for (Hook& hook : resolve_probe(interpolated(name, checker), around_.probes())) {
      const std::string identity = hook.name + " " + hook.describe();
      const auto [entry, is_new] = by_identity_.try_emplace(identity, hooks_.size());
      indexes.push_back(entry->second);
      if (!is_new) continue;
      const bool may_be_fast = around_.settings.fast_paths && !around_.invocation.replaying;
      std::optional<Hook> fast = may_be_fast ? fast_path(hook, around_.probes()) : std::nullopt;
      hooks_.push_back({std::move(hook), std::move(fast)});
    }
  } catch (const MissingProbe& error) {
    if (name.optional || name.sufficient || (is_library && around_.invocation.replaying) ||
        (missing == MissingProbes::ignore && !around_.invocation.replaying))
      return;
    if (missing != MissingProbes::warn && !around_.invocation.replaying) throw;
    diagnostics_.warning(name.span, error.what(), error.help);
  }
  if (hooks_.size() > around_.settings.max_probes) {
    throw Error(fmt::format("this passes the limit of {} probes", around_.settings.max_probes),
                "narrow the wildcard, or raise max_probes in `config`");
  }
}

const std::vector<uint32_t>& Hooks::of(const ast::Probe& probe) {
  const auto [entry, is_new] = by_probe_.try_emplace(&probe);
  std::vector<uint32_t>& indexes = entry->second;
  if (!is_new) return indexes;

  // A checker of its own, so that nothing is inferred from this trial.
  Inference inference(around_.settings.max_strlen);
  Program program;
  Checker checker(around_, inference, program, diagnostics_);
  if (probe.predicate && is_constantly_false(*probe.predicate, checker)) return indexes;
  std::vector<Error> missing;
  for (const ast::ProbeName& name : probe.names) {
    const size_t before = indexes.size();
    const Span span = name.span.source->is_library ? Span{} : name.span;
    if (name.text.starts_with("test:") || name.text.starts_with("bench:")) {
      diagnostics_.warning(span, "`test` and `bench` probes never run",
                           "check or time the code in `begin`");
      continue;
    }
    try {
      add(name, checker, name.span.source->is_library, indexes);
    } catch (const UsageError&) {
      throw;
    } catch (const MissingProbe& error) {
      missing.emplace_back(span, error.what(), error.help);
    } catch (const Error& error) {
      diagnostics_.error(Error(span, error.what(), error.help));
    }
    if (name.sufficient && indexes.size() > before) break;
  }
  for (const Error& error : missing) {
    if (indexes.empty() || around_.settings.missing_probes == MissingProbes::error) {
      diagnostics_.error(error);
    } else {
      diagnostics_.warning(error.span, error.what(), error.help);
    }
  }
  std::unordered_set<uint32_t> seen;
  std::erase_if(indexes, [&](uint32_t index) { return !seen.insert(index).second; });
  return indexes;
}

Hook Hooks::stand_in(const ast::Probe& probe, Checker& checker) const {
  try {
    return resolve_probe(interpolated(probe.names.front(), checker), around_.probes()).front();
  } catch (const Error&) {
    return {.site = hook::Kprobe{}, .provider = parse_pattern("kprobe").provider};
  }
}

const Hook& Hooks::at(uint32_t index, Inference& inference) const {
  const Forms& forms = hooks_[index];
  return forms.fast && !inference.needs_plain_hook[index] ? *forms.fast : forms.plain;
}

}  // namespace corescope
