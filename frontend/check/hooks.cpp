#include "frontend/check/hooks.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "frontend/check/options.h"
#include "frontend/probes/function_names.h"
#include "frontend/probes/provider.h"
#include "frontend/types/layout.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

// The name of a probe with `$1` and `${name}` replaced by their values.
std::string interpolated(const ast::ProbeName& name, Checker& checker) {
  std::string text;
  std::string_view rest = name.text;
  for (size_t dollar = 0; (dollar = rest.find('$')) != std::string_view::npos;) {
    text += rest.substr(0, dollar);
    rest.remove_prefix(dollar + 1);
    const size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    const size_t close = rest.find('}');
    const uint64_t index = leading_number<uint64_t>(rest).value_or(UINT64_MAX);
    const std::vector<std::string>& given = checker.environment.invocation.arguments;
    const size_t position = name.text.size() - rest.size() - 1;
    if (digits > 0 && !is_dollar_of_name(name.text, position, index - 1 < given.size())) {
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
  const Inference::Mark start = checker.inference.mark();
  const std::optional<Node> test = checker.try_quietly(predicate);
  // No type has been inferred yet, so a predicate that asks about a map's cannot be decided here.
  return test && test->constant() != nullptr && *test->constant() == zero_value(test->type) &&
         !checker.inference.rests_on_unknown(start);
}

}  // namespace

std::vector<ast::ProbeName> live_names(const ast::Probe& probe,
                                       const CheckEnvironment& environment) {
  Learned learned(environment.settings);
  Checker checker(environment, learned);
  if (probe.predicate && is_constantly_false(*probe.predicate, checker)) return {};
  std::vector<ast::ProbeName> names = probe.names;
  for (ast::ProbeName& name : names) {
    checker.reporter.attempt([&] {  // Hooks::of reports a mistake
      name.text = interpolated(name, checker);
      return build::nothing();
    });
  }
  return names;
}

// `place` is where messages point. It is empty for a probe that the user has not asked for.
void Hooks::add(const ast::Probe& probe, const ast::ProbeName& name, Span place, Checker& checker,
                std::vector<uint32_t>& indexes) {
  const ast::ProbeName full = {place, interpolated(name, checker), name.optional, name.sufficient};
  const MissingProbes missing =
      is_users(place) ? environment_.settings.missing_probes : MissingProbes::error;
  ProbeEnvironment probes = environment_.probes();
  probes.ignores_missing = name.optional || name.sufficient || missing == MissingProbes::ignore;
  const auto resolve = [&] {
    const bool is_event = environment_.events->catalog().is_about_events(full.text);
    return is_event ? std::vector<Hook>() : resolve_probe(full.text, probes);
  };
  try {
    for (Hook& hook : environment_.interposer().hooks(checker, probe, full, resolve)) {
      const std::string identity = hook.name + " " + hook.describe();
      const auto [entry, is_new] = by_identity_.try_emplace(identity, hooks_.size());
      indexes.push_back(entry->second);
      if (is_new) hooks_.push_back(std::move(hook));
    }
  } catch (const MissingProbe& error) {
    if (probes.ignores_missing) return;
    if (missing != MissingProbes::warn) throw;
    diagnostics_.warning(place, error.what(), error.help);
  }
  if (hooks_.size() > environment_.settings.max_probes) {
    throw Error(fmt::format("this passes the limit of {} probes", environment_.settings.max_probes),
                "narrow the wildcard, or raise max_probes in `config`");
  }
}

const std::vector<uint32_t>& Hooks::of(const ast::Probe& probe) {
  const auto [entry, is_new] = by_probe_.try_emplace(&probe);
  std::vector<uint32_t>& indexes = entry->second;
  if (!is_new || environment_.events->is_left_out(probe)) return indexes;

  // The constants in the predicate and in the names are worked out by a checker of their own, so
  // that the rounds infer nothing from this.
  Learned learned(environment_.settings);
  Checker checker(environment_, learned);
  if (probe.predicate && is_constantly_false(*probe.predicate, checker)) return indexes;
  std::vector<Error> missing;
  for (const ast::ProbeName& name : probe.names) {
    const size_t before = indexes.size();
    const Span place = is_users(name.span) ? name.span : environment_.events->place_of(probe);
    const Span span = is_users(place) ? place : Span{};
    if (const IgnoredKind* ignored = ignored_kind(name.text)) {
      if (ignored->warning != nullptr) diagnostics_.warning(span, ignored->warning, ignored->help);
      continue;
    }
    try {
      add(probe, name, span, checker, indexes);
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
    if (indexes.empty() || environment_.settings.missing_probes == MissingProbes::error) {
      diagnostics_.error(error);
    } else {
      diagnostics_.warning(error.span, error.what(), error.help);
    }
  }
  pass_on(checker.diagnostics, diagnostics_);
  std::unordered_set<uint32_t> seen;
  std::erase_if(indexes, [&](uint32_t index) { return !seen.insert(index).second; });
  return indexes;
}

const Hook& Hooks::stand_in(const ast::Probe& probe) {
  const auto [entry, is_new] = stand_ins_.try_emplace(&probe);
  if (!is_new) return entry->second;
  Learned learned(environment_.settings);
  Checker checker(environment_, learned);
  try {
    const std::string name = interpolated(probe.names.front(), checker);
    entry->second = resolve_probe(name, environment_.probes()).front();
  } catch (const Error&) {
    entry->second = {.site = hook::Kprobe{}, .provider = parse_pattern("kprobe").provider};
  }
  return entry->second;
}

}  // namespace corescope
