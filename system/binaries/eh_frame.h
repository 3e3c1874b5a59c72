// .eh_frame is a list of records, each with its length in front. A frame description (FDE) gives
// the start and size of one function, and instructions that say how its frame changes. It points
// back to a common entry (CIE), which many functions share. The Linux Standard Base defines both,
// under "Exception Frames".
//
// Code that is built with `-g -fno-asynchronous-unwind-tables` has the same records in
// .debug_frame, with a few differences that section 6.4.1 of the DWARF standard gives.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "system/binaries/elf_file.h"

namespace corescope {

struct EhFrame {
  std::string bytes;     // empty if the file has none
  uint64_t address = 0;  // as linked
};

// Throws Error if the section is not all there, or is over 128 MB.
EhFrame read_eh_frame(const ElfFile& file);

// Empty if the file has none. Throws Error like read_eh_frame.
std::string read_debug_frame(const ElfFile& file);

struct CommonEntry {
  uint64_t code_unit = 1;
  int64_t stack_unit = 1;
  uint64_t return_column = 0;  // the register number that stands for the return address
  uint8_t address_encoding = 0;
  uint8_t exception_table_encoding = 0;
  bool has_optional_fields = false;
  bool is_signal_trampoline = false;
  std::string_view instructions;  // which run before those of each function
};

struct FrameDescription {
  uint64_t address = 0;
  uint64_t size = 0;
  CommonEntry common;
  uint64_t exception_table = 0;  // the address of its language-specific data (LSDA), or 0
  std::string_view instructions;
};

// Calls `visit` for each function that has a size. Throws Error on reaching a damaged record.
void visit_frame_descriptions(std::string_view eh_frame, uint64_t section_address,
                              const std::function<void(const FrameDescription&)>& visit);
void visit_debug_frame(std::string_view debug_frame,
                       const std::function<void(const FrameDescription&)>& visit);

// The places at which a function goes on when one of its calls throws. `function` is its address.
// Throws Error if the table is damaged.
std::vector<uint64_t> read_landing_pads(const ElfFile& file, uint64_t exception_table,
                                        uint64_t function);

}  // namespace corescope
