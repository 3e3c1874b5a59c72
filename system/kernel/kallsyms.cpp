#include "system/kernel/kallsyms.h"

#include <array>
#include <charconv>
#include <cstdio>

#include "system/base/diagnostics.h"
#include "system/base/owned.h"

namespace corescope {

void visit_kernel_symbols(const std::function<bool(const KernelSymbol&)>& visit,
                          const std::string* copy) {
  const Owned<FILE, fclose> file(copy != nullptr
                                     ? fmemopen(const_cast<char*>(copy->data()), copy->size(), "r")
                                     : fopen("/proc/kallsyms", "re"));
  std::array<char, 1024> buffer{};
  while (file && fgets(buffer.data(), buffer.size(), file.get()) != nullptr) {
    // "ADDRESS TYPE NAME\n" or "ADDRESS TYPE NAME\t[MODULE]\n"
    std::string_view line = buffer.data();
    const size_t space = line.find(' ');
    if (space == std::string_view::npos || line.size() < space + 4) continue;
    KernelSymbol symbol{.type = line[space + 1]};
    std::from_chars(line.data(), line.data() + space, symbol.address, 16);
    line = line.substr(space + 3, line.size() - space - 4);
    const size_t tab = line.find("\t[");
    symbol.name = line.substr(0, tab);
    if (tab != std::string_view::npos) symbol.module = line.substr(tab + 2, line.size() - tab - 3);
    if (!visit(symbol)) return;
  }
}

std::optional<uint64_t> kernel_symbol_address(std::string_view name, const std::string* copy) {
  std::optional<uint64_t> address;
  bool is_visible = false;  // a per-CPU variable can really be at 0
  const auto look = [&](const KernelSymbol& symbol) {
    if (!address && symbol.name == name) address = symbol.address;
    is_visible |= symbol.address != 0;
    return !address || !is_visible;
  };
  visit_kernel_symbols(look, copy);
  if (address && !is_visible) {
    throw Error("the kernel hides the addresses of its symbols",
                "run as root, with the sysctl kernel.kptr_restrict below 2");
  }
  return address;
}

}  // namespace corescope
