#include "frontend/check/events.h"

#include <fmt/core.h>

#include "frontend/check/handlers.h"
#include "frontend/check/variables.h"

namespace corescope {

Node check_fire(Checker& checker, const ast::Call& fire, const ast::Expr& site) {
  Firing& outer = checker.probe.firing("`fire`");
  const EventWiring& events = *checker.environment.events;
  FiredEvent fired = {.event = events.catalog().fired_by(fire, site.span),
                      .arguments = fire.arguments,
                      .caller = checker.scopes.frame(),
                      .firing = outer,
                      .is_dropped = checker.inference.in_dropped_code,
                      .values = {.instance = checker.scopes.instance(&site)},
                      .sets = std::vector(fire.arguments.size(), build::nothing())};
  const Scoped span(checker.reporter.span, checker.reporter.span);
  const Scoped in_library(checker.reporter.in_library, false);
  std::vector<Node> blocks;
  for (const ast::Probe* block : events.blocks_of(fired.event)) {
    Firing inner = {.hook = outer.hook, .event = &fired, .is_one_of_many = outer.is_one_of_many};
    blocks.push_back(check_handler(checker, *block, inner));
    outer.is_specific |= inner.is_specific;
    outer.uses_target |= inner.uses_target;
  }
  fired.sets.push_back(build::sequence(std::move(blocks)));
  return build::sequence(std::move(fired.sets));
}

Node event_argument(Checker& checker, FiredEvent& fired, size_t position) {
  if (position >= fired.arguments.size()) {
    throw Error(fmt::format("`{}` has no `arg{}`", fired.event.name, position),
                "it is " + signature_of(fired.event));
  }
  const ast::Function::Parameter& parameter = fired.event.parameters[position];
  const std::string variable = "$" + parameter.name;
  const auto in_values = checker.scopes.enter(fired.values);
  if (checker.scopes.find(variable) == nullptr) {
    const auto in_firing = checker.probe.enter(&fired.firing);
    Computed value = [&] {
      const auto in_caller = checker.scopes.enter(fired.caller);
      return compute(checker, *fired.arguments[position]);
    }();
    // A read in a dropped branch must not make the live code compute the argument.
    if (checker.inference.in_dropped_code && !fired.is_dropped) return std::move(value.node);
    Declaration declaration = {.name = variable, .site = &parameter, .is_parameter = true};
    if (parameter.type) declaration.type = checker.names.type_of(*parameter.type);
    const Inference::Mark since = value.since;
    try {
      fired.sets[position] = declare_variable(checker, declaration, std::move(value));
    } catch (const Error& error) {  // the mistake is in the `fire`, not in the block that reads
      throw Error(fired.arguments[position]->span, error.what(),
                  "it is " + signature_of(fired.event));
    }
    checker.inference.forget(since);
  }
  return read_variable(checker, variable);
}

std::optional<Node> event_argument(Checker& checker, FiredEvent& fired, const ast::Member& member) {
  std::vector<std::string> names;
  for (const auto& [name, type] : fired.event.parameters) {
    if (name == member.field) return event_argument(checker, fired, names.size());
    names.push_back(name);
  }
  if (member.field.starts_with("common_")) return std::nullopt;
  const std::string near = suggest(member.field, names);
  throw Error(member.field_span,
              fmt::format("{} has no argument `{}`", fired.event.name, member.field),
              near.empty() ? "it is " + signature_of(fired.event) : near);
}

}  // namespace corescope
