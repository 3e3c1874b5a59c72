#include "frontend/program/hook.h"

#include <fmt/core.h>

namespace corescope {

std::string hook::at_address(uint64_t address) {
  return address != 0 ? fmt::format(" at {:#x}", address) : "";
}

const HookKind& kind_of(const HookSite& site) {
  return *std::visit([](const auto& one) { return &one.kind; }, site);
}

std::string Hook::describe() const {
  const auto describe_site = []<typename Site>(const Site& one) -> std::string {
    if constexpr (Site::kind.runs_in_kernel()) return one.describe();
    return "user space";
  };
  return std::visit(describe_site, site);
}

std::string Hook::section(bool is_typed) const {
  const auto target = []<typename Site>(const Site& one) -> std::string {
    if constexpr (Site::kind.section.ends_with('/')) return one.target();
    return "";
  };
  const bool differs = is_typed && !kind().typed_section.empty();
  return std::string(differs ? kind().typed_section : kind().section) + std::visit(target, site);
}

}  // namespace corescope
