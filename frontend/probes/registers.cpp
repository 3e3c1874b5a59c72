#include "frontend/probes/registers.h"

#include <fmt/core.h>

#include "frontend/program/build.h"

namespace corescope {
namespace {

Node read_register(std::string_view name) {
  return build::context(Type::untyped(), register_offset(name).value());
}

}  // namespace

Node call_argument(uint32_t index) {
  const Processor::Names call_arguments = native_processor.call_arguments;
  if (index < call_arguments.size()) return read_register(call_arguments[index]);
  const int64_t word = index - static_cast<int64_t>(call_arguments.size());
  return build::load(Type::untyped(), read_register("sp"),
                     native_processor.first_stack_argument + 8 * word);
}

Node call_result() { return read_register(native_processor.call_result); }

Node register_argument(const Hook& /*hook*/, uint32_t index, const ProbeEnvironment& /*unused*/) {
  return call_argument(index);
}

Node register_context(const Hook& /*hook*/, const ProbeEnvironment& environment) {
  return typed_context("struct pt_regs", environment);
}

Node register_value(const Hook& hook, const std::string& name) {
  if (hook.kind().context != HookContext::registers) {
    throw Error(fmt::format("`{}` has no registers", hook.name),
                "kprobes, uprobes, watchpoints and sampling probes have them");
  }
  if (const std::optional<uint32_t> offset = register_offset(name)) {
    const auto special = hook.provider != nullptr ? hook.provider->special_register : nullptr;
    return (special != nullptr ? special(hook, *offset) : std::nullopt)
        .value_or(read_register(name));
  }
  std::string help = "the registers are";
  for (const std::string_view known : native_processor.registers) help += fmt::format(" {}", known);
  throw Error(fmt::format("this architecture has no register `{}`", name), help);
}

}  // namespace corescope
