#include "system/binaries/probe_sites.h"

#include <algorithm>
#include <map>

#include "system/arch/code_patterns.h"
#include "system/base/files.h"
#include "system/binaries/function_flow.h"

namespace corescope {
namespace {

// Any program may turn its shadow stack on, if the machine has them.
bool machine_has_shadow_stacks() {
  static const bool has =
      read_file("/proc/cpuinfo").value_or("").find(" user_shstk") != std::string::npos;
  return has;
}

bool is_between_exclusives(const MachineCode& code, const Instruction& instruction) {
  using Exclusive = Instruction::Exclusive;
  if (native_processor.elf_machine != EM_AARCH64) return false;
  // The architecture promises progress only if the two are within 128 bytes.
  const auto nearest = [&](int64_t step) {
    for (int count = 1; count < 32; count++) {
      const auto other = code.instruction_at(instruction.address + count * step);
      if (other && other->exclusive != Exclusive::no) return other->exclusive;
    }
    return Exclusive::no;
  };
  return nearest(-4) == Exclusive::load && nearest(4) == Exclusive::store;
}

// Unwinders know the code that a signal handler returns to by its bytes.
bool starts_signal_return(const MachineCode& code, uint64_t address) {
  const std::string_view bytes = code_patterns().signal_return.bytes;
  return code.read(address, bytes.size()) == bytes;
}

// A cold part is entered from its function, which .eh_frame describes just before it.
std::vector<uint64_t> entries_that_may_reach(const MachineCode& code, const CodeRange& range,
                                             uint64_t address) {
  std::vector<uint64_t> entries;
  const SymbolTable::Entry* symbol = code.symbols().preceding(address);
  if (symbol != nullptr && symbol->kind != SymbolTable::Kind::data &&
      symbol->address > range.start) {
    entries.push_back(symbol->address);
  }
  entries.push_back(range.start);
  const std::string_view name = code.name_at(address);
  if (!name.empty() && !is_cold_part(name)) return entries;
  for (const FunctionBounds::Function& function : code.bounds().all()) {
    if (function.next_described == range.start) entries.push_back(function.address);
  }
  return entries;
}

// Whether each of these instructions is reached only from the one before it.
bool has_one_way_in(const MachineCode& code, const CodeRange& range,
                    const std::vector<uint64_t>& addresses) {
  const std::set<uint64_t> entrances = entrances_of(code, range, {});
  const FunctionFlow flow = follow_function(code, range.start);  // it knows the jump tables too
  return std::ranges::all_of(addresses, [&](uint64_t address) {
    const auto ways = flow.predecessors.find(address);
    return range.holds(address) && !entrances.contains(address) &&
           (ways == flow.predecessors.end() || ways->second.size() <= 1);
  });
}

}  // namespace

bool can_be_probed(const MachineCode& code, const Instruction& instruction) {
  using Probing = Instruction::Probing;
  if (instruction.probing == Probing::wrong) return false;
  if (instruction.probing == Probing::wrong_with_shadow_stack && machine_has_shadow_stacks()) {
    return false;
  }
  return !is_between_exclusives(code, instruction) &&
         !starts_signal_return(code, instruction.address);
}

std::optional<Instruction> reached_instruction_around(const MachineCode& code, uint64_t address) {
  // The lines of one function come one after another.
  static std::map<std::pair<const MachineCode*, uint64_t>, FunctionFlow> recent;
  // A symbol without a size, and a stub, show only where their first instruction is.
  const SymbolTable::Entry* symbol = code.symbols().preceding(address);
  const bool is_named =
      symbol != nullptr && symbol->address == address && symbol->kind != SymbolTable::Kind::data;
  const uint64_t slot = address % 8 == 0 ? code.stub_slot(address).value_or(0) : 0;
  if (is_named || (slot != 0 && code.linking().slots.contains(slot)))
    return code.instruction_at(address);
  const std::optional<CodeRange> range = code.range_at(address);
  if (!range) return std::nullopt;
  for (const uint64_t entry : entries_that_may_reach(code, *range, address)) {
    if (!recent.contains({&code, entry})) {
      if (recent.size() > 4) recent.clear();
      recent[{&code, entry}] = follow_function(code, entry);
    }
    // Where instructions overlap, the one that starts earlier has the byte as an operand.
    const auto& instructions = recent[{&code, entry}].instructions;
    for (auto one =
             instructions.lower_bound(address - std::min<uint64_t>(address, longest_instruction));
         one != instructions.end() && one->first <= address; ++one) {
      if (one->second.end() > address) return one->second;
    }
  }
  return std::nullopt;
}

std::optional<ProbeSite> probe_site_for(const MachineCode& code, uint64_t address) {
  const std::optional<CodeRange> range = code.range_at(address);
  for (ProbeSite site{address}; !starts_signal_return(code, site.address);) {
    const std::optional<Instruction> instruction = code.instruction_at(site.address);
    if (!instruction) break;
    if (can_be_probed(code, *instruction)) return site;
    site.address = instruction->end();
    site.overwritten_registers |= instruction->written_registers;
    if (instruction->has_other_effects || !range || !has_one_way_in(code, *range, {site.address})) {
      break;
    }
  }
  return std::nullopt;
}

uint64_t quickest_site(const MachineCode& code, uint64_t address, uint32_t needed_registers) {
  constexpr size_t most_passed = 12;
  const std::optional<CodeRange> range = code.range_at(address);
  std::vector<uint64_t> later;
  std::optional<Instruction> instruction = code.instruction_at(address);
  while (instruction && instruction->is_plain && later.size() < most_passed &&
         (instruction->written_registers & needed_registers) == 0) {
    instruction = code.instruction_at(later.emplace_back(instruction->end()));
  }
  if (later.empty() || !range || !instruction || !instruction->is_emulated ||
      !can_be_probed(code, *instruction) || !has_one_way_in(code, *range, later)) {
    return address;
  }
  return later.back();
}

// Only functions of one source file can share code, and the linker keeps those together.
std::set<uint64_t> entrances_of(const MachineCode& code, const CodeRange& range,
                                const std::vector<CodeRange>& own_parts) {
  constexpr uint64_t reach = 8 << 10;
  const uint64_t low = range.start - std::min(range.start, reach), high = range.end + reach;
  std::set<uint64_t> entrances, neighbours;
  const auto& symbols = code.symbols().entries;
  for (auto symbol = std::ranges::lower_bound(symbols, low, {}, &SymbolTable::Entry::address);
       symbol != symbols.end() && symbol->address < high; ++symbol) {
    if (symbol->kind == SymbolTable::Kind::data) continue;
    (range.holds(symbol->address) ? entrances : neighbours).insert(symbol->address);
  }
  const auto& described = code.bounds().all();
  for (auto one = std::ranges::lower_bound(described, low, {}, &FunctionBounds::Function::address);
       one != described.end() && one->address < high; ++one) {
    neighbours.insert(one->address);
  }
  for (const uint64_t start : neighbours) {
    if (std::ranges::any_of(own_parts, [&](const CodeRange& part) { return part.holds(start); })) {
      continue;
    }
    const std::set<uint64_t>& targets = code.targets_in(start).all;
    entrances.insert(targets.lower_bound(range.start), targets.lower_bound(range.end));
  }
  return entrances;
}

}  // namespace corescope
