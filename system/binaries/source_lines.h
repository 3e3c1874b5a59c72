// Source lines and inlined calls, from a binary's DWARF.
//
// libdw is large and trusts its input, so it runs in a child process. Addresses turn up one by one
// as stacks are printed, so the child stays for as long as this object, and answers over a socket.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "system/base/owned.h"
#include "system/binaries/elf_file.h"

namespace corescope {

struct SourceFrame {
  std::string function;  // mangled, if the language mangles
  std::string file;      // empty if it is not known
  uint32_t line = 0;
};

class SourceLines {
 public:
  explicit SourceLines(const ElfFile& binary);
  SourceLines(const SourceLines&) = delete;
  SourceLines& operator=(const SourceLines&) = delete;
  ~SourceLines();

  // The inlined calls that an address (as linked) lies in, innermost first, and last the function
  // that holds them. Empty without DWARF, and, after one warning, if the DWARF cannot be read.
  const std::vector<SourceFrame>& at(uint64_t address);

 private:
  void stop_reader();

  std::string name_;
  pid_t reader_ = -1;
  Descriptor socket_;
  std::unordered_map<uint64_t, std::vector<SourceFrame>> answers_;
};

// "corescope_open_source_lines" in the module source_lines. `supplement` is -1 if the DWARF needs
// no supplementary file. It leaves `find` empty if libdw refuses the file.
using FindSourceFrames = std::function<std::vector<SourceFrame>(uint64_t address)>;
using OpenSourceLines = void(int dwarf_file, int supplement, FindSourceFrames& find);

}  // namespace corescope
