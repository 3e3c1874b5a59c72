// watchpoint: the processor's debug registers, on an address of the target or else of the kernel.
#include <fmt/core.h>
#include <linux/hw_breakpoint.h>

#include "frontend/probes/registers.h"

namespace corescope {
namespace {

uint32_t parse_access(const Pattern& pattern, const std::string& mode) {
  if (mode == "r") return HW_BREAKPOINT_R;
  if (mode == "w") return HW_BREAKPOINT_W;
  if (mode == "rw" || mode == "wr") return HW_BREAKPOINT_RW;
  if (mode == "x") return HW_BREAKPOINT_X;
  throw pattern.malformed(fmt::format("`{}` is not a mode", mode));
}

std::vector<Hook> resolve_watchpoint(const Pattern& pattern, const ProbeEnvironment& environment) {
  const std::vector<std::string>& parts = pattern.parts;
  if (parts.size() != 3 || parts[0].empty()) throw pattern.malformed();
  if (parts[0].find("+arg") != std::string::npos) {
    throw Error(
        "corescope has no watchpoints on a function's argument",
        "print the address from a uprobe, and watch it with watchpoint:ADDRESS:LENGTH:MODE");
  }
  const uint64_t length = pattern.number(parts[1]);
  if (length != 1 && length != 2 && length != 4 && length != 8) {
    throw pattern.malformed("the length must be 1, 2, 4 or 8");
  }
  const uint32_t access = parse_access(pattern, parts[2]);
  const auto address =
      isdigit(parts[0][0]) ? pattern.number(parts[0]) : environment.kernel.symbol_address(parts[0]);
  if (!address) throw MissingProbe(fmt::format("the kernel has no symbol `{}`", parts[0]));
  const hook::Watchpoint watchpoint{*address, static_cast<uint32_t>(length), access};
  if (access != HW_BREAKPOINT_X && *address % length != 0) {
    throw pattern.malformed("the address must be a multiple of the length");
  }
  if (watchpoint.is_in_process() && environment.target.pids.empty()) {
    throw Error(fmt::format("`{}` watches an address of a process", pattern.text),
                "name the process with -p or -c");
  }
  return {pattern.hook(watchpoint, parts[0] + ":" + parts[1] + ":" + parts[2])};
}

}  // namespace

extern const Provider watchpoint_provider = {
    .help = {"watchpoint",
             {"w"},
             "watchpoint:ADDRESS|SYMBOL:LENGTH:r|w|rw|x",
             "When memory is read, written or executed.",
             "watchpoint:jiffies:8:w { @[kstack] = count(); }"},
    .resolve = resolve_watchpoint,
    .numbered_argument = register_argument,
    .has_uniform_arguments = true,
};

}  // namespace corescope
