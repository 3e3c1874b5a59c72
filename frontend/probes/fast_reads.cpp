#include "frontend/probes/fast_reads.h"

#include "frontend/probes/prototypes.h"
#include "frontend/probes/tracepoint.h"
#include "frontend/program/build.h"
#include "system/arch/processor.h"

namespace corescope {
namespace {

Node saved_register(uint32_t offset, const Type& type) {
  Node registers = build::context(Type::pointer(Type::record("struct pt_regs", 0, nullptr, 0)), 0);
  return build::node(op::Load{offset, true}, type, std::move(registers));
}

Node saved_call_number() {
  return saved_register(system_call_number_offset(), Type::integer(4, true));
}

// The record of a system call has its number, and then a word for each argument or for the result.
// The context of each fast path starts with a pointer to the saved registers. On exit the result
// follows it, and on the raw sys_enter the number.
std::optional<Node> system_call_read(const Hook& plain, const Hook& fast, uint32_t offset,
                                     const Type& type, Kernel& kernel) {
  const std::string event = plain.as<hook::TraceEvent>()->full_name();
  const uint32_t first_value =
      first_value_offset(parse_tracepoint_format(kernel.tracepoint_format(event).value_or("")));
  if (offset < first_value) {
    return fast.is<hook::SystemCallEnter>() ? build::context(type, 8)
                                            : build::convert(saved_call_number(), type);
  }
  if (offset % 8 != 0) return std::nullopt;
  if (!traced_call(plain).value().is_entry) return build::context(type, 8);
  const uint32_t saved_at = system_call_argument_offset((offset - first_value) / 8);
  return build::convert(saved_register(saved_at, Type::uint64()), type);
}

// Of the registers that a kretprobe has, the trampoline that stands in for it keeps the result.
std::optional<Node> trampoline_read(const Hook& fast, uint32_t offset, const Type& type,
                                    Kernel& kernel) {
  Parameter result = find_prototype(kernel_name(fast), kernel).value().result;
  if (offset != register_offset(native_processor.call_result) || !result.type.is_scalar()) {
    return std::nullopt;
  }
  if (!result.type.is(Kind::pointer)) result.type = Type::uint64();
  return build::convert(parameter_value(result), type);
}

}  // namespace

std::optional<Node> fast_read(const Hook& plain, const Hook& fast, const Node& read,
                              const ProbeEnvironment& environment) {
  const uint32_t offset = read.as<op::Context>()->offset;
  if (!read.type.is_scalar()) return std::nullopt;
  if (traced_call(plain))
    return system_call_read(plain, fast, offset, read.type, environment.kernel);
  if (fast.is<hook::Fexit>()) return trampoline_read(fast, offset, read.type, environment.kernel);
  return std::nullopt;
}

// Programs of the x32 ABI reach the function of a system call under another number.
std::optional<Node> fast_condition(const Hook& plain, const Hook& fast) {
  if (!traced_call(plain) || !fast.is<hook::InKernel>()) return std::nullopt;
  const uint64_t number = system_call_number(*plain.as<hook::TraceEvent>()).value();
  return build::binary(BinaryOp::equal, build::convert(saved_call_number(), Type::int64()),
                       build::constant(Type::int64(), number));
}

}  // namespace corescope
