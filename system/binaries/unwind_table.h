// All that a file says about its call frames, reduced to sorted rows that a probe can search. A
// row's rule holds from its address up to the next row's. This function makes four rows:
//
//   0x1130  push %rbx        CFA = rsp + 8
//   0x1131  call work        CFA = rsp + 16, rbx saved at CFA - 16
//   0x1136  pop %rbx
//   0x1137  ret              CFA = rsp + 8
//   0x1138                   unknown
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "system/arch/call_frames.h"
#include "system/binaries/go_functions.h"

namespace corescope {

// Numbers the distinct rules. Number 0 is the unknown frame.
class RuleSet {
 public:
  RuleSet() { number({}); }

  uint32_t number(const FrameRule& rule);
  const std::vector<FrameRule>& all() const { return rules_; }

 private:
  struct ByBytes {
    size_t operator()(const FrameRule& rule) const;
    bool operator()(const FrameRule& left, const FrameRule& right) const;
  };

  std::vector<FrameRule> rules_;
  std::unordered_map<FrameRule, uint32_t, ByBytes, ByBytes> numbers_;
  // A cache in front of `numbers_`, since a file repeats a few hundred rules in all its rows.
  std::array<uint32_t, 1024> recent_{};
};

struct UnwindTable {
  static constexpr size_t most_rows = size_t{8} << 20;
  static constexpr size_t most_rules = 16384;

  struct Row {
    uint64_t address;
    uint32_t rule;
  };

  // Makes `rule` hold from `address` on, in place of any rows from there on. Throws Error past the
  // limits above.
  void add(uint64_t address, const FrameRule& rule);
  // Takes the rules of `other` wherever this table's are unknown.
  void fill_gaps_from(const UnwindTable& other);

  std::vector<Row> rows;
  RuleSet rules;
};

// The rows of this table have offsets in the file for addresses, since that is what a mapping
// tells. Throws Error if the file's unwind information is damaged or too large.
UnwindTable read_unwind_table(const ElfFile& file);

struct CodeBytes {
  uint64_t address;
  std::string bytes;
};

// The sources that it combines. Their rows have the addresses that the file was linked for.
UnwindTable rows_of_eh_frame(std::string_view bytes, uint64_t address);
UnwindTable rows_of_debug_frame(std::string_view bytes);
UnwindTable rows_of_go_table(const GoTableBytes& go);
// `code` is a part of the file, in the order of its addresses.
UnwindTable rows_of_instructions(const ElfFile& file, const std::vector<CodeBytes>& code);
UnwindTable guess_frames(const ElfFile& file, const UnwindTable& known);

}  // namespace corescope
