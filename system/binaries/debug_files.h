// Finds the file with the symbols and DWARF that were split from a binary.
//
// A debug file from another build is worse than none: its addresses would put probes in the middle
// of instructions. So every candidate is checked against the binary, and one that fails is passed
// over with a warning. A build id is easy to copy, so the file must also be one that nobody can
// write who could not write the binary too.
#pragma once

#include <string>

#include "system/binaries/elf_file.h"

namespace corescope {

// A file that was found, or none. It is held open, so it stays the one that was checked, and stays
// in reach after the process through whose root it was found has ended.
struct DebugFile {
  Descriptor place = Descriptor();
  std::string name, root;  // as in ElfOptions

  bool empty() const { return !place; }
  std::string path() const;  // which leads to it while this object lives; "" if it is empty
  ElfFile open() const;
};

// The binary's separate debug file.
DebugFile find_debug_file(const ElfFile& binary);

// The same with no download and no warnings, for unwind tables. Those are made in a hurry, and also
// for files that no stack will ever show.
DebugFile find_local_debug_file(const ElfFile& binary);

// The file that holds the binary's DWARF: the binary itself, or its debug file.
DebugFile find_dwarf_file(const ElfFile& binary);

// Distributions run dwz, which moves what several debug files have in common to a supplementary
// file. This gives the one that `dwarf_file` needs.
DebugFile find_supplementary_file(const ElfFile& dwarf_file);

// For --debuginfo: one more folder that is searched for the rest of the run.
void add_debug_folder(const std::string& folder);

// Why `debug` does not describe `binary`, or "" if their build ids and the places of their code
// agree as far as they have them.
std::string difference_in_build(const ElfFile& binary, const ElfFile& debug);

}  // namespace corescope
