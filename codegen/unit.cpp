// Constants are gathered in one data section, in which equal constants share their bytes. BPF has
// no memcpy or memset, so large copies and fills borrow the helpers that read memory.
#include "codegen/unit.h"

#include <algorithm>
#include <bit>

#include "frontend/program/hash_layout.h"

namespace corescope {
namespace {

// Up to this size, a move for each word is shorter and faster than a helper.
constexpr uint32_t inline_bytes = 128;

}  // namespace

Unit::Unit(const Program& program, const ObjectPart& part, bool frugal)
    : program(program), part(part), frugal(frugal) {}

Reg Unit::constant(const std::string& bytes) {
  auto [entry, is_new] = constant_offsets_.try_emplace(bytes, constants_.size());
  if (is_new) {
    constants_ += bytes;
    constants_.resize(whole_words(constants_.size() + 1));
  }
  return ir.symbol("constants") + entry->second;
}

Reg Unit::zeros(uint32_t size) { return constant(std::string(std::bit_ceil(size), '\0')); }

Reg Unit::function(const Signature& signature,
                   const std::function<Reg(const std::vector<Reg>&)>& body) {
  auto known = functions_.find(signature.name);
  if (known != functions_.end()) return known->second;
  Reg defined = ir.define_function(signature, body);
  functions_.emplace(signature.name, defined);
  return defined;
}

void Unit::lose(Reg site, Loss cause) {
  ir.atomic_add(shared(loss_offset(0, cause)) + site * ir.number(8 * size_t{loss_causes}), 1);
}

Reg Unit::elapsed() {
  return ir.helper(BPF_FUNC_ktime_get_boot_ns) - ir.load(shared(offsetof(Control, start_time)));
}

void Unit::copy(Reg to, Reg from, uint32_t size) {
  if (size > inline_bytes) {
    ir.helper(BPF_FUNC_probe_read_kernel, {to, size, from});
    return;
  }
  for (uint32_t offset = 0; offset < size; offset += 8) {
    ir.store(to + offset, ir.load(from + offset));
  }
}

void Unit::zero(Reg to, uint32_t size) {
  if (size > inline_bytes) {
    // This helper zeroes its destination when the read fails. The address is outside user space, so
    // the read fails at once, without the cost of a page fault.
    ir.helper(BPF_FUNC_probe_read_user, {to, size, ~uint64_t{0}});
    return;
  }
  for (uint32_t offset = 0; offset < size; offset += 8) ir.store(to + offset, 0);
}

void Unit::finish() {
  for (const KernelMap& map : kernel_maps(program)) {
    if (ir.is_used(map.name)) ir.define_map(map.name, map.definition);
  }
  ir.define_zeros("shared", shared_size(program));
  ir.define_data("license_name", "license", program.settings.license + '\0');
  // The constants cannot be read-only, because the verifier requires the memory that is passed to a
  // global function to be writable.
  if (!constants_.empty()) ir.define_data("constants", ".data", constants_);
}

bool any_node(const Node& node, const std::function<bool(const Node&)>& test) {
  return test(node) || std::ranges::any_of(node.operands, [&](const Node& operand) {
           return any_node(operand, test);
         });
}

}  // namespace corescope
