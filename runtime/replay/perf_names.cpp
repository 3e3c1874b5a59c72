#include "runtime/replay/perf_names.h"

#include <algorithm>
#include <ranges>

#include "runtime/replay/recorded_tasks.h"
#include "system/binaries/binary_symbols.h"
#include "system/kernel/kallsyms.h"
#include "system/kernel/machine.h"

namespace corescope {

void PerfNames::learn(std::string_view mapping_news) {
  constexpr std::string_view kernel_prefix = "[kernel.kallsyms]";
  const auto news = field_at<MappingNews>(mapping_news, 0);
  const std::string path(mapping_news.substr(std::min(sizeof news, mapping_news.size())));
  if (path.starts_with(kernel_prefix)) {
    // The rest of that name is a symbol, and the offset is its address, which each boot picks anew.
    is_this_kernel_ = release_ == this_machine().release && !kernel_hides_addresses() &&
                      kernel_symbol_address(path.substr(kernel_prefix.size())) == news.offset;
    return;
  }
  const bool is_new = path.empty() || program_of(news.process) == 0;
  if (is_new) {
    // After a fork it has its parent's files, and after an exec none.
    std::vector<Region> inherited = programs_[news.parent != 0 ? program_of(news.parent) : 0];
    program_by_pid_[news.process] = programs_.size();
    programs_.push_back(std::move(inherited));
  }
  if (!path.empty()) programs_[program_of(news.process)].push_back({news, path});
}

Symbol PerfNames::kernel(uint64_t address) {
  if (is_this_kernel_) return this_machine_.kernel(address);
  unnamed_.insert(address);
  return {.address = address};
}

const PerfNames::Binary& PerfNames::binary_of(const Region& region) {
  const auto [found, is_new] = binaries_.try_emplace({region.path, region.place.inode});
  if (!is_new) return found->second;
  try {
    auto file = std::make_unique<ElfFile>(region.path);
    const std::string_view build_id(region.place.build_id.data(), region.place.build_id_size);
    const bool is_same = build_id.empty() ? file->status().st_ino == region.place.inode &&
                                                file->status().st_mtime <= written_at_
                                          : file->build_id() == build_id_in_hex(build_id);
    if (is_same) found->second = {.symbols = read_symbols(*file)};
    if (is_same) found->second.file = std::move(file);
  } catch (const Error&) {
    found->second = {};
  }
  return found->second;
}

std::vector<Symbol> PerfNames::user(const ProcessId& process, uint64_t address,
                                    bool is_return_address) {
  Symbol symbol{.address = address};
  for (const Region& region : programs_.at(process.started_at) | std::views::reverse) {
    if (address - region.place.start >= region.place.length) continue;
    symbol.module = region.path;
    symbol.function_offset = symbol.file_offset =
        address - region.place.start + region.place.offset;
    const Binary& binary = binary_of(region);
    if (!binary.file) break;
    const uint64_t linked = binary.file->address_of(symbol.file_offset).value_or(0);
    if (const auto* entry = binary.symbols.find(linked - (is_return_address ? 1 : 0))) {
      symbol.name = demangle(binary.symbols.name(*entry));
      symbol.offset = linked - entry->address;
      symbol.has_offset = true;
    }
    return {symbol};
  }
  unnamed_.insert(address);
  return {symbol};
}

}  // namespace corescope
