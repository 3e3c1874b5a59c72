// The rules that are derived from instructions, against those that the compiler wrote for the same
// code.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "system/arch/instruction.h"
#include "system/binaries/eh_frame.h"
#include "system/binaries/unwind_table.h"

namespace corescope {
namespace {

FrameRule rule_at_address(const UnwindTable& table, uint64_t address) {
  const auto later = std::ranges::upper_bound(table.rows, address, {}, &UnwindTable::Row::address);
  return later == table.rows.begin() ? FrameRule{} : table.rules.all()[later[-1].rule];
}

struct RuleComparison {
  size_t described = 0, derived = 0;  // of the instructions
  std::vector<uint64_t> wrong;
};

// A function with a frame pointer has two right rules, so only those with one base are compared.
RuleComparison compare_rules(const std::string& path) {
  const ElfFile file(path);
  const EhFrame section = read_eh_frame(file);
  const UnwindTable written = rows_of_eh_frame(section.bytes, section.address);
  const GElf_Shdr text = file.section(".text").value();
  const std::string code = file.read(text.sh_offset, text.sh_size);
  const UnwindTable derived = rows_of_instructions(file, {{text.sh_addr, code}});
  RuleComparison result;
  for (size_t at = 0; at < code.size();) {
    const auto one =
        x86_64_instructions.decode(std::string_view(code).substr(at), text.sh_addr + at);
    at += one ? one->size : 1;
    if (!one || one->is_padding) continue;
    const FrameRule truth = rule_at_address(written, one->address);
    const FrameRule ours = rule_at_address(derived, one->address);
    if (truth.kind != frame_plain) continue;
    ++result.described;
    if (ours.kind == frame_unknown) continue;
    ++result.derived;
    const auto is_misplaced = [&](SavedRegister FrameRule::* saved) {
      return (ours.*saved).place == place_near_cfa && (truth.*saved).place == place_near_cfa &&
             (ours.*saved).where != (truth.*saved).where;
    };
    if (ours.kind != frame_plain || (ours.base == truth.base && ours.offset != truth.offset) ||
        is_misplaced(&FrameRule::frame_pointer) || is_misplaced(&FrameRule::second_base)) {
      result.wrong.push_back(one->address);
    }
  }
  return result;
}

TEST(DerivedFrames, AgreeWithTheCompiler) {
  if (native_processor.elf_machine != EM_X86_64) GTEST_SKIP() << "needs x86-64";
  Dl_info library{};
  ASSERT_NE(dladdr(reinterpret_cast<void*>(&elf_begin), &library), 0);
  const char* chosen = getenv("CORESCOPE_TEST_BINARY");
  const RuleComparison result = compare_rules(chosen != nullptr ? chosen : library.dli_fname);
  printf("%zu instructions, %zu derived, %zu wrong\n", result.described, result.derived,
         result.wrong.size());
  EXPECT_GT(result.derived, result.described * 95 / 100);
  EXPECT_EQ(result.wrong, std::vector<uint64_t>());
}

}  // namespace
}  // namespace corescope
