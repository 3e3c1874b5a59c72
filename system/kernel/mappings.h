// The code that a running process has mapped, from /proc.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace corescope {

struct CodeMapping {
  uint32_t pid = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;  // in the file
  uint64_t device = 0;
  uint64_t inode = 0;  // 0 if no file is behind it
  std::string path;    // as the process sees it; also "[vdso]"
  bool is_executable = true;

  // A path that leads to the file from any mount namespace, even once it has been deleted.
  std::string link() const;
};

std::vector<uint32_t> running_processes();
std::vector<CodeMapping> code_mappings(uint32_t pid);
// Those of data too.
std::vector<CodeMapping> all_mappings(uint32_t pid);

}  // namespace corescope
