#include "runtime/symbols/moved_code.h"

#include <fmt/core.h>

#include <algorithm>

#include "system/base/diagnostics.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

bool is_anonymous(const CodeMapping& mapping) {
  return (mapping.inode == 0 && !mapping.path.starts_with("[v")) ||
         mapping.path.starts_with("/anon_hugepage");
}

// Where exec put the program's code: the fields `startcode` and `endcode` of proc_pid_stat(5).
std::pair<uint64_t, uint64_t> range_of_code(uint32_t pid) {
  constexpr size_t start_field = 24;  // counted from the end of the name, which may hold spaces
  const std::string text = read_file(fmt::format("/proc/{}/stat", pid)).value_or("");
  const std::vector<std::string> fields = split(text.substr(text.rfind(')') + 1), ' ');
  if (fields.size() <= start_field + 1) return {};
  return {parse_number<uint64_t>(fields[start_field]).value_or(0),
          parse_number<uint64_t>(fields[start_field + 1]).value_or(0)};
}

void attribute_to_program(CodeMapping& mapping, uint64_t start_of_code) {
  const std::string link = fmt::format("/proc/{}/exe", mapping.pid);
  try {
    const ElfFile program(link);
    const uint64_t first_offset = offset_of_code(program);
    mapping.start = std::max(mapping.start, start_of_code);
    mapping.offset = first_offset + (mapping.start - start_of_code);
    mapping.device = program.status().st_dev;
    mapping.inode = program.status().st_ino;
    mapping.path = program.name();
  } catch (const Error&) {
    return;  // the process has ended
  }
}

}  // namespace

uint64_t offset_of_code(const ElfFile& program) {
  const auto code = std::ranges::find_if(
      program.segments(), [](const GElf_Phdr& segment) { return (segment.p_flags & PF_X) != 0; });
  return code != program.segments().end() ? code->p_offset : 0;
}

std::vector<CodeMapping> original_code_mappings(uint32_t pid) {
  std::vector<CodeMapping> mappings = code_mappings(pid);
  if (std::ranges::none_of(mappings, is_anonymous)) return mappings;
  const auto [start, end] = range_of_code(pid);
  for (CodeMapping& mapping : mappings) {
    if (is_anonymous(mapping) && mapping.start < end && start < mapping.end) {
      attribute_to_program(mapping, start);
    }
  }
  return mappings;
}

}  // namespace corescope
