// A file that processes have mapped. It is found while one of them lives, and read only when an
// address in it is printed. If it has changed by then, it gives no names rather than wrong ones.
#pragma once

#include <sys/stat.h>

#include "system/binaries/elf_file.h"
#include "system/kernel/mappings.h"

namespace corescope {

// What naming an address needs of an ELF file.
struct Image {
  SymbolTable symbols;
  std::vector<GElf_Phdr> segments;
  std::string build_id;

  // What the loader added to the linked addresses, given one mapping of the file's code.
  std::optional<uint64_t> bias(const CodeMapping& mapping) const;
};

// An O_PATH descriptor that keeps a file or a folder reachable. Only so many are held at once.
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
  // `parent` is a process that probably sees the same files, for when the mapping's has ended.
  void locate(const CodeMapping& mapping, uint32_t parent);
  // Without names or segments if the file cannot be read.
  Image read(uint32_t pid) const;

 private:
  std::string path_;
  std::string location_;
  std::optional<Pin> pin_;  // if `path_` does not lead us to it
  struct stat status_{};
};

}  // namespace corescope
