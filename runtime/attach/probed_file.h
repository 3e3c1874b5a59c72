// A program or library that has uprobes. The kernel knows a uprobe by an inode and an offset in it,
// so the file is held open, and stays the same whatever happens to its name.
#pragma once

#include <deque>
#include <set>
#include <string>

#include "frontend/probes/user/binaries.h"
#include "system/binaries/elf_file.h"
#include "system/kernel/mappings.h"

namespace corescope {

struct ProbedFile {
  // Throws Error if the file is no longer the one that the script was compiled for.
  explicit ProbedFile(const std::string& path);

  const std::string& name() const { return found.binary.name; }
  bool is_mapped_by(const CodeMapping& mapping) const;
  // Whether its size or its time is another than when the script was compiled.
  bool has_been_written() const;

  FoundBinary found;
  Descriptor descriptor;
  ElfFile elf;
  std::set<uint64_t> offsets;  // of the probes
};

using ProbedFileList = std::deque<ProbedFile>;

}  // namespace corescope
