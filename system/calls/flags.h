// Writes numbers with the names that C programs use for them: 0x80002 as "O_RDWR|O_CLOEXEC".
//
// A set of names is a list of words:
//
//   NAME         the bit after the one before it, starting at 1
//   NAME=0x30    these bits, if all are set. With the value 0, the name of "no flag at all"
//   &0xf         the names that follow are not flags but the values of these bits, counted from 0
//   &            the same for the whole number
//   |            the names that follow are flags again
//
// So "&3 O_RDONLY O_WRONLY O_RDWR | O_CREAT=0x40 O_EXCL" describes the first flags of open().
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corescope {

// The sets that are built in, such as "open".
std::vector<std::string> flag_set_names();

// Whether `set` is the name of a set that is built in, or a well-formed list.
bool is_flag_set(std::string_view set);

// Bits that have no name follow in hexadecimal. `processor` is as `uname -m` prints it.
void append_flags(std::string& out, std::string_view set, uint64_t bits,
                  std::string_view processor);

}  // namespace corescope
