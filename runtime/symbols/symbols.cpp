#include "runtime/symbols/symbols.h"

#include <algorithm>
#include <cstring>
#include <ctime>
#include <set>

#include "frontend/program/program.h"
#include "runtime/symbols/processes.h"
#include "system/base/system.h"
#include "system/kernel/kallsyms.h"

namespace corescope {
namespace {

constexpr size_t longest_name = 16384;
constexpr size_t cached_bytes = size_t{768} << 20;  // of all tables; past it they are read anew

bool shows_user_address(const Type& type) {
  if (type.rendering == Rendering::user_stack || type.rendering == Rendering::user_symbol) {
    return true;
  }
  return type.details && std::ranges::any_of(type.elements(), shows_user_address);
}

bool makes_user_address(const Node& node) {
  return shows_user_address(node.type) || std::ranges::any_of(node.operands, makes_user_address);
}

size_t bytes_of(const SymbolTable& table) {
  return 1024 + table.names.size() + table.entries.size() * sizeof(SymbolTable::Entry);
}

// Each name is followed by that of its module. kallsyms states no sizes, so a symbol reaches to the
// next, but the last of a module must not reach over a module that is loaded later.
SymbolTable read_kernel_symbols(const std::string* copy) {
  SymbolTable table;
  const auto add = [&](const KernelSymbol& symbol) {
    if (symbol.address >> 63 == 0) return true;  // hidden, or an offset into per-CPU memory
    const bool is_marker = symbol.name.starts_with('_');
    table.entries.push_back({.address = symbol.address,
                             .name = table.add_name(symbol.name),
                             .rank = (is_marker ? 0 : 1U << 31) |
                                     static_cast<uint32_t>(INT32_MAX - table.entries.size())});
    table.add_name(symbol.module);
    return true;
  };
  visit_kernel_symbols(add, copy);
  table.sort();
  constexpr uint64_t largest_gap = uint64_t{256} << 10;
  for (size_t index = 0; index < table.entries.size(); ++index) {
    const uint64_t next = index + 1 < table.entries.size() ? table.entries[index + 1].address : 0;
    const uint64_t gap = next - table.entries[index].address;
    table.entries[index].size = gap <= largest_gap ? gap : 4096;
  }
  return table;
}

// The newest region that holds the address, and the nearest files on either side.
struct Surroundings {
  const Region* inside = nullptr;
  const Region* below = nullptr;
  const Region* above = nullptr;

  Surroundings(const Process& process, uint64_t address) {
    for (const Region& region : process.regions) {
      if (address >= region.start && address < region.end) {
        if (inside == nullptr || region.time >= inside->time) inside = &region;
      } else if (region.file && region.end <= address) {
        if (below == nullptr || region.end >= below->end) below = &region;
      } else if (region.file) {
        if (above == nullptr || region.start <= above->start) above = &region;
      }
    }
  }
};

}  // namespace

struct Symbols::State {
  bool demangles = true;

  const std::string* recorded_kallsyms = nullptr;
  SymbolTable kernel;
  std::vector<std::string> kernel_modules;
  time_t kernel_checked_at = 0;

  Processes processes;
  std::map<std::shared_ptr<MappedFile>, Image> images;
  std::map<std::shared_ptr<PerfMap>, std::pair<SymbolTable, uint64_t>> perf_maps;
  size_t bytes = 0;
  std::set<std::pair<uint32_t, uint64_t>> doubtful;  // pid and address

  bool name(const SymbolTable& table, uint64_t address, Symbol& symbol) const {
    const SymbolTable::Entry* entry = table.find(address);
    if (entry == nullptr) return false;
    symbol.name.assign(table.name(*entry), strnlen(table.name(*entry), longest_name));
    if (demangles) symbol.name = demangle(symbol.name.c_str());
    symbol.offset = address - entry->address;
    return true;
  }

  const Image& image(uint32_t pid, const Region& region) {
    const auto [place, is_new] = images.try_emplace(region.file);
    if (!is_new) return place->second;
    place->second = region.file->read(pid);
    if (region.file->has_changed()) {
      // It was replaced on disk, as by an upgrade. A process that still runs leads to the old one.
      for (const CodeMapping& mapping : code_mappings(pid)) {
        if (mapping.start != region.start || !mapping.path.ends_with(" (deleted)")) continue;
        MappedFile old(mapping.path);
        old.locate(mapping, 0);
        place->second = old.read(pid);
      }
    }
    bytes += bytes_of(place->second.symbols);
    return place->second;
  }

  Symbol in_file(uint32_t pid, const Region& region, uint64_t address) {
    const Image& file = image(pid, region);
    Symbol symbol{.module = region.file->path(),
                  .build_id = file.build_id,
                  .file_offset = address - region.start + region.offset};
    const auto bias =
        file.bias({.start = region.start, .end = region.end, .offset = region.offset});
    if (bias) name(file.symbols, address - *bias, symbol);
    return symbol;
  }

  bool in_perf_map(uint32_t pid, Process& process, uint64_t address, Symbol& symbol) {
    if (!process.perf_map) process.perf_map = std::make_shared<PerfMap>(pid);
    auto& [table, consumed] = perf_maps[process.perf_map];
    const size_t before = consumed == 0 ? 0 : bytes_of(table);
    process.perf_map->read(table, consumed);
    if (consumed == 0) {
      perf_maps.erase(process.perf_map);
      return false;
    }
    bytes += bytes_of(table) - before;
    return name(table, address, symbol);
  }
};

Symbols::Symbols(bool demangle) : state_(std::make_unique<State>()) {
  state_->demangles = demangle;
}

Symbols::~Symbols() = default;

Symbol Symbols::kernel(uint64_t address) {
  State& state = *state_;
  if (const time_t now = time(nullptr); now != state.kernel_checked_at) {
    std::vector<std::string> modules = list_folder("/sys/module");
    if (state.kernel_checked_at == 0 || modules != state.kernel_modules) {
      state.kernel = read_kernel_symbols(state.recorded_kallsyms);
    }
    state.kernel_modules = std::move(modules);
    state.kernel_checked_at = now;
  }
  const SymbolTable::Entry* entry = state.kernel.find(address);
  if (entry == nullptr) return {};
  const char* name = state.kernel.name(*entry);
  return {.name = name, .offset = address - entry->address, .module = name + strlen(name) + 1};
}

Symbol Symbols::user(uint32_t pid, uint64_t address) {
  State& state = *state_;
  if (pid == 0 || state.recorded_kallsyms != nullptr) return {};
  if (state.bytes > cached_bytes) {
    state.images.clear();
    state.perf_maps.clear();
    state.bytes = 0;
  }
  Process* process = &state.processes.get(pid, false);
  if (Surroundings(*process, address).inside == nullptr) process = &state.processes.get(pid, true);
  const Surroundings around(*process, address);

  Symbol symbol;
  if (around.inside != nullptr && around.inside->file) {
    symbol = state.in_file(pid, *around.inside, address);
    if (around.inside->replaced_another) state.doubtful.emplace(pid, address);
  }
  if (!symbol.name.empty() || state.in_perf_map(pid, *process, address, symbol)) return symbol;
  if (around.inside != nullptr) return symbol;
  // Only code mappings are recorded. A variable lies beside the code of its file.
  constexpr uint64_t reach = uint64_t{1} << 30;
  for (const Region* region : {around.below, around.above}) {
    if (region == nullptr || address - region->start + reach > 2 * reach) continue;
    symbol = state.in_file(pid, *region, address);
    if (!symbol.name.empty()) return symbol;
  }
  return {};
}

uint64_t Symbols::doubtful_names() const { return state_->doubtful.size(); }

void Symbols::use_recording(const std::string& kallsyms) { state_->recorded_kallsyms = &kallsyms; }

int Symbols::follow_processes(const Program& program) {
  const auto needs_names = [](const auto& code) { return makes_user_address(code.body); };
  if (std::ranges::none_of(program.handlers, needs_names) &&
      std::ranges::none_of(program.outputs, needs_names)) {
    return -1;
  }
  const Target& target = program.target;
  const bool is_alone = target.limits_probes && !target.follow_forks;
  return state_->processes.follow(is_alone ? target.pid : 0);
}

void Symbols::catch_up() {
  state_->processes.follow_cpus();
  state_->processes.catch_up();
}

}  // namespace corescope
