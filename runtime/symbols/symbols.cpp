#include "runtime/symbols/symbols.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "frontend/program/program.h"
#include "frontend/types/packed_text.h"
#include "runtime/symbols/jit_advice.h"
#include "runtime/symbols/processes.h"
#include "runtime/symbols/stack_frames.h"
#include "system/base/clock.h"
#include "system/base/files.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/go_functions.h"
#include "system/kernel/kallsyms.h"

namespace corescope {
namespace {

constexpr size_t longest_name = 16384;
// When the tables of all files pass this size, they are dropped, and read again as they are needed.
constexpr size_t cached_bytes = size_t{768} << 20;

bool is_user_address(const Type& type) {
  return type.rendering == Rendering::user_stack || type.rendering == Rendering::user_symbol ||
         type.rendering == Rendering::user_module;
}

bool shows_user_address(const Type& type) {
  return is_user_address(type) ||
         (type.details && std::ranges::any_of(type.elements(), shows_user_address));
}

// Adds the process of each user address in the value.
void add_processes(const Program& program, const Type& type, const Value& value,
                   std::vector<ProcessId>& processes) {
  if (is_user_address(type)) {
    processes.push_back(ProcessId::of(value));
  } else if (type.rendering == Rendering::packed) {
    for (const auto& [shape, piece] :
         unpack(program.text_shapes, value.parts()[0].bytes()).pieces) {
      add_processes(program, shape, piece, processes);
    }
  } else if (type.is(Kind::tuple)) {
    for (size_t i = 0; i < value.parts().size(); ++i) {
      add_processes(program, type.elements()[i], value.parts()[i], processes);
    }
  }
}

bool makes_user_address(const Node& node) {
  return shows_user_address(node.type) || std::ranges::any_of(node.operands, makes_user_address);
}

size_t bytes_of(const SymbolTable& table) {
  return 1024 + table.names.size() + table.entries.size() * sizeof(SymbolTable::Entry);
}

// In this table, each name is followed by that of its module. kallsyms states no sizes, so a symbol
// reaches to the next one. The last symbol of a module gets a page, since another module may later
// be loaded into the gap after it.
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

// Counts addresses of processes, each once however often it is printed. To bound its memory, it
// forgets now and then which it has counted.
class AddressCount {
 public:
  void add(uint32_t pid, uint64_t address) {
    constexpr size_t most_remembered = 100000;
    if (seen_.size() == most_remembered) seen_.clear();
    if (seen_.emplace(pid, address).second) ++count_;
  }
  uint64_t count() const { return count_; }
  std::string text() const {
    return fmt::format("{} user address{}", count_, count_ == 1 ? "" : "es");
  }

 private:
  std::set<std::pair<uint32_t, uint64_t>> seen_;
  uint64_t count_ = 0;
};

// A stack's first address is that of an instruction that was about to run. The others are return
// addresses, which come after their call. If the callee never returns, that is already past the end
// of the caller, so they are looked up one byte earlier.
enum class AddressKind { instruction, return_address };

uint64_t without_file_mark(uint64_t frame) {
  return frame >> 63 == 0 ? frame % (uint64_t{1} << file_mark_shift) : frame;
}

// What one address of a process turned out to be.
struct Resolved {
  Symbol symbol;
  std::vector<Symbol> inlined_calls;  // innermost first
  bool is_signal_trampoline = false;
};

}  // namespace

struct Symbols::State {
  bool demangles = true;
  bool shows_source = false;
  uint32_t target = 0;
  bool samples_kernel_stacks =
      false;  // which may find a CPU inside any probe, and should show that

  const std::string* recorded_kallsyms = nullptr;
  RecordedNames* recorded = nullptr;
  SymbolTable kernel;
  std::vector<std::string> kernel_modules;
  time_t kernel_checked_at = 0;

  Processes processes;
  std::function<Symbol(uint64_t frame)> name_interpreted;
  std::function<std::vector<uint64_t>(uint64_t stand_in)> find_outer;
  std::map<std::shared_ptr<MappedFile>, Image> images;
  std::map<std::shared_ptr<PerfMap>, PerfMap::Contents> perf_maps;
  size_t bytes = 0;
  AddressCount doubtful, lost;

  std::string readable(const char* name) const {
    const std::string text(name, strnlen(name, longest_name));
    return demangles ? demangle(text.c_str()) : text;
  }

  const Image& image(uint32_t pid, const Region& region) {
    static const Image not_located{.is_lost = true};  // which a later process may yet change
    if (!region.file->is_located() && region.file->path() != "[vdso]") return not_located;
    const auto [place, is_new] = images.try_emplace(region.file);
    if (!is_new) return place->second;
    place->second = region.file->read(pid, shows_source);
    if (region.file->has_changed()) {
      // It was replaced on disk, as by an upgrade. A process that still runs leads to the old one.
      for (const CodeMapping& mapping : code_mappings(pid)) {
        if (mapping.start != region.start || !mapping.path.ends_with(" (deleted)")) continue;
        MappedFile old(mapping, now(CLOCK_MONOTONIC));
        old.locate(mapping, 0);
        place->second = old.read(pid, shows_source);
      }
    }
    bytes += bytes_of(place->second.symbols) +
             place->second.bounds.all().size() * sizeof(FunctionBounds::Function);
    return place->second;
  }

  void add_source(const std::vector<SourceFrame>& frames, Resolved& found) const {
    if (frames.empty()) return;
    for (const SourceFrame& frame : std::span(frames).first(frames.size() - 1)) {
      Symbol& call = found.inlined_calls.emplace_back(found.symbol);
      call.name = readable(frame.function.c_str());
      call.has_offset = false;
      call.source_file = frame.file;
      call.line = frame.line;
      call.is_inlined = true;
    }
    found.symbol.source_file = frames.back().file;
    found.symbol.line = frames.back().line;
  }

  Resolved in_file(uint32_t pid, const Region& region, uint64_t address, AddressKind kind) {
    const Image& file = image(pid, region);
    const uint64_t file_offset = address - region.start + region.offset;
    Resolved found{{.address = address,
                    .module = region.file->path(),
                    .build_id = file.build_id,
                    .file_offset = file_offset,
                    .function_offset = file_offset,
                    .is_lost = file.is_lost}};
    const auto bias =
        file.bias({.start = region.start, .end = region.end, .offset = region.offset});
    if (!bias) return found;

    const uint64_t linked = address - *bias;
    uint64_t place = kind == AddressKind::return_address ? linked - 1 : linked;
    const FunctionBounds::Function* function = file.bounds.find(place);
    // Nothing calls a signal trampoline: the kernel makes the handler return to its first byte.
    const SymbolTable::Entry* here = file.symbols.find(linked);
    found.is_signal_trampoline =
        file_offset == file.signal_trampoline ||
        (function != nullptr && function->is_signal_trampoline) ||
        (here != nullptr && is_go_signal_trampoline(file.symbols.name(*here)));
    if (found.is_signal_trampoline) place = linked;
    const SymbolTable::Entry* entry = file.symbols.find(place);
    // A symbol without a size does not reach into the next function.
    if (entry != nullptr && entry->size == 0 && function != nullptr &&
        function->address > entry->address) {
      entry = nullptr;
    }
    if (entry != nullptr) {
      found.symbol.name = readable(file.symbols.name(*entry));
      found.symbol.offset = linked - entry->address;
      found.symbol.has_offset = true;
    }
    const GElf_Phdr& first = file.segments.front();
    found.symbol.function_offset =
        (function != nullptr ? function->address : linked) - (first.p_vaddr - first.p_offset);
    if (file.source_lines) add_source(file.source_lines->at(place), found);
    return found;
  }

  bool in_perf_map(const ProcessId& process, uint64_t address, Symbol& symbol) {
    const std::shared_ptr<PerfMap> map = processes.perf_map(process);
    if (!map) return false;
    PerfMap::Contents& contents = perf_maps[map];
    const SymbolTable& table = contents.table;
    const size_t before = contents.consumed == 0 ? 0 : bytes_of(table);
    map->read(contents);
    if (contents.consumed == 0) {
      perf_maps.erase(map);
      return false;
    }
    bytes += bytes_of(table) - before;
    bool is_doubtful = false;
    const SymbolTable::Entry* entry = contents.find(address, is_doubtful);
    if (entry == nullptr) return false;
    if (is_doubtful) doubtful.add(process.pid, address);
    symbol.is_lost = false;
    symbol.name = readable(table.name(*entry));
    symbol.offset = symbol.address - entry->address;
    symbol.has_offset = true;
    return true;
  }

  JitRuntime jit_runtime(const ProcessId& process) {
    return recognise_jit_runtime(processes.mapped_paths(process));
  }

  Resolved in_process(const ProcessId& process, uint64_t address, AddressKind kind,
                      uint32_t file_mark = 0) {
    Resolved found{{.address = address}};
    const uint32_t pid = process.pid;
    // A process outside our PID namespace has a start but no pid.
    const bool is_nobody = pid == 0 && process.started_at == 0;
    if (address == 0 || is_nobody || recorded_kallsyms != nullptr) return found;
    if (bytes > cached_bytes) {
      images.clear();
      perf_maps.clear();
      bytes = 0;
    }
    const Surroundings around = processes.look_up(process, address, file_mark);
    found.symbol.is_lost = around.is_lost;
    if (around.inside && around.inside->file) {
      found = in_file(pid, *around.inside, address, kind);
      if (around.is_doubtful) doubtful.add(pid, address);
      if (found.symbol.name == v8_interpreter && jit_runtime(process) == JitRuntime::node) {
        advise_on_jit_code(JitRuntime::node, pid);
      }
    }
    const uint64_t place = kind == AddressKind::return_address ? address - 1 : address;
    if (!found.symbol.name.empty() || in_perf_map(process, place, found.symbol)) return found;
    // A JIT compiler may have freed its code since, or made it writable, so a frame can lie in no
    // region at all.
    if (around.inside ? !around.inside->file : kind == AddressKind::return_address) {
      const JitRuntime runtime = jit_runtime(process);
      if (around.inside || runtime != JitRuntime::unknown) advise_on_jit_code(runtime, pid);
    }
    // Only code mappings are recorded. A variable lies beside the code of its file.
    constexpr uint64_t reach = uint64_t{1} << 30;
    for (const Region& region : around.beside) {
      if (address - region.start + reach > 2 * reach) continue;
      Resolved variable = in_file(pid, region, address, AddressKind::instruction);
      if (!variable.symbol.name.empty()) return variable;
    }
    return found;
  }

  std::vector<uint64_t> with_outer_frames(uint32_t pid, std::span<const uint64_t> inner) {
    std::vector<uint64_t> frames(inner.begin(), inner.end());
    if (recorded != nullptr) return frames;  // a recording names the stand-in like an address
    if (frames.empty() || frames.back() >> outer_frames_tag_shift != outer_frames_tag)
      return frames;
    std::vector<uint64_t> outer = find_outer ? find_outer(frames.back()) : std::vector<uint64_t>();
    if (outer.empty()) {
      lost.add(pid, frames.back());
      outer.push_back(incomplete_frame);
    }
    frames.pop_back();
    frames.insert(frames.end(), outer.begin(), outer.end());
    return frames;
  }

  Symbol counted(uint32_t pid, uint64_t address, Symbol symbol) {
    if (symbol.is_lost) lost.add(pid, address);
    return symbol;
  }

  // An address that a probe stored as a plain number has lost its process. The candidates are the
  // target and its descendants or, if none of them has the address, all processes. Most programs
  // are loaded at random addresses, so the candidates that have it nearly always agree on its name.
  Symbol in_unknown_process(uint64_t address) {
    std::vector<uint32_t> pids = processes.with_code_at(address);
    const auto is_stranger = [&](uint32_t pid) { return !processes.is_in_family(pid, target); };
    if (!std::ranges::all_of(pids, is_stranger)) {
      std::erase_if(pids, is_stranger);
    } else if (Symbol variable = in_process({target}, address, AddressKind::instruction).symbol;
               !variable.name.empty()) {
      return variable;
    }
    std::map<std::string, Symbol> by_name;
    for (size_t index = 0; index < pids.size() && by_name.size() < 2; ++index) {
      const Symbol symbol = in_process({pids[index]}, address, AddressKind::instruction).symbol;
      by_name.emplace(symbol.function(), symbol);
    }
    if (by_name.size() == 1) return by_name.begin()->second;
    if (address != 0 && address >> 63 == 0) {
      warn_about_file(
          "usym cannot tell which process a stored address came from, so it prints the number",
          "call usym in the probe that has the address, and store its result; or give -p or -c");
    }
    return {.address = address};
  }
};

Symbol incomplete_mark() { return {.address = incomplete_frame, .name = "[incomplete]"}; }

std::string Symbol::function() const {
  if (!name.empty()) return name;
  if (module.empty()) return fmt::format("{:#x}", address);
  const std::string path = module.substr(0, module.rfind(" (deleted)"));
  return fmt::format("{}+{:#x}", path.substr(path.rfind('/') + 1), function_offset);
}

Symbols::Symbols(bool demangle) : state_(std::make_unique<State>()) {
  state_->demangles = demangle;
}

Symbols::~Symbols() = default;

Symbol Symbols::kernel(uint64_t address) {
  State& state = *state_;
  if (state.recorded != nullptr) return state.recorded->kernel(address);
  if (const time_t now = time(nullptr); now != state.kernel_checked_at) {
    std::vector<std::string> modules = list_folder("/sys/module");
    if (state.kernel_checked_at == 0 || modules != state.kernel_modules) {
      state.kernel = read_kernel_symbols(state.recorded_kallsyms);
      if (state.recorded_kallsyms == nullptr && kernel_hides_addresses()) {
        warn_about_file(
            "/proc/kallsyms hides the kernel's addresses, so they are printed without names",
            "run as root, with the sysctl kernel.kptr_restrict below 2");
      }
    }
    state.kernel_modules = std::move(modules);
    state.kernel_checked_at = now;
  }
  const SymbolTable::Entry* entry = state.kernel.find(address);
  if (entry == nullptr) return {.address = address};
  const char* name = state.kernel.name(*entry);
  return {.address = address,
          .name = name,
          .offset = address - entry->address,
          .has_offset = true,
          .module = name + strlen(name) + 1};
}

// A stack may start with the helper that took it, the BPF program, and the kernel's code that calls
// the program. Which of those it has depends on the kind of probe, and on who else is tracing.
std::vector<Symbol> Symbols::kernel_stack(std::span<const uint64_t> addresses, bool is_cut) {
  std::vector<Symbol> frames;
  for (const uint64_t address : addresses) frames.push_back(kernel(address));
  const auto is_named = [](std::initializer_list<std::string_view> starts, const Symbol& frame) {
    return std::ranges::any_of(starts, [&](auto start) { return frame.name.starts_with(start); });
  };
  const auto is_in_probe = [&](const Symbol& frame) {
    return frame.name.empty() || frame.module == "bpf" ||
           is_named({"bpf_get_stack", "bpf_prog_", "bpf_loop"}, frame);
  };
  const auto calls_probe = [&](const Symbol& frame) {
    return is_named({"bpf_trace_run", "__bpf_trace_", "__traceiter_"}, frame);
  };
  const auto caller = std::ranges::find_if_not(frames, is_in_probe);
  const auto traced = std::find_if_not(caller, frames.end(), calls_probe);
  const bool has_probe =
      traced != caller || std::any_of(frames.begin(), caller, [](const Symbol& frame) {
        return frame.name.starts_with("bpf_trampoline_");
      });
  if (has_probe && traced != frames.end() && !is_cut && !state_->samples_kernel_stacks) {
    frames.erase(frames.begin(), traced);
  }
  return frames;
}

Symbol Symbols::user(const ProcessId& process, uint64_t address) {
  if (address >> 63 != 0) return kernel(address);
  if (state_->recorded != nullptr) return state_->recorded->user(process, address, false).back();
  // In a probe that fires in corescope itself, the process has its start.
  const bool is_unknown = process.pid == static_cast<uint32_t>(getpid()) && process.started_at == 0;
  return state_->counted(
      process.pid, address,
      is_unknown ? state_->in_unknown_process(address)
                 : state_->in_process(process, address, AddressKind::instruction).symbol);
}

std::vector<Symbol> Symbols::user_stack(const ProcessId& process,
                                        std::span<const uint64_t> addresses) {
  std::vector<Symbol> frames;
  AddressKind kind = AddressKind::instruction;
  for (uint64_t address : state_->with_outer_frames(process.pid, addresses)) {
    if (address == incomplete_frame) {
      // Of the known runtimes, only Java does without frame pointers. A full stack was just cut.
      const bool ends_in_no_file = !frames.empty() && frames.back().module.empty();
      if (ends_in_no_file && addresses.size() < frames_in_value &&
          state_->jit_runtime(process) == JitRuntime::java) {
        advise_on_jit_code(JitRuntime::java, process.pid);
      }
      frames.push_back(incomplete_mark());
      continue;
    }
    if (state_->recorded != nullptr) {
      for (Symbol& frame : state_->recorded->user(process, address, !frames.empty())) {
        frame.address = without_file_mark(frame.address);
        frames.push_back(std::move(frame));
      }
      continue;
    }
    if ((address & interpreted_frame_bit) != 0 && state_->name_interpreted) {
      frames.push_back(state_->counted(process.pid, address, state_->name_interpreted(address)));
      continue;
    }
    const uint32_t file_mark = (address ^ without_file_mark(address)) >> file_mark_shift;
    address = without_file_mark(address);
    Resolved found = state_->in_process(process, address, kind, file_mark);
    std::ranges::move(found.inlined_calls, std::back_inserter(frames));
    frames.push_back(state_->counted(process.pid, address, std::move(found.symbol)));
    // Below a signal trampoline comes the instruction that the signal interrupted.
    kind = found.is_signal_trampoline ? AddressKind::instruction : AddressKind::return_address;
  }
  return frames;
}

void Symbols::name_interpreted_frames(std::function<Symbol(uint64_t frame)> name) {
  state_->name_interpreted = std::move(name);
}

void Symbols::find_outer_frames(std::function<std::vector<uint64_t>(uint64_t stand_in)> find) {
  state_->find_outer = std::move(find);
}

std::vector<NameLoss> Symbols::losses() const {
  std::vector<NameLoss> losses{
      {"doubtful_name", state_->doubtful.count(),
       fmt::format(
           "{} held one file or function and later another, and may be named wrongly; names "
           "are the later one's, so print stacks before a dlclose, or before a JIT "
           "compiler reuses its memory",
           state_->doubtful.text())},
      {"name_lost", state_->lost.count(),
       fmt::format("lost the names of {}, whose file or process was gone, changed or out of reach "
                   "before corescope could read it; print stacks sooner, and run as root in the "
                   "host's PID namespace",
                   state_->lost.text())}};
  std::erase_if(losses, [](const NameLoss& loss) { return loss.count == 0; });
  return losses;
}

void Symbols::use_recording(const std::string& kallsyms) { state_->recorded_kallsyms = &kallsyms; }

void Symbols::use_recording(RecordedNames& names, bool replays_samples) {
  state_->recorded = &names;
  state_->samples_kernel_stacks = replays_samples;
}

void Symbols::follow_processes(const Program& program) {
  state_->samples_kernel_stacks = std::ranges::any_of(program.hooks, &Hook::is<hook::Sample>);
  const auto needs_names = [](const auto& code) { return makes_user_address(code.body); };
  if (std::ranges::none_of(program.handlers, needs_names) &&
      std::ranges::none_of(program.outputs, needs_names)) {
    return;
  }
  const Target& target = program.target;
  state_->target = target.pid;
  state_->shows_source = program.settings.show_debug_info;
  const bool is_alone = target.limits_probes && !target.follow_forks;
  state_->processes.follow(is_alone ? target.pids : std::vector<uint32_t>());
  if (target.is_child) state_->processes.expect_exec(target.pid);
}

void Symbols::limit_age_of_processes(uint64_t age) { state_->processes.limit_age(age); }

void Symbols::forget_ended_processes(
    const Program& program, const std::function<std::vector<MapEntry>(uint32_t map)>& entries_of) {
  if (!state_->processes.is_crowded()) return;
  std::vector<ProcessId> in_use;
  for (uint32_t index = 0; index < program.maps.size(); ++index) {
    const Map& map = program.maps[index];
    const Type entry_type = Type::tuple({map.key, map.value});
    if (!shows_user_address(entry_type) && !holds_packed_text(entry_type)) continue;
    for (const MapEntry& entry : entries_of(index)) {
      add_processes(program, map.key, entry.key, in_use);
      add_processes(program, map.value, entry.value, in_use);
    }
  }
  state_->processes.forget_ended(in_use);
}

}  // namespace corescope
