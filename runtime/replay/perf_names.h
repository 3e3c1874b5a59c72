// Names the addresses in a file of perf. That has only the paths of the files that each process has
// mapped, so the names come from this machine, as they do in `perf report`. A file or a kernel that
// is not provably the recorded one names nothing, and those addresses are counted.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/replay/trace_file.h"
#include "runtime/symbols/symbols.h"
#include "system/binaries/elf_file.h"
#include "system/binaries/symbol_table.h"

namespace corescope {

class PerfNames : public RecordedNames {
 public:
  // `written_at` is when the recording was last written, in seconds since 1970.
  PerfNames(std::string release, int64_t written_at)
      : release_(std::move(release)), written_at_(written_at) {}

  void learn(std::string_view mapping_news);
  // A number for the program that a process runs now. It takes the place of ProcessId::started_at.
  uint64_t program_of(uint32_t pid) { return program_by_pid_[pid]; }

  Symbol kernel(uint64_t address) override;
  std::vector<Symbol> user(const ProcessId& process, uint64_t address,
                           bool is_return_address) override;
  uint64_t unnamed_addresses() const { return unnamed_.size(); }

 private:
  struct Region {
    MappingNews place;
    std::string path;
  };
  struct Binary {
    std::unique_ptr<ElfFile> file;  // null if it is not the recorded one
    SymbolTable symbols;
  };

  const Binary& binary_of(const Region& region);

  std::string release_;
  int64_t written_at_;
  bool is_this_kernel_ = false;
  Symbols this_machine_;
  std::vector<std::vector<Region>> programs_ = {{}};
  std::unordered_map<uint32_t, uint64_t> program_by_pid_;
  std::map<std::pair<std::string, uint64_t>, Binary> binaries_;  // by path and inode
  std::set<uint64_t> unnamed_;
};

}  // namespace corescope
