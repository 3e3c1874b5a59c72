#include "frontend/check/handlers.h"

#include <fmt/core.h>

#include <tuple>

#include "frontend/check/assignments.h"
#include "frontend/check/calls.h"
#include "frontend/check/control.h"
#include "frontend/check/events.h"
#include "frontend/check/variables.h"
#include "frontend/probes/provider.h"
#include "frontend/probes/tracepoint.h"

namespace corescope {
namespace {

// With up to this many hooks, a block that uses `probe` gets a handler for each, in which `probe`
// is a constant. With more they share one handler, which looks the name up.
constexpr size_t few_hooks = 8;

// Checks the code of one handler, in a frame of its own.
Node check_in_frame(Checker& checker, uint32_t instance, Span span, Firing& firing,
                    const std::function<Node()>& work) {
  ScopeFrame frame = {.instance = instance};
  firing.end_label = checker.scopes.new_label();
  const auto in_frame = checker.scopes.enter(frame);
  const auto in_firing = checker.probe.enter(&firing);
  const Inference::Conditions conditions(checker.inference);
  const Inference::Mark start = checker.inference.mark();
  if (is_users(span)) checker.reporter.span = span;
  Node body = build::node(op::Scope{firing.end_label}, Type::nothing(),
                          checker.reporter.attempt(work).value_or(build::nothing()));
  fill_span(body, checker.reporter.span);
  checker.inference.forget(start);
  return body;
}

Node leave_unless(Checker& checker, Node test) {
  return build::branch(Type::nothing(), std::move(test), build::nothing(), checker.probe.leave());
}

// What must run before the script's own code, because of how the kernel fires this kind of hook.
std::vector<Node> prologue(Checker& checker, const ast::Probe& probe, Firing& firing,
                           uint32_t block, bool is_limited) {
  std::vector<Node> statements =
      nodes(declare_hoisted_variables(checker, {probe.predicate, probe.body}));
  if (firing.event != nullptr) return statements;  // the block that fires it has done the rest
  // An iterator is called once more at the end, with no object.
  if (firing.hook->is<hook::Iterator>()) {
    firing.is_specific = true;
    Node object = build::context(Type::uint64(), hook::Iterator::object_offset);
    statements.push_back(leave_unless(checker, build::convert(std::move(object), Type::boolean())));
  }
  if (is_limited) {
    statements.push_back(leave_unless(checker, call_library(checker, "__fires_for_target", {})));
  }
  if (const Provider* provider = firing.hook->provider;
      provider != nullptr && !provider->guard.empty()) {
    Node runs = call_library(checker, std::string(provider->guard), nodes(build::integer(block)));
    statements.push_back(leave_unless(checker, std::move(runs)));
  }
  return statements;
}

class BlockChecker {
 public:
  BlockChecker(Checker& checker, Hooks& hooks, const LimitedFiles& limited)
      : checker_(checker), hooks_(hooks), limited_(limited) {}

  CheckedBlocks run() {
    std::vector<uint32_t> setup;
    for (const Ast* file : checker_.environment.definitions.files()) add_file(*file, setup);
    for (const Ast& file : standard_library()) {
      for (const ast::Probe& probe : file.probes) {
        if (events().serves_events(probe) && !events().is_left_out(probe)) add_probe(probe, file);
      }
    }
    // A file of stdlib/ brings its globals and probes along when one of its maps is used, and those
    // may use the maps of yet another file.
    const std::set<const Ast*>& used = checker_.maps.library_files_used();
    for (std::set<const Ast*> done; done.size() < used.size();) {
      for (const Ast* file : std::set(used)) {
        std::vector<uint32_t> earlier;
        if (done.insert(file).second) add_file(*file, earlier);
        setup.insert(setup.begin(), earlier.begin(), earlier.end());
      }
    }
    checker_.maps.finish();

    CheckedBlocks result;
    for (const auto& [file, uses_target] : uses_target_) {
      if (!uses_target) result.to_limit.insert(file);
    }
    if (!setup.empty()) {
      result.triggers.push_back({hooks_.size(), std::move(setup)});
      checker_.program.hooks.push_back({.site = hook::Setup{}, .name = "global"});
    }
    for (const bool is_library : {true, false}) {
      for (auto& [hook, handlers] : is_library ? library_handlers_ : own_handlers_) {
        result.triggers.push_back({hook, std::move(handlers), is_library});
      }
    }
    return result;
  }

 private:
  const EventWiring& events() const { return *checker_.environment.events; }

  uint32_t add_handler(Node body, Span span) {
    checker_.program.handlers.push_back({std::move(body), span});
    return checker_.program.handlers.size() - 1;
  }

  void add_file(const Ast& file, std::vector<uint32_t>& setup) {
    for (const ast::MapDeclaration& map : file.maps) {
      if (!map.is_global || !map.value) continue;
      Firing no_hook;
      const uint32_t instance = checker_.scopes.facts.instance(0, &map);
      Node body = check_in_frame(checker_, instance, map.span, no_hook, [&] {
        return assign_to_map(checker_, {map.name, {}}, *map.value, false);
      });
      setup.push_back(add_handler(std::move(body), map.span));
    }
    for (const ast::Probe& probe : file.probes) {
      if (!file.source->is_library || !events().serves_events(probe)) add_probe(probe, file);
    }
  }

  // A block of stdlib/ that serves events counts as the script's own, but -p never limits it.
  void add_probe(const ast::Probe& probe, const Ast& file) {
    const std::vector<uint32_t>& indexes = hooks_.of(probe);
    for (uint32_t i = checker_.program.hooks.size(); i < hooks_.size(); ++i) {
      checker_.program.hooks.push_back(hooks_.at(i));
    }
    const bool serves_events = events().serves_events(probe);
    const bool is_library = file.source->is_library && !serves_events;
    const Ast* owner = serves_events ? &file : &checker_.environment.definitions.script();
    if (!is_library) checker_.program.probe_count += indexes.size();
    if (indexes.empty()) {
      checker_.check_dropped([&] {
        Firing firing = {.hook = &hooks_.stand_in(probe)};
        check_handler(checker_, probe, firing, false);
      });
    }
    std::map<std::tuple<const Provider*, const HookKind*, std::string>, uint32_t> shared;
    for (const uint32_t index : indexes) {
      const Hook& hook = hooks_.at(index);
      const bool is_own_kernel_probe = !file.source->is_library && hook.kind().runs_in_kernel();
      const bool is_limited = is_own_kernel_probe && limited_.contains(owner);
      if (is_limited && hook.fires_for_others) warn_of_limit(hook);
      std::vector<uint32_t>& handlers = (is_library ? library_handlers_ : own_handlers_)[index];
      const std::tuple group = {hook.provider, &hook.kind(), argument_group(hook)};
      if (const auto found = shared.find(group); found != shared.end()) {
        handlers.push_back(found->second);
        continue;
      }
      Firing firing = {
          .hook = &hook,
          .is_one_of_many = indexes.size() > few_hooks && hook.kind().runs_in_kernel()};
      Node body = check_handler(checker_, probe, firing, is_limited);
      handlers.push_back(add_handler(std::move(body), events().place_of(probe)));
      if (!firing.is_specific) shared[group] = handlers.back();
      if (is_own_kernel_probe) uses_target_[owner] |= firing.uses_target;
    }
  }

  void warn_of_limit(const Hook& hook) {
    checker_.diagnostics.warning(
        {},
        fmt::format("{} often fires in another task than the one it is about, and -p keeps only "
                    "the firings in the target; to see the rest, filter by its fields in place "
                    "of -p, or use is_target() in a script",
                    hook.name));
  }

  Checker& checker_;
  Hooks& hooks_;
  const LimitedFiles& limited_;
  std::map<const Ast*, bool> uses_target_;  // for each file that the limit could apply to
  std::map<uint32_t, std::vector<uint32_t>> own_handlers_, library_handlers_;  // by hook
};

}  // namespace

Node check_handler(Checker& checker, const ast::Probe& probe, Firing& firing, bool is_limited) {
  ScopeFacts& facts = checker.scopes.facts;
  const uint32_t block =
      facts.instance(firing.event != nullptr ? firing.event->values.instance : 0, &probe);
  const uint32_t instance = facts.instance(block, firing.hook);
  const Span place = checker.environment.events->place_of(probe);
  Interposer& interposer = checker.environment.interposer();
  return check_in_frame(checker, instance, place, firing, [&] {
    std::vector<Node> statements = prologue(checker, probe, firing, block, is_limited);
    if (probe.predicate) {
      const Inference::Mark since = checker.inference.mark();
      const auto test = [&] { return check_guard(checker, *probe.predicate); };
      statements.push_back(leave_unless(checker, interposer.predicate(checker, probe, test)));
      checker.inference.take_as_condition(since);
    }
    const auto body = [&] { return checker.statement(*probe.body); };
    if (always_leaves(statements.back())) {
      checker.check_dropped(body);
    } else {
      statements.push_back(interposer.body(checker, probe, body));
    }
    return build::sequence(std::move(statements));
  });
}

CheckedBlocks check_blocks(Checker& checker, Hooks& hooks, const LimitedFiles& limited) {
  return BlockChecker(checker, hooks, limited).run();
}

}  // namespace corescope
