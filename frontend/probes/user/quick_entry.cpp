#include "frontend/probes/user/quick_entry.h"

#include <linux/bpf.h>

#include <algorithm>
#include <set>

#include "system/binaries/probe_sites.h"

namespace corescope {
namespace {

constexpr int general_registers = 16;

bool reads_cookie(const Node& node) {
  return node.calls(Builtin::pointer_helper) && node.operands[0].constant() != nullptr &&
         node.operands[0].constant()->bits() == BPF_FUNC_get_attach_cookie;
}

// Adds the general registers that the code reads. Gives false if it could also see where it runs,
// as through the instruction pointer or a stack.
bool gather_registers(const Node& node, uint32_t& registers) {
  if (reads_cookie(node)) return true;
  if (node.as<op::ContextAddress>() != nullptr || node.calls(Builtin::user_frames) ||
      node.calls(Builtin::native_user_frames) || node.calls(Builtin::kernel_frames)) {
    return false;
  }
  if (const auto* read = node.as<op::Context>()) {
    for (int number = 0; number < general_registers && node.type.is_scalar(); ++number) {
      if (native_instructions.saved_at(number) != read->offset / 8 * 8) continue;
      registers |= 1U << number;
      return true;
    }
    return false;
  }
  return std::ranges::all_of(
      node.operands, [&](const Node& operand) { return gather_registers(operand, registers); });
}

}  // namespace

void move_to_quick_instructions(Program& program,
                                const std::multimap<uint32_t, uint32_t>& handlers) {
  std::multiset<std::pair<std::string_view, uint64_t>> places;
  for (const Hook& hook : program.hooks) {
    const auto* site = hook.as<hook::UserCode>();
    if (site != nullptr && !hook.kind().is_return) places.emplace(site->path, site->offset);
  }
  for (uint32_t index = 0; index < program.hooks.size(); ++index) {
    auto* probe = std::get_if<hook::Uprobe>(&program.hooks[index].site);
    if (probe == nullptr || probe->function == 0) continue;
    uint32_t registers = 0;
    const auto [first, last] = handlers.equal_range(index);
    const bool can_move = std::all_of(first, last, [&](const auto& handler) {
      return gather_registers(program.handlers[handler.second].body, registers);
    });
    const MachineCode& code = machine_code(probe->path);
    const std::optional<uint64_t> address = code.file().address_of(probe->offset);
    if (!can_move || !address) continue;
    const uint64_t offset = probe->offset + quickest_site(code, *address, registers) - *address;
    // It must not overtake another probe, or their blocks would run in another order.
    if (std::distance(places.lower_bound({probe->path, probe->offset}),
                      places.upper_bound({probe->path, offset})) == 1) {
      probe->offset = offset;
    }
  }
}

}  // namespace corescope
