#include "frontend/probes/fast_reads.h"

#include "frontend/probes/prototypes.h"
#include "frontend/probes/tracepoint.h"
#include "frontend/program/build.h"
#include "system/arch/processor.h"

namespace corescope {
namespace {

// The record of a system call has its number, and then a word for each argument or for the result.
// The raw tracepoints have (registers, number) on entry, and (registers, result) on exit.
std::optional<Node> system_call_read(const Hook& fast, uint32_t offset, const Type& type,
                                     Kernel& kernel) {
  const std::string event = fast.as<hook::SystemCall>()->full_name();
  const uint32_t first_value =
      first_value_offset(parse_tracepoint_format(kernel.tracepoint_format(event).value_or("")));
  const bool is_number = offset < first_value;
  if (!is_number && offset % 8 != 0) return std::nullopt;
  if (is_number == fast.is<hook::SystemCallEnter>()) return build::context(type, 8);
  const uint32_t saved_at = is_number ? system_call_number_offset()
                                      : system_call_argument_offset((offset - first_value) / 8);
  Node registers = build::context(Type::pointer(Type::record("struct pt_regs", 0, nullptr, 0)), 0);
  Node value =
      build::node(op::Load{saved_at, true}, is_number ? Type::integer(4, true) : Type::uint64(),
                  std::move(registers));
  return build::convert(std::move(value), type);
}

// Of the registers that a kretprobe has, the trampoline that stands in for it keeps the result.
std::optional<Node> trampoline_read(const Hook& fast, uint32_t offset, const Type& type,
                                    Kernel& kernel) {
  Parameter result = find_prototype(kernel_name(fast), kernel).value().result;
  if (offset != register_offset(native_processor.call_result) || !result.type.is_scalar()) {
    return std::nullopt;
  }
  if (!result.type.is(Kind::pointer)) result.type = Type::uint64();
  return build::convert(slot_value(result), type);
}

}  // namespace

std::optional<Node> fast_read(const Hook& fast, const Node& read,
                              const ProbeEnvironment& environment) {
  const uint32_t offset = read.as<op::Context>()->offset;
  if (!read.type.is_scalar()) return std::nullopt;
  if (fast.is<hook::SystemCall>()) {
    return system_call_read(fast, offset, read.type, environment.kernel);
  }
  if (fast.is<hook::Fexit>()) return trampoline_read(fast, offset, read.type, environment.kernel);
  return std::nullopt;
}

}  // namespace corescope
