// Finds the file with the symbols and DWARF that were split from a binary.
//
// A debug file from another build is worse than none: its addresses would put probes in the middle
// of instructions. So every candidate is checked against the binary, and one that fails is passed
// over with a warning.
#pragma once

#include <string>

#include "system/binaries/elf_file.h"

namespace corescope {

// The path of the binary's separate debug file, or "" if there is none.
std::string find_debug_file(const ElfFile& binary);

// The path of the file that holds the binary's DWARF: the binary itself, its debug file, or "".
std::string find_dwarf_file(const ElfFile& binary);

// Distributions run dwz, which moves what several debug files have in common to a supplementary
// file. This gives the path of the one that `dwarf_file` needs, or "".
std::string find_supplementary_file(const ElfFile& dwarf_file);

// For --debuginfo: one more folder that is searched for the rest of the run.
void add_debug_folder(const std::string& folder);

// Why `debug` does not describe `binary`, or "" if their build ids and the places of their code
// agree as far as they have them.
std::string difference_in_build(const ElfFile& binary, const ElfFile& debug);

}  // namespace corescope
