#include "system/kernel/mappings.h"

#include <fmt/core.h>
#include <sys/sysmacros.h>

#include <cstdio>
#include <cstdlib>

#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {

std::string CodeMapping::link() const {
  return fmt::format("/proc/{}/map_files/{:x}-{:x}", pid, start, end);
}

std::vector<uint32_t> running_processes() {
  std::vector<uint32_t> pids;
  for (const std::string& name : list_folder("/proc")) {
    if (const auto pid = parse_number<uint32_t>(name)) pids.push_back(*pid);
  }
  return pids;
}

std::vector<CodeMapping> code_mappings(uint32_t pid) {
  std::vector<CodeMapping> mappings = all_mappings(pid);
  std::erase_if(mappings, [](const CodeMapping& mapping) { return !mapping.is_executable; });
  return mappings;
}

std::vector<CodeMapping> all_mappings(uint32_t pid) {
  std::vector<CodeMapping> mappings;
  std::string text = read_file(fmt::format("/proc/{}/maps", pid)).value_or("");
  if (text.empty()) {  // its first thread may have ended before the others
    const std::vector<std::string> tids = list_folder(fmt::format("/proc/{}/task", pid));
    for (auto tid = tids.begin(); text.empty() && tid != tids.end(); ++tid) {
      text = read_file(fmt::format("/proc/{}/maps", *tid)).value_or("");
    }
  }
  for (const std::string& line : split(text, '\n')) {
    CodeMapping mapping{.pid = pid};
    // "START-END r-xp OFFSET MAJOR:MINOR INODE   PATH"
    const size_t space = line.find(' ');
    if (space == std::string::npos || line.size() < space + 6) continue;
    mapping.is_executable = line[space + 3] == 'x';
    std::string_view rest = line;
    const auto take = [&](int base) {  // a number and the character after it
      const uint64_t number = take_number<uint64_t>(rest, base).value_or(0);
      rest.remove_prefix(rest.empty() ? 0 : 1);
      return number;
    };
    mapping.start = take(16);
    mapping.end = take(16);
    rest = std::string_view(line).substr(space + 6);
    mapping.offset = take(16);
    const uint64_t major = take(16), minor = take(16);
    mapping.device = makedev(major, minor);
    mapping.inode = take(10);
    const size_t path =
        std::min(line.find_first_not_of(' ', line.size() - rest.size()), line.size());
    mapping.path = line.substr(path);
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

}  // namespace corescope
