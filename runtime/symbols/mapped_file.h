// A file that processes have mapped. It is located while one of them lives, but read only when an
// address in it is printed. If it has changed by then, it gives no names rather than wrong ones.
#pragma once

#include <sys/stat.h>

#include <memory>
#include <optional>

#include "system/binaries/elf_file.h"
#include "system/binaries/function_bounds.h"
#include "system/binaries/source_lines.h"
#include "system/kernel/mappings.h"

namespace corescope {

// The parts of an ELF file that are needed to name its addresses.
struct Image {
  SymbolTable symbols;
  FunctionBounds bounds;
  std::unique_ptr<SourceLines> source_lines;  // null unless they were asked for
  std::vector<GElf_Phdr> segments;
  std::string build_id;
  // The offset of a signal trampoline that .eh_frame does not describe, as in arm64's vDSO.
  size_t signal_trampoline = std::string::npos;

  // What the loader added to the linked addresses, given one mapping of the file's code.
  std::optional<uint64_t> bias(const CodeMapping& mapping) const;
};

// An O_PATH descriptor that keeps a file or a folder reachable. Pins may take a quarter of our
// descriptors; beyond that, a new one holds nothing.
class Pin {
 public:
  explicit Pin(const std::string& path);
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin();

  int get() const { return place_.get(); }
  std::string path() const;

 private:
  Descriptor place_;
};

class MappedFile {
 public:
  explicit MappedFile(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  bool is_located() const { return !location_.empty(); }
  bool has_changed() const;  // since it was located
  // Finds a path by which we can reach the file. In case the mapping's process has ended, `parent`
  // names another that probably sees the same files.
  void locate(const CodeMapping& mapping, uint32_t parent);
  // Nothing if the file cannot be read, or is no longer the one that was mapped. `pid` is a process
  // among whose files the debug file may be.
  std::optional<ElfFile> open(uint32_t pid) const;
  // The image is empty if `open` gives nothing.
  Image read(uint32_t pid, bool with_source_lines) const;

 private:
  std::string path_;
  std::string location_;
  std::optional<Pin> pin_;  // if `path_` does not lead us to it
  struct stat status_{};
};

}  // namespace corescope
