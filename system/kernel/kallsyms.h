// The running kernel's symbols, from /proc/kallsyms. The file has about 200,000 lines, so
// each function here reads it anew and keeps nothing.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

struct KernelSymbol {
  uint64_t address = 0;  // 0 where the kernel hides addresses from us
  char type = 0;         // as nm shows it
  std::string_view name;
  std::string_view module;  // empty for the kernel itself

  bool is_function() const { return std::string_view("tTwW").find(type) != std::string_view::npos; }
};

// The views last for one call. `visit` returns whether to go on. `copy` is the text of another
// kernel's kallsyms, to read instead.
void visit_kernel_symbols(const std::function<bool(const KernelSymbol&)>& visit,
                          const std::string* copy = nullptr);

struct KernelFunction {
  std::string name;
  std::string module;    // empty for the kernel itself
  uint64_t address = 0;  // 0 where the kernel hides addresses from us
};

// Sorted by name. Static functions of different files can share a name, so one may occur twice.
std::vector<KernelFunction> read_kernel_functions();

// The entries of this name in a result of read_kernel_functions.
std::span<const KernelFunction> functions_named(std::span<const KernelFunction> all,
                                                std::string_view name);
// The specialised copies that the compiler has made of a function, such as "name.isra.0" and
// "name.constprop.0". Pieces of a function, such as "name.cold" and "name.part.0", are left out.
std::vector<KernelFunction> clones_of(std::span<const KernelFunction> all, const std::string& name);

// Whether the sysctl kernel.kptr_restrict, or a lack of privileges, makes every address read as 0.
bool kernel_hides_addresses();

// Nothing if there is no such symbol. Throws Error if its address is hidden.
std::optional<uint64_t> kernel_symbol_address(std::string_view name,
                                              const std::string* copy = nullptr);

}  // namespace corescope
