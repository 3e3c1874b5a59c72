// The code of an executable or a library: where its functions lie, and their instructions. All
// addresses are as linked, the way nm and objdump show them.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "system/arch/instruction.h"
#include "system/binaries/dynamic_linking.h"
#include "system/binaries/elf_file.h"
#include "system/binaries/function_bounds.h"

namespace corescope {

// The code of one function, or of a part that the compiler has split from one.
struct CodeRange {
  uint64_t start = 0, end = 0;
  bool is_gap = false;           // see MachineCode::gap_at
  bool has_frame_entry = false;  // .eh_frame describes it
  uint64_t exception_table = 0;  // see read_landing_pads
  uint64_t next_described = 0;   // the start of the range that follows it in .eh_frame

  bool holds(uint64_t address) const { return address >= start && address < end; }
};

// GCC and Clang move the rarely run parts of `f` to `f.cold`. It has a symbol, but is jumped to.
bool is_cold_part(std::string_view name);

class MachineCode {
 public:
  explicit MachineCode(const std::string& path);  // throws Error

  const std::string& path() const { return file_.path(); }
  const ElfFile& file() const { return file_; }
  const SymbolTable& symbols() const { return symbols_; }
  std::string_view name_at(uint64_t address) const;  // "" if no symbol reaches the address

  // From .eh_frame, which a stripped file keeps, or else from the size of a symbol.
  std::optional<CodeRange> range_at(uint64_t address) const;
  // The code between two known functions. In a stripped file without .eh_frame, such as musl, it
  // holds the functions that are not exported, and nothing tells where one of those ends.
  std::optional<CodeRange> gap_at(uint64_t address) const;
  // Empty unless the file has all the bytes.
  std::string read(uint64_t address, uint64_t size) const;
  // Nothing if the bytes are no instruction.
  std::optional<Instruction> instruction_at(uint64_t address) const;
  // The bytes of the function around `address`, as far as they can be decoded in a row. Some may be
  // data: only function_flow.h tells which are instructions.
  std::vector<Instruction> function_around(uint64_t address) const;
  // Where the direct jumps and calls among those bytes lead.
  struct Targets {
    std::set<uint64_t> all, of_jumps;
  };
  const Targets& targets_in(uint64_t address) const;
  // Whether the function has a loop that starts at its very first instruction.
  bool loops_to_entry(uint64_t entry) const { return targets_in(entry).of_jumps.contains(entry); }

  const FunctionBounds& bounds() const;
  const DynamicLinking& linking() const;
  // The slot of the global offset table that the code at `address` jumps through, if it is a PLT
  // stub.
  std::optional<uint64_t> stub_slot(uint64_t address) const;

  bool has_go() const { return has_go_; }
  // Go's compiler writes no .eh_frame, which tells its functions from those of C in the same file.
  bool is_go(uint64_t address) const;

 private:
  ElfFile file_;
  SymbolTable symbols_;
  bool has_go_;
  mutable std::optional<FunctionBounds> bounds_;
  mutable std::optional<DynamicLinking> linking_;
  std::vector<GElf_Shdr> stub_sections_;
  mutable std::map<uint64_t, std::string> pages_;  // of code, by their offset in the file
  mutable std::map<uint64_t, Targets> targets_;    // by the start of their function
};

// Opens each file once in a run, however many probes name it.
const MachineCode& machine_code(const std::string& path);

}  // namespace corescope
