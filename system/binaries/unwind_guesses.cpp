// Rules for code that has no unwind information, where its bytes or its section leave little doubt.
// Node.js, for one, holds megabytes of generated code that keeps frame pointers and has no FDE.
#include <algorithm>
#include <string>

#include "system/arch/code_patterns.h"
#include "system/arch/instruction.h"
#include "system/binaries/elf_file.h"
#include "system/binaries/unwind_table.h"

namespace corescope {
namespace {

// A larger gap is read in pieces. Chromium has one of over 200 MB.
constexpr uint64_t largest_piece = uint64_t{16} << 20;
// Deriving rules from a megabyte of instructions takes about a tenth of a second. A gap that keeps
// frame pointers gains little by that, so it gets only a small share.
constexpr uint64_t most_derived_bytes = uint64_t{16} << 20;
constexpr uint64_t most_derived_with_frame_pointers = uint64_t{1} << 20;
// Code is taken to keep frame pointers if it has a prologue for each so many bytes.
constexpr uint64_t bytes_per_prologue = 8192;

struct Gap {
  uint64_t start, end;
  FrameRule before;  // the rule that ends where the gap starts
};

// Compilers align functions to at most 64 bytes.
bool may_be_padding(const Gap& gap) {
  return gap.end - gap.start < std::min<uint64_t>(gap.end & -gap.end, 64);
}

std::vector<Gap> gaps_in(const UnwindTable& known, uint64_t start, uint64_t end) {
  std::vector<Gap> gaps;
  const auto add = [&](uint64_t from, uint64_t to, uint32_t rule_before) {
    Gap gap{std::max(from, start), std::min(to, end), known.rules.all()[rule_before]};
    if (gap.start >= gap.end || may_be_padding(gap)) return;
    for (; gap.end - gap.start > largest_piece; gap.start += largest_piece) {
      gaps.push_back({gap.start, gap.start + largest_piece, gap.before});
    }
    gaps.push_back(gap);
  };
  const UnwindTable::Row* rows = known.rows.data();
  const size_t count = known.rows.size();
  add(0, count == 0 ? end : rows[0].address, 0);
  for (size_t i = 0; i < count; ++i) {
    if (rows[i].rule != 0) continue;
    add(rows[i].address, i + 1 < count ? rows[i + 1].address : end, i > 0 ? rows[i - 1].rule : 0);
  }
  return gaps;
}

using Matches = std::vector<std::pair<uint64_t, const CodePattern*>>;  // each with its address

void add_matches(const CodePattern& pattern, const CodeBytes& code, Matches& matches) {
  for (size_t at = 0; (at = code.bytes.find(pattern.bytes, at)) != std::string::npos; ++at) {
    matches.emplace_back(code.address + at, &pattern);
  }
}

void add_rows(Matches matches, const FrameRule& elsewhere, UnwindTable& table) {
  std::ranges::sort(matches);
  for (const auto& [address, pattern] : matches) {
    for (const auto& [distance, rule] : pattern->steps) table.add(address + distance, rule);
    table.add(address + pattern->end, elsewhere);
  }
}

// The code that the kernel starts a thread in, or returns from a signal handler through, does not
// behave like a function.
void add_special_frames(const Gap& gap, const CodeBytes& code, UnwindTable& table) {
  constexpr size_t longest_end_of_clone = 32;
  if (code.bytes.starts_with(code_patterns().system_call) &&
      code.bytes.size() <= longest_end_of_clone && gap.before.kind == frame_plain) {
    FrameRule rule = gap.before;
    rule.kind = frame_cloning;
    table.add(gap.start, rule);
    table.add(gap.end, {});
    return;
  }
  Matches trampolines;
  add_matches(code_patterns().signal_return, code, trampolines);
  add_rows(std::move(trampolines), {}, table);
}

// False if the code does not seem to keep frame pointers.
bool add_frame_pointers(const CodeBytes& code, UnwindTable& table) {
  Matches matches;
  add_matches(code_patterns().prologue, code, matches);
  if (matches.size() * bytes_per_prologue < code.bytes.size()) return false;
  for (const CodePattern& pattern : code_patterns().without_frame) {
    add_matches(pattern, code, matches);
  }
  table.add(code.address, frame_pointer_rule);
  // Near the limit of rows, one rule for all the code is better than no table.
  if (table.rows.size() + 3 * matches.size() < UnwindTable::most_rows * 3 / 4) {
    add_rows(std::move(matches), frame_pointer_rule, table);
  }
  table.add(code.address + code.bytes.size(), {});
  return true;
}

// The first instruction of a function has the same rule everywhere. It is also where a thread waits
// while the kernel reads in a page of code, so many samples of a short process land there.
UnwindTable entry_points_of(const ElfFile& file) {
  constexpr uint64_t plt_entry_bytes = 16;
  constexpr uint64_t longest_plt = plt_entry_bytes << 18;
  std::vector<uint64_t> entries;
  for (const char* name : {".init", ".fini"}) {
    if (const auto section = file.section(name)) entries.push_back(section->sh_addr);
  }
  if (const auto plt = file.section(".plt")) {  // for which lld writes no FDE
    const uint64_t size = std::min(plt->sh_size, longest_plt);
    for (uint64_t at = plt_header_bytes; at < size; at += plt_entry_bytes) {
      entries.push_back(plt->sh_addr + at);
    }
  }
  std::ranges::sort(entries);
  UnwindTable table;
  for (const uint64_t address : entries) {
    table.add(address, function_entry_rule);
    table.add(address + 1, {});
  }
  return table;
}

// Whether the function returns, calls nothing and never moves the stack pointer.
bool is_frameless(std::string_view code, uint64_t address) {
  bool returns = false;
  for (size_t at = 0; at < code.size();) {
    const std::optional<Instruction> one =
        native_instructions.decode(code.substr(at), address + at);
    if (!one || one->stack_growth != 0 || one->flow == Instruction::Flow::call) return false;
    returns |= one->flow == Instruction::Flow::returns;
    at += one->size;
  }
  return returns;
}

// The rule of its first instruction holds for all of such a function. arm64's vDSO has no unwind
// information, and the frame pointer would lead from its clock_gettime past that of the C library.
UnwindTable frameless_exports_of(const ElfFile& file, const GElf_Shdr& text) {
  constexpr uint64_t largest_text = 64 << 10;
  UnwindTable table;
  if (text.sh_size > largest_text) return table;
  const std::string code = file.read(text.sh_offset, text.sh_size);
  SymbolTable symbols;
  file.add_symbols(".dynsym", symbols);
  symbols.sort();
  uint64_t scanned_to = 0;  // the symbols of a damaged file may overlap
  for (const SymbolTable::Entry& symbol : symbols.entries) {
    const uint64_t start = symbol.address - text.sh_addr;
    if (start < scanned_to || start >= code.size()) continue;
    scanned_to = start + symbol.size;
    if (!is_frameless(std::string_view(code).substr(start, symbol.size), symbol.address)) continue;
    table.add(symbol.address, function_entry_rule);
    table.add(symbol.address + symbol.size, {});
  }
  return table;
}

}  // namespace

UnwindTable guess_frames(const ElfFile& file, const UnwindTable& known) {
  UnwindTable table = entry_points_of(file);
  const std::optional<GElf_Shdr> text = file.section(".text");
  if (!text) return table;
  if (known.rows.empty()) table.fill_gaps_from(frameless_exports_of(file, *text));
  UnwindTable special;
  UnwindTable frame_pointers;
  std::vector<CodeBytes> to_derive;
  uint64_t derived_bytes = 0;
  const uint64_t size = std::min({text->sh_size, file.size(), uint64_t{UINT32_MAX}});
  for (const Gap& gap : gaps_in(known, text->sh_addr, text->sh_addr + size)) {
    CodeBytes code{gap.start,
                   file.read(gap.start - text->sh_addr + text->sh_offset, gap.end - gap.start)};
    if (code.bytes.empty()) continue;
    add_special_frames(gap, code, special);
    const uint64_t limit = add_frame_pointers(code, frame_pointers)
                               ? most_derived_with_frame_pointers
                               : most_derived_bytes;
    if (derived_bytes + code.bytes.size() > limit) continue;
    derived_bytes += code.bytes.size();
    to_derive.push_back(std::move(code));
  }
  table.fill_gaps_from(special);
  table.fill_gaps_from(rows_of_instructions(file, to_derive));
  table.fill_gaps_from(frame_pointers);
  return table;
}

}  // namespace corescope
