#include "frontend/check/current_probe.h"

#include <fmt/core.h>

#include "frontend/program/build.h"

namespace corescope {

bool CurrentProbe::in_kernel() const {
  return hook_if_any() != nullptr && firing_->hook->kind().runs_in_kernel() &&
         environment_.kernel.runs_programs();
}

Firing& CurrentProbe::firing(const char* what) const {
  if (hook_if_any() == nullptr) throw Error(fmt::format("{} needs a probe around it", what));
  return *firing_;
}

const Hook& CurrentProbe::hook(const char* what) const { return *firing(what).hook; }

const Hook& CurrentProbe::tie_to_hook(const char* what) {
  const Hook& current = hook(what);
  firing_->is_specific = true;
  return current;
}

std::vector<Argument> CurrentProbe::arguments() const {
  std::vector<Argument> readable = declared_arguments();
  std::erase_if(readable, [](const Argument& argument) { return !argument.problem.empty(); });
  return readable;
}

std::vector<Argument> CurrentProbe::declared_arguments() const {
  const Hook& current = hook("`args`");
  std::optional<std::vector<Argument>> arguments = named_arguments(current, environment_.probes());
  if (arguments) return std::move(*arguments);
  firing_->is_specific = true;  // another hook of this kind may have them
  throw Error(
      fmt::format("{} has no `args`", current.name),
      current.kind().runs_in_kernel() ? "without type information, use arg0, arg1 and so on" : "");
}

Node CurrentProbe::text_of(std::string Hook::* part) {
  if (firing_ == nullptr || !firing_->is_one_of_many)
    return build::string(tie_to_hook("this").*part);
  auto& table = part == &Hook::name ? names_ : functions_;
  if (!table) {
    table = std::make_shared<std::vector<std::string>>();
    for (const Hook& one : program_.hooks) table->push_back(one.*part);
  }
  return build::lookup(table, build::node(op::HookIndex{}, Type::uint64()));
}

Node CurrentProbe::leave() const {
  return build::node(op::Leave{firing_ != nullptr ? firing_->end_label : 0}, Type::nothing());
}

void CurrentProbe::note_target_use() {
  if (firing_ != nullptr) firing_->uses_target = true;
}

}  // namespace corescope
