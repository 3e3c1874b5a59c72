// The unwind tables that are in the kernel: one for each file, shared by all processes that map it.
// A table stays until the run ends.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "runtime/unwind/interpreter_frames.h"
#include "runtime/unwind/shared_maps.h"
#include "system/base/diagnostics.h"
#include "system/binaries/unwind_table.h"

namespace corescope {

class TableStore {
 public:
  // Starts with the table of the vDSO. Throws Error.
  TableStore(bpf_object* object, const KernelLayout& layout, InterpreterFrames& interpreter);

  // Loads the table of the file at `path`, unless it has one. `name` is its path as seen from the
  // folder `root`, for warnings and to find its debug file. False if the file cannot be opened.
  bool add(const std::string& path, const std::string& name, const std::string& root = "");
  // For a file that cannot be opened, so that probes stop asking for it.
  void add_unreachable(const FileIdentity& file, const std::string& name);

  bool has(const FileIdentity& file) const { return warnings_.contains(file); }
  bool is_half_full() const { return nodes_used_ >= most_nodes_ / 2; }
  // Prints what is wrong with a file. That waits until a stack passes through it, since many files
  // are loaded only in case one does.
  void warn_about(const FileIdentity& file) const;

 private:
  struct Warning {
    std::string message, help;
  };
  struct ByBytes {
    bool operator()(const FileIdentity& left, const FileIdentity& right) const;
  };

  std::optional<FileIdentity> identify(const void* address) const;
  void add_elf(const FileIdentity& identity, const ElfFile& file, const std::string& name);
  FileTable store(const UnwindTable& table);
  std::vector<TableRow> store_level(const std::vector<TableRow>& rows);
  void publish(const FileIdentity& file, FileTable table, Warning warning = {});
  void publish_failure(const FileIdentity& file, const std::string& name, const Error& error);
  uint32_t next_id() const { return warnings_.size() + 1; }

  int identify_program_, shared_, files_, nodes_, rules_;
  InterpreterFrames& interpreter_;
  uint32_t most_nodes_;
  uint32_t nodes_used_ = 0;
  RuleSet stored_rules_;
  std::map<FileIdentity, Warning, ByBytes> warnings_;  // for every file; most are empty
};

}  // namespace corescope
