#include "system/binaries/go_conventions.h"

#include <map>
#include <set>
#include <string>

#include "system/base/numbers.h"
#include "system/binaries/go_functions.h"

namespace corescope {
namespace {

// Whether the code at `address` saves the arguments, makes a call, restores them and starts over.
bool restarts_function(const MachineCode& code, uint64_t address, uint64_t entry) {
  constexpr int most_instructions = 80;
  bool has_called = false;
  for (int count = 0; count < most_instructions; count++) {
    const std::optional<Instruction> instruction = code.instruction_at(address);
    if (!instruction) break;
    if (instruction->flow == Instruction::Flow::call) {
      has_called = true;
    } else if (instruction->flow != Instruction::Flow::next) {
      return has_called && instruction->target == entry;
    }
    address = instruction->end();
  }
  return false;
}

// A symbol table marks the convention of assembly with ".abi0". In a stripped file, all assembly is
// taken to follow it, although a few functions of Go's runtime do not.
bool follows_assembly_convention(const MachineCode& code, uint64_t entry) {
  if (code.name_at(entry).ends_with(".abi0")) return true;
  static std::map<const MachineCode*, std::set<uint64_t>> unmarked;
  const auto [known, is_new] = unmarked.try_emplace(&code);
  if (is_new && !code.file().section(".symtab")) {
    known->second = read_go_assembly_functions(code.file());
  }
  return known->second.contains(entry);
}

}  // namespace

// The section starts with 14 bytes of magic, the size of a pointer, and flags. Since Go 1.18 the
// version follows at offset 32, after a byte for its length. Before, offset 16 pointed to a string.
std::optional<int> go_release(const MachineCode& code) {
  const std::optional<GElf_Shdr> section = code.file().section(".go.buildinfo");
  if (!section) return std::nullopt;
  const uint64_t start = section->sh_addr;
  const ElfFile& file = code.file();
  const std::string flags = code.read(start + 15, 1);
  const bool is_inline = !flags.empty() && (flags[0] & 2) != 0;
  const std::string version =
      code.read(is_inline ? start + 33 : file.pointer_at(file.pointer_at(start + 16)), 16);
  return labelled_number<int>(version, "go1.");
}

bool follows_go_register_convention(const MachineCode& code, uint64_t entry) {
  return code.is_go(entry) &&
         go_release(code).value_or(first_go_release_with_registers) >=
             first_go_release_with_registers &&
         !follows_assembly_convention(code, entry);
}

uint64_t past_stack_check(const MachineCode& code, uint64_t entry) {
  if (!code.is_go(entry)) return entry;
  // The check of a large frame has two branches, and a few instructions before each.
  constexpr int longest_check = 8;
  uint64_t body = entry;
  std::optional<Instruction> instruction = code.instruction_at(entry);
  for (int count = 0; instruction && count < longest_check; count++) {
    if (instruction->flow != Instruction::Flow::next) {
      if (instruction->flow != Instruction::Flow::branch ||
          !restarts_function(code, instruction->target, entry)) {
        break;
      }
      body = instruction->end();
    }
    instruction = code.instruction_at(instruction->end());
  }
  return body;
}

// Go 1.23 added a word before the id, and Go 1.25 removed another.
std::optional<uint32_t> goroutine_id_offset(int release) {
  if (release < first_go_release_with_registers || release > 25) return std::nullopt;
  return release == 23 || release == 24 ? 160 : 152;
}

}  // namespace corescope
