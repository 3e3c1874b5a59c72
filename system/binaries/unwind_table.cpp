#include "system/binaries/unwind_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "system/base/diagnostics.h"
#include "system/binaries/debug_files.h"
#include "system/binaries/eh_frame.h"

namespace corescope {
namespace {

// A program runs without this section, so damage to it must not cost the rules of .eh_frame.
void add_debug_frame(const ElfFile& file, UnwindTable& table) {
  try {
    std::string section = read_debug_frame(file);
    if (section.empty()) {  // `strip` removes it, and the debug file keeps it
      const DebugFile debug = find_local_debug_file(file);
      if (!debug.empty()) section = read_debug_frame(debug.open());
    }
    table.fill_gaps_from(rows_of_debug_frame(section));
  } catch (const Error&) {
    return;  // the instructions of its functions may still give their rules
  }
}

UnwindTable described_frames(const ElfFile& file) {
  const char* source = ".eh_frame";
  try {
    const EhFrame section = read_eh_frame(file);
    UnwindTable table = rows_of_eh_frame(section.bytes, section.address);
    source = ".gopclntab";
    if (const auto go = read_go_table(file)) {
      table.fill_gaps_from(rows_of_go_table(*go));
      return table;  // Go's .debug_frame tells no more
    }
    add_debug_frame(file, table);
    return table;
  } catch (const Error& error) {
    throw Error(fmt::format("its {} cannot be read, since {}", source, error.what()));
  }
}

// Rows that are in no code segment are dropped. The last row of each segment is an unknown one.
void change_addresses_to_offsets(const ElfFile& file, UnwindTable& table) {
  std::vector<UnwindTable::Row> rows;
  rows.reserve(table.rows.size() + 2);
  auto row = table.rows.begin();
  uint32_t rule = 0;
  for (const GElf_Phdr& segment : file.segments()) {
    if ((segment.p_flags & PF_X) == 0 || segment.p_filesz == 0) continue;
    if (segment.p_offset >= UINT32_MAX || segment.p_filesz >= UINT32_MAX - segment.p_offset) {
      throw Error("it has code past the limit of 4 GB");
    }
    if (!rows.empty() && segment.p_offset < rows.back().address) {
      throw Error("its code segments are out of order");
    }
    for (; row != table.rows.end() && row->address <= segment.p_vaddr; ++row) rule = row->rule;
    rows.push_back({segment.p_offset, rule});
    for (; row != table.rows.end() && row->address - segment.p_vaddr < segment.p_filesz; ++row) {
      rule = row->rule;
      rows.push_back({row->address - segment.p_vaddr + segment.p_offset, rule});
    }
    rows.push_back({segment.p_offset + segment.p_filesz, 0});
  }
  table.rows = std::move(rows);
}

}  // namespace

static_assert(std::has_unique_object_representations_v<FrameRule>, "a rule has no padding");

size_t RuleSet::ByBytes::operator()(const FrameRule& rule) const {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(&rule), sizeof rule});
}

bool RuleSet::ByBytes::operator()(const FrameRule& left, const FrameRule& right) const {
  return std::memcmp(&left, &right, sizeof left) == 0;
}

uint32_t RuleSet::number(const FrameRule& rule) {
  uint32_t& recent = recent_[(rule.offset / 8 * 61U + rule.frame_pointer.where * 7U +
                              rule.second_base.where + rule.base * 128U) %
                             recent_.size()];
  if (recent < rules_.size() && ByBytes()(rules_[recent], rule)) return recent;
  const auto [entry, is_new] = numbers_.try_emplace(rule, rules_.size());
  if (is_new) rules_.push_back(rule);
  return recent = entry->second;
}

void UnwindTable::add(uint64_t address, const FrameRule& rule) {
  while (!rows.empty() && rows.back().address >= address) rows.pop_back();
  const uint32_t number = rule.kind == frame_unknown ? 0 : rules.number(rule);
  if (rows.empty() || rows.back().rule != number) rows.push_back({address, number});
  if (rows.size() > most_rows || number >= most_rules) {
    throw Error(fmt::format("it passes the limit of {} rows or {} distinct rules for one file",
                            most_rows, most_rules));
  }
}

void UnwindTable::fill_gaps_from(const UnwindTable& other) {
  if (other.rows.empty()) return;
  std::vector<uint32_t> renumbered;
  for (const FrameRule& rule : other.rules.all()) renumbered.push_back(rules.number(rule));
  std::vector<Row> merged;
  merged.reserve(rows.size() + other.rows.size());
  const Row* ours = rows.data();
  const Row* theirs = other.rows.data();
  const Row* const our_end = ours + rows.size();
  const Row* const their_end = theirs + other.rows.size();
  for (uint32_t our_rule = 0, their_rule = 0; ours != our_end || theirs != their_end;) {
    const bool ours_is_next =
        theirs == their_end || (ours != our_end && ours->address <= theirs->address);
    const uint64_t address = ours_is_next ? ours->address : theirs->address;
    if (ours_is_next) our_rule = ours++->rule;
    if (theirs != their_end && theirs->address == address) their_rule = renumbered[theirs++->rule];
    const uint32_t rule = our_rule != 0 ? our_rule : their_rule;
    if (merged.empty() || merged.back().rule != rule) merged.push_back({address, rule});
  }
  rows = std::move(merged);
}

UnwindTable read_unwind_table(const ElfFile& file) {
  if (!file.is_native()) throw Error("it is not a 64-bit program of this architecture");
  UnwindTable table = described_frames(file);
  table.fill_gaps_from(guess_frames(file, table));
  change_addresses_to_offsets(file, table);
  return table;
}

}  // namespace corescope
