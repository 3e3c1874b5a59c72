#include "frontend/probes/registers.h"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/program/build.h"

namespace corescope {
namespace {

#if defined(__x86_64__)
constexpr std::string_view layout[] = {"r15", "r14",     "r13", "r12", "bp",    "bx", "r11",
                                       "r10", "r9",      "r8",  "ax",  "cx",    "dx", "si",
                                       "di",  "orig_ax", "ip",  "cs",  "flags", "sp", "ss"};
constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"rax", "ax"},       {"rbx", "bx"}, {"rcx", "cx"},          {"rdx", "dx"},
    {"rsi", "si"},       {"rdi", "di"}, {"rbp", "bp"},          {"rsp", "sp"},
    {"eflags", "flags"}, {"rip", "ip"}, {"orig_rax", "orig_ax"}};
constexpr std::string_view call_arguments[] = {"di", "si", "dx", "cx", "r8", "r9"};
constexpr std::string_view system_call_arguments[] = {"di", "si", "dx", "r10", "r8", "r9"};
constexpr std::string_view result = "ax", system_call_register = "orig_ax";
constexpr int64_t first_stack_argument = 8;  // past the return address
#elif defined(__aarch64__)
constexpr std::string_view layout[] = {
    "x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",     "x7",      "x8",
    "x9",  "x10", "x11", "x12", "x13", "x14", "x15",    "x16",     "x17",
    "x18", "x19", "x20", "x21", "x22", "x23", "x24",    "x25",     "x26",
    "x27", "x28", "x29", "x30", "sp",  "pc",  "pstate", "orig_x0", "syscallno"};
constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"ip", "pc"}, {"fp", "x29"}, {"lr", "x30"}};
constexpr std::string_view call_arguments[] = {"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"};
constexpr std::string_view system_call_arguments[] = {"orig_x0", "x1", "x2", "x3", "x4", "x5"};
constexpr std::string_view result = "x0", system_call_register = "syscallno";
constexpr int64_t first_stack_argument = 0;
#else
#error "corescope knows the registers of x86-64 and arm64"
#endif

Node read_register(std::string_view name) {
  return build::context(Type::untyped(), register_offset(name).value());
}

}  // namespace

std::optional<uint32_t> register_offset(std::string_view name) {
  for (const auto& [alias, meaning] : aliases) {
    if (name == alias) name = meaning;
  }
  for (uint32_t index = 0; index < std::size(layout); index++) {
    const std::string_view known = layout[index];
    // The kernel's own listings call arm64's x0 "r0".
    const bool respelled =
        known[0] == 'x' && name.starts_with('r') && name.substr(1) == known.substr(1);
    if (name == known || respelled) return 8 * index;
  }
  return std::nullopt;
}

std::vector<std::string> register_names() { return {std::begin(layout), std::end(layout)}; }

Node call_argument(uint32_t index) {
  if (index < std::size(call_arguments)) return read_register(call_arguments[index]);
  const int64_t slot = index - static_cast<int64_t>(std::size(call_arguments));
  return build::load(Type::untyped(), read_register("sp"), first_stack_argument + 8 * slot);
}

Node call_result() { return read_register(result); }

uint32_t system_call_argument_offset(uint32_t index) {
  return register_offset(system_call_arguments[index]).value();
}

uint32_t system_call_number_offset() { return register_offset(system_call_register).value(); }

Node register_argument(const Hook& /*hook*/, uint32_t index, const ProbeEnvironment& /*unused*/) {
  return call_argument(index);
}

Node register_result(const Hook& /*hook*/, const ProbeEnvironment& /*unused*/) {
  return call_result();
}

Node register_context(const Hook& /*hook*/, const ProbeEnvironment& environment) {
  return typed_context("struct pt_regs", environment);
}

Node register_value(const Hook& hook, const std::string& name) {
  if (hook.kind().context != HookContext::registers) {
    throw Error(fmt::format("`{}` has no registers", hook.name),
                "kprobes, uprobes, watchpoints and sampling probes have them");
  }
  if (register_offset(name)) return read_register(name);
  std::string help = "the registers are";
  for (const std::string_view known : layout) help += fmt::format(" {}", known);
  throw Error(fmt::format("this architecture has no register `{}`", name), help);
}

}  // namespace corescope
