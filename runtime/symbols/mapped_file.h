// A file that processes have mapped. It is located while one of them lives, but read only when an
// address in it is printed. If it has changed by then, it gives no names rather than wrong ones.
#pragma once

#include <sys/stat.h>

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

  bool is_lost = false;  // the file is out of reach, or is no longer the one that was mapped

  // What the loader added to the linked addresses, given one mapping of the file's code.
  std::optional<uint64_t> bias(const CodeMapping& mapping) const;
};

// An O_PATH descriptor that keeps a file or a folder reachable. Pins may take a quarter of our
// descriptors; beyond that, a new one holds nothing.
class Pin {
 public:
  explicit Pin(Descriptor place);
  Pin(const Pin&) = delete;
  Pin& operator=(const Pin&) = delete;
  ~Pin();

  explicit operator bool() const { return static_cast<bool>(place_); }
  std::string path() const;

 private:
  Descriptor place_;
};

// The root folders in which the files of a process may be found, best first. Once it has ended,
// its parent probably sees the same files, and failing that we may.
std::vector<std::string> likely_roots(uint32_t pid, uint32_t parent);

// One thread may call `locate` while another uses the rest.
class MappedFile {
 public:
  // `time` is when it was mapped, or any later moment at which it still was.
  MappedFile(const CodeMapping& mapping, uint64_t time);
  ~MappedFile();

  const std::string& path() const { return path_; }
  uint64_t inode() const { return inode_; }
  bool is_located() const { return is_located_; }
  bool has_changed() const;  // since it was mapped
  bool is_same_as(const MappedFile& other) const;
  // Finds a way to reach the file, unless it has one.
  void locate(const CodeMapping& mapping, uint32_t parent);
  // Nothing if the file cannot be read, or is no longer the one that was mapped. `pid` is a process
  // among whose files the debug file may be.
  std::optional<ElfFile> open(uint32_t pid) const;
  // The image is empty if `open` gives nothing.
  Image read(uint32_t pid, bool with_source_lines) const;

 private:
  bool settle_on(Descriptor place, const CodeMapping& mapping, uint32_t parent);

  const std::string path_;
  const uint64_t inode_, mapped_at_;
  std::atomic<bool> was_overwritten_ = false;  // before it could be located
  std::atomic<bool> is_located_ = false;       // after which the rest does not change
  std::string location_;
  std::optional<Pin> pin_;     // if `path_` does not lead us to it, or soon may not
  uint64_t spare_bytes_ = 0;   // its size, if it is pinned only in case it is deleted
  std::shared_ptr<Pin> root_;  // of its container, where its debug file may be
  struct stat status_{};
};

}  // namespace corescope
