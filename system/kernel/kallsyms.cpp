#include "system/kernel/kallsyms.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/owned.h"
#include "system/base/text.h"

namespace corescope {

void visit_kernel_symbols(const std::function<bool(const KernelSymbol&)>& visit,
                          const std::string* copy) {
  const Owned<FILE, fclose> file(copy != nullptr
                                     ? fmemopen(const_cast<char*>(copy->data()), copy->size(), "r")
                                     : fopen("/proc/kallsyms", "re"));
  if (!file) throw_if_out_of_descriptors("read /proc/kallsyms");
  std::array<char, 1024> buffer{};
  while (file && fgets(buffer.data(), buffer.size(), file.get()) != nullptr) {
    // "ADDRESS TYPE NAME\n" or "ADDRESS TYPE NAME\t[MODULE]\n"
    std::string_view line = buffer.data();
    const size_t space = line.find(' ');
    if (space == std::string_view::npos || line.size() < space + 4) continue;
    KernelSymbol symbol{.type = line[space + 1]};
    symbol.address = leading_number<uint64_t>(line, 16).value_or(0);
    line = line.substr(space + 3, line.size() - space - 4);
    const size_t tab = line.find("\t[");
    symbol.name = line.substr(0, tab);
    if (tab != std::string_view::npos) symbol.module = line.substr(tab + 2, line.size() - tab - 3);
    if (!visit(symbol)) return;
  }
}

std::vector<KernelFunction> read_kernel_functions() {
  std::vector<KernelFunction> functions;
  visit_kernel_symbols([&](const KernelSymbol& symbol) {
    // Newer kernels also name the padding in front of each function.
    if (symbol.is_function() && !symbol.name.starts_with("__pfx_")) {
      functions.push_back({std::string(symbol.name), std::string(symbol.module), symbol.address});
    }
    return true;
  });
  std::sort(functions.begin(), functions.end(),
            [](const KernelFunction& left, const KernelFunction& right) {
              const int order = left.name.compare(right.name);
              return order != 0 ? order < 0 : left.module < right.module;
            });
  return functions;
}

std::span<const KernelFunction> functions_named(std::span<const KernelFunction> all,
                                                std::string_view name) {
  const auto name_of = [](const KernelFunction& one) { return std::string_view(one.name); };
  return {std::ranges::lower_bound(all, name, {}, name_of),
          std::ranges::upper_bound(all, name, {}, name_of)};
}

std::vector<KernelFunction> clones_of(std::span<const KernelFunction> all,
                                      const std::string& name) {
  const auto marks_clone = [](const std::string& word) {
    return word == "isra" || word == "constprop" || word == "llvm" || word == "lto_priv" ||
           parse_number<uint64_t>(word).has_value();
  };
  const std::string prefix = name + ".";
  std::vector<KernelFunction> clones;
  for (auto one = std::ranges::lower_bound(all, prefix, {}, &KernelFunction::name);
       one != all.end() && one->name.starts_with(prefix); ++one) {
    if (std::ranges::all_of(split(one->name.substr(prefix.size()), '.'), marks_clone))
      clones.push_back(*one);
  }
  return clones;
}

bool kernel_hides_addresses() {
  bool is_hidden = false;
  visit_kernel_symbols([&](const KernelSymbol& symbol) {
    is_hidden = symbol.is_function() && symbol.address == 0;
    return !symbol.is_function();
  });
  return is_hidden;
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
