#include "system/binaries/machine_code.h"

#include <algorithm>
#include <cstring>

#include "system/binaries/binary_symbols.h"

namespace corescope {

bool is_cold_part(std::string_view name) {
  const size_t at = name.rfind(".cold");
  if (at == std::string_view::npos) return false;
  // In Go, `main.coldStart` is a function like any other.
  const std::string_view rest = name.substr(at + strlen(".cold"));
  return rest.find_first_not_of(".0123456789") == std::string_view::npos;
}

MachineCode::MachineCode(const std::string& path)
    : file_(path),
      symbols_(read_symbols(file_)),
      has_go_(file_.section(".note.go.buildid") || file_.section(".gopclntab") ||
              file_.section(".go.buildinfo")) {
  for (const char* name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    if (const std::optional<GElf_Shdr> section = file_.section(name))
      stub_sections_.push_back(*section);
  }
}

const FunctionBounds& MachineCode::bounds() const {
  return bounds_ ? *bounds_ : bounds_.emplace(file_);
}

const DynamicLinking& MachineCode::linking() const {
  return linking_ ? *linking_ : linking_.emplace(file_);
}

std::optional<uint64_t> MachineCode::stub_slot(uint64_t address) const {
  for (const GElf_Shdr& section : stub_sections_) {
    if (address - section.sh_addr >= section.sh_size) continue;
    return native_instructions.slot_of_stub(read(address, longest_stub), address);
  }
  return std::nullopt;
}

std::string_view MachineCode::name_at(uint64_t address) const {
  const SymbolTable::Entry* symbol = symbols_.find(address);
  return symbol != nullptr ? symbols_.name(*symbol) : "";
}

std::optional<CodeRange> MachineCode::range_at(uint64_t address) const {
  if (const FunctionBounds::Function* function = bounds().find(address)) {
    return CodeRange{.start = function->address,
                     .end = function->address + function->size,
                     .has_frame_entry = true,
                     .exception_table = function->exception_table,
                     .next_described = function->next_described};
  }
  const SymbolTable::Entry* symbol = symbols_.find(address);
  if (symbol == nullptr || symbol->size == 0) return std::nullopt;
  return CodeRange{.start = symbol->address, .end = symbol->address + symbol->size};
}

std::optional<CodeRange> MachineCode::gap_at(uint64_t address) const {
  const std::optional<GElf_Shdr> section = file_.code_section_at(address);
  if (!section || range_at(address)) return std::nullopt;
  CodeRange gap{
      .start = section->sh_addr, .end = section->sh_addr + section->sh_size, .is_gap = true};
  const auto leave_out = [&](const auto& function) {
    if (function.size == 0) return;
    if (function.address > address) {
      gap.end = std::min(gap.end, function.address);
    } else {
      gap.start = std::clamp(function.address + function.size, gap.start, address);
    }
  };
  std::ranges::for_each(symbols_.entries, leave_out);
  std::ranges::for_each(bounds().all(), leave_out);
  return gap;
}

std::string MachineCode::read(uint64_t address, uint64_t size) const {
  const std::optional<uint64_t> offset = file_.offset_of(address);
  return offset ? file_.read(*offset, size) : "";
}

std::optional<Instruction> MachineCode::instruction_at(uint64_t address) const {
  constexpr uint64_t page_size = 4096;
  const std::optional<uint64_t> offset = file_.offset_of(address);
  if (!offset) return std::nullopt;
  const auto [page, is_new] = pages_.try_emplace(*offset / page_size * page_size);
  if (is_new) {
    page->second = file_.read(page->first,
                              std::min(page_size + longest_retpoline, file_.size() - page->first));
  }
  if (*offset % page_size >= page->second.size()) return std::nullopt;
  return native_instructions.decode(std::string_view(page->second).substr(*offset % page_size),
                                    address);
}

std::vector<Instruction> MachineCode::function_around(uint64_t address) const {
  const CodeRange range = range_at(address).value_or(CodeRange{});
  std::vector<Instruction> instructions;
  for (uint64_t at = range.start; at < range.end; at = instructions.back().end()) {
    const std::optional<Instruction> instruction = instruction_at(at);
    if (!instruction) break;
    instructions.push_back(*instruction);
  }
  return instructions;
}

const MachineCode::Targets& MachineCode::targets_in(uint64_t address) const {
  const auto [known, is_new] = targets_.try_emplace(range_at(address).value_or(CodeRange{}).start);
  if (!is_new) return known->second;
  for (const Instruction& instruction : function_around(address)) {
    if (instruction.target == 0) continue;
    known->second.all.insert(instruction.target);
    if (instruction.flow != Instruction::Flow::call)
      known->second.of_jumps.insert(instruction.target);
  }
  return known->second;
}

bool MachineCode::is_go(uint64_t address) const {
  return has_go_ && !range_at(address).value_or(CodeRange{}).has_frame_entry;
}

const MachineCode& machine_code(const std::string& path) {
  static std::map<std::string, MachineCode> opened;
  return opened.try_emplace(path, path).first->second;
}

}  // namespace corescope
