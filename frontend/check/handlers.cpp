// A probe's block, checked for one hook, and what the block may ask about that hook.
#include <fmt/core.h>

#include "frontend/check/checker.h"
#include "frontend/program/abi.h"

namespace corescope {

std::optional<Node> Checker::handler(const ast::Probe& probe, Firing& firing) {
  Frame frame = {.instance = inference_.instance(inference_.instance(0, &probe), firing.hook)};
  const Scoped in_frame(frame_, &frame);
  const Scoped in_firing(firing_, &firing);
  if (!probe.names.front().span.source->is_library) span_ = probe.names.front().span;
  site_ = probe.body.get();
  probe_label_ = ++labels_;
  return attempt([&] {
    std::vector<Node> statements = nodes(hoisted_variables());
    const auto require = [&](Node test) {
      statements.push_back(
          build::branch(Type::nothing(), std::move(test), build::nothing(), leave_probe()));
      return !always_leaves(statements.back());
    };
    // An iterator is called once more at the end, with no object.
    if (firing.hook->is<hook::Iterator>()) {
      firing.is_specific = true;
      require(build::convert(build::context(Type::uint64(), hook::Iterator::object_offset),
                             Type::boolean()));
    }
    if (around.invocation.target.limits_probes && !inference_.matches_target &&
        !firing.is_library && firing.hook->kind().runs_in_kernel()) {
      const Scoped filtering(is_filtering_, true);
      require(call_library("__fires_for_target", {}));
      firing.is_limited = true;
    }
    if (firing.hook->is<hook::Uretprobe>()) {
      Node count = build::node(op::Call{Builtin::lose}, Type::nothing(),
                               build::integer(static_cast<uint64_t>(Loss::return_depth)));
      statements.push_back(build::branch(Type::nothing(), call_library("__is_deepest_return", {}),
                                         std::move(count), build::nothing()));
    }
    if (!probe.predicate || require(guard(*probe.predicate)) || inference_.sees_dropped_code())
      statements.push_back(statement(*probe.body));
    Node body = build::node(op::Scope{probe_label_}, Type::nothing(),
                            build::sequence(std::move(statements)));
    fill_span(body, span_);
    return body;
  });
}

std::optional<Node> Checker::initial_value(const ast::MapDeclaration& declaration) {
  Frame frame = {.instance = inference_.instance(0, &declaration)};
  const Scoped in_frame(frame_, &frame);
  if (!declaration.span.source->is_library) span_ = declaration.span;
  probe_label_ = ++labels_;
  return attempt([&] {
    Node body = build::node(op::Scope{probe_label_}, Type::nothing(),
                            assign_map({declaration.name, {}}, *declaration.value, false));
    fill_span(body, span_);
    return body;
  });
}

bool Checker::in_kernel() const {
  return firing_ != nullptr && firing_->hook->kind().runs_in_kernel() &&
         !around.invocation.replaying;
}

const Hook& Checker::any_hook(const char* what) const {
  if (firing_ == nullptr) throw Error(fmt::format("{} needs a probe around it", what));
  return *firing_->hook;
}

const Hook& Checker::hook(const char* what) {
  const Hook& hook = any_hook(what);
  firing_->is_specific = true;
  return hook;
}

const Hook& Checker::plain_hook(const char* what) {
  const Hook& hook = any_hook(what);
  if (hook.is_fast_path) {
    // Or the hooks that would share this handler would learn the same, a round each.
    firing_->is_specific = true;
    inference_.learn(inference_.needs_plain_hook[firing_->index]);
    throw Unresolved{};
  }
  return hook;
}

std::vector<Argument> Checker::hook_arguments() {
  std::optional<std::vector<Argument>> arguments = named_arguments(hook("`args`"), around.probes());
  if (arguments) return std::move(*arguments);
  const Hook& plain = plain_hook("`args`");
  throw Error(
      fmt::format("{} has no `args`", plain.name),
      plain.kind().runs_in_kernel() ? "without type information, use arg0, arg1 and so on" : "");
}

Node Checker::hook_text(std::string Hook::* part) {
  if (firing_ == nullptr || !firing_->is_one_of_many) return build::string(hook("this").*part);
  auto& table = hook_tables_.at(part == &Hook::name ? 0 : 1);
  if (!table) {
    table = std::make_shared<std::vector<std::string>>();
    for (const Hook& hook : program.hooks) table->push_back(hook.*part);
  }
  return build::lookup(table, build::node(op::HookIndex{}, Type::uint64()));
}

void Checker::note_target_use() {
  if (firing_ != nullptr && firing_->hook->kind().runs_in_kernel() && !firing_->is_library &&
      !is_filtering_ && around.invocation.target.limits_probes) {
    inference_.learn(inference_.matches_target);
  }
}

}  // namespace corescope
