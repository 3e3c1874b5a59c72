#include "runtime/replay/limits.h"

#include "frontend/check/check.h"
#include "frontend/check/checker.h"
#include "frontend/probes/misspellings.h"

namespace corescope {
namespace {

constexpr const char* needs_live_kernel =
    "a recording cannot answer this, since it needs the live kernel";

}  // namespace

std::vector<Hook> ReplayLimits::hooks(Checker& checker, const ast::Probe& /*block*/,
                                      const ast::ProbeName& name, const Resolve& usual) {
  try {
    return usual();
  } catch (const MisspeltProbe&) {
    if (is_users(name.span)) throw;
    return {};
  } catch (const MissingProbe& error) {
    if (is_users(name.span) && !name.optional && !name.sufficient) {
      checker.diagnostics.warning(name.span, error.what(), error.help);
    }
    return {};
  }
}

// A name that stdlib/ does not find is one of the kernel's own enums.
Node ReplayLimits::expression(Checker& /*checker*/, const ast::Expr& expr, const Check& usual) {
  try {
    return usual();
  } catch (const UnknownName&) {
    if (!expr.span.source->is_library) throw;
    throw Error(needs_live_kernel);
  }
}

// For most of these, user space would give corescope's own ids, users and date.
bool ReplayLimits::can_answer(const Node& node) const {
  const auto* call = node.as<op::Call>();
  const Rendering rendering = node.type.rendering;
  return node.as<op::Load>() == nullptr && (call == nullptr || !needs_kernel(call->builtin)) &&
         !node.calls(Builtin::uid) && !node.calls(Builtin::gid) && !node.calls(Builtin::time) &&
         rendering != Rendering::timestamp && rendering != Rendering::user_symbol &&
         rendering != Rendering::user_module && rendering != Rendering::user_name &&
         rendering != Rendering::cgroup_path;
}

void ReplayLimits::finish(CheckedScript& script) {
  for (const Handler& handler : script.program.handlers) {
    for_each_node(handler.body, [&](const Node& node) {
      if (can_answer(node)) return;
      throw Error(node.span.source != nullptr ? node.span : handler.span, needs_live_kernel,
                  "use the event's own fields, or put this behind `!replaying`");
    });
  }
  // Only the kernel evicts keys. Here a full map drops the new key, and counts that as a loss.
  for (Map& map : script.program.maps) {
    if (map.declared) map.declared->evicts = false;
  }
}

}  // namespace corescope
