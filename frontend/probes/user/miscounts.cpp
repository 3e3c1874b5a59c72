#include "frontend/probes/user/miscounts.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "system/binaries/dwarf.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/go_conventions.h"

namespace corescope {
namespace {

// "`f`", or "`f` and 2 more functions".
std::string first_and_count(const MachineCode& code, const std::vector<uint64_t>& entries) {
  const std::string name = demangle(std::string(code.name_at(entries.front())).c_str(), false);
  const size_t more = entries.size() - 1;
  return fmt::format("`{}`", name.empty() ? fmt::format("{:#x}", entries.front()) : name) +
         (more == 0 ? "" : fmt::format(" and {} more function{}", more, more == 1 ? "" : "s"));
}

// Unpacking the debug file of a system's library takes many times as long as the rest of a start.
// What such a library exports is probed for the calls from other files, which are never inlined.
void drop_exports_of_stripped_library(const MachineCode& code, std::set<uint64_t>& entries) {
  if (code.file().section(".debug_info")) return;
  const DynamicLinking& linking = code.linking();
  if (linking.soname.empty()) return;
  for (const auto& [name, function] : linking.exported_functions) entries.erase(function.address);
}

// What the names of one function have in common: a constructor has several mangled names, and
// `open`, `open64` and `open.localalias` are the same.
std::string essence_of_name(std::string_view symbol) {
  std::string_view name = without_clone_suffixes(symbol);
  for (const std::string_view suffix : {".localalias", ".abi0", "64"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return demangle(std::string(name).c_str());
}

// Names such as `__libc_malloc` are a library's own, for a function that it also exports.
bool is_internal_alias(std::string_view name, std::string_view of) {
  const size_t start = of.find_first_not_of('_');
  return name.starts_with('_') && !is_mangled(name) && start != std::string_view::npos &&
         name.find(of.substr(start)) != std::string_view::npos;
}

// Another function at the same address, or "".
std::string twin_of(const MachineCode& code, const UserPlace& place) {
  const SymbolTable& table = code.symbols();
  for (const SymbolTable::Entry& other :
       std::ranges::equal_range(table.entries, place.address, {}, &SymbolTable::Entry::address)) {
    const std::string_view name = table.name(other);
    if (other.kind == SymbolTable::Kind::function && other.size != 0 && name != place.symbol &&
        !is_internal_alias(name, place.symbol) && !is_internal_alias(place.symbol, name) &&
        essence_of_name(name) != essence_of_name(place.symbol)) {
      return demangle(table.name(other));
    }
  }
  return "";
}

}  // namespace

void warn_of_miscounted_calls(const MachineCode& code, const std::vector<UserPlace>& places,
                              bool is_return) {
  std::set<uint64_t> entries;
  std::vector<uint64_t> looping, inlined;
  for (const UserPlace& place : places) {
    if (!place.is_entry) continue;
    entries.insert(place.address);
    if (!is_return && code.loops_to_entry(past_stack_check(code, place.address)))
      looping.push_back(place.address);
  }
  if (!looping.empty()) {
    warn_about_file(
        fmt::format(
            "a probe on {} also fires for each turn of a loop that starts at the first instruction",
            first_and_count(code, looping)),
        "a uretprobe fires once for each call");
  }

  // A function and its uretprobe get one warning, and DWARF is read once for both.
  static std::set<std::pair<const MachineCode*, uint64_t>> asked;
  std::erase_if(entries, [&](uint64_t entry) { return !asked.insert({&code, entry}).second; });
  if (!entries.empty()) drop_exports_of_stripped_library(code, entries);
  if (entries.empty()) return;
  for (const auto& [entry, copies] : count_inlined_copies(code.path(), entries))
    inlined.push_back(entry);
  if (inlined.empty()) return;
  warn_about_file(
      fmt::format("{} has inlined copies of {}, and the probe misses the calls that run those",
                  code.file().name(), first_and_count(code, inlined)),
      fmt::format("a probe on a line, as in uprobe:{}@FILE:LINE, fires in every copy",
                  code.file().name()));
}

void warn_of_merged_functions(const MachineCode& code, const std::vector<UserPlace>& places) {
  // The C library merges nothing. It gives one function several names, such as `free` and `cfree`.
  const std::string& soname = code.linking().soname;
  if (soname.starts_with("libc.") || soname.starts_with("libm.")) return;
  std::string first;
  size_t count = 0;
  for (const UserPlace& place : places) {
    const std::string twin = place.is_entry && !place.is_exact ? twin_of(code, place) : "";
    if (twin.empty() || count++ > 0) continue;
    first = fmt::format("`{}` has the same code as `{}`, so its probe counts the calls of both",
                        demangle(place.symbol.c_str()), twin);
  }
  if (count == 0) return;
  warn_about_file(count == 1 ? first : fmt::format("{}; {} more are like it", first, count - 1),
                  "tell them apart by `ustack`; or link without --icf, and in Rust build with "
                  "-Z merge-functions=disabled");
}

}  // namespace corescope
