// In a container, `args.next_pid == cpid` compares the host's number for a task with the
// container's. Both sides are plain integers, so they are known only by their names.
#include <fmt/core.h>

#include "frontend/advice/comparisons.h"

namespace corescope {
namespace {

const ast::Expr& without_casts(const ast::Expr& expr) {
  const auto* cast = std::get_if<ast::Cast>(&expr.node);
  return cast != nullptr ? without_casts(*cast->operand) : expr;
}

std::optional<Advice> advise_on_pair(const ast::Expr& of_host, const ast::Expr& of_container) {
  const auto* member = std::get_if<ast::Member>(&without_casts(of_host).node);
  const auto* word = std::get_if<ast::Name>(&without_casts(of_container).node);
  if (member == nullptr || word == nullptr) return std::nullopt;
  const std::string &field = member->field, &name = word->name;
  if (field != "pid" && field != "tgid" && !field.ends_with("_pid")) return std::nullopt;
  if (name != "pid" && name != "tid" && name != "cpid" && name != "target") return std::nullopt;
  // A variable or a map may hold a record of the script's own.
  const ast::Expr* root = member->object.get();
  while (const auto* outer = std::get_if<ast::Member>(&root->node)) root = outer->object.get();
  if (!std::holds_alternative<ast::Name>(root->node)) return std::nullopt;
  return Advice{fmt::format("the field `{}` has the host's number for a task, but `{}` has that of "
                            "this PID namespace",
                            field, name),
                "use is_target() or task_pid(), or compare with pid(init) or tid(init)"};
}

}  // namespace

std::optional<Advice> advise_on_process_ids(const ast::Binary& comparison, const Hook* hook) {
  // Programs, and their system calls, use the numbers of their own namespace.
  if (hook == nullptr || !hook->kind().runs_in_kernel() || hook->is<hook::UserCode>()) {
    return std::nullopt;
  }
  const auto* event = hook->as<hook::TraceEvent>();
  if (event != nullptr && event->category == "syscalls") return std::nullopt;
  const std::optional<Advice> advice = advise_on_pair(*comparison.left, *comparison.right);
  return advice ? advice : advise_on_pair(*comparison.right, *comparison.left);
}

}  // namespace corescope
