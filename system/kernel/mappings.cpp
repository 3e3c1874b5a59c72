#include "system/kernel/mappings.h"

#include <fmt/core.h>
#include <sys/sysmacros.h>

#include <cinttypes>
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
    unsigned major = 0;
    unsigned minor = 0;
    int path = 0;
    if (sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*c%*cx%*c %" SCNx64 " %x:%x %" SCNu64 " %n",
               &mapping.start, &mapping.end, &mapping.offset, &major, &minor, &mapping.inode,
               &path) != 6) {
      continue;
    }
    mapping.device = makedev(major, minor);
    mapping.path = line.substr(path);
    mappings.push_back(std::move(mapping));
  }
  return mappings;
}

}  // namespace corescope
