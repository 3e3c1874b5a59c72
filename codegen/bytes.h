// Generates the code that reads, converts and compares values in memory.
//
// A number fits in a register. A string, buffer, struct or tuple does not, so the generated code
// keeps it in memory and passes its address around. Every function here writes the whole of such a
// value and fills the unused bytes with zeros, because the kernel hashes all the bytes of a map
// key: "ab" in a 16-byte string must always be 'a', 'b' and 14 zeros.
#pragma once

#include <optional>

#include "codegen/frame.h"

namespace corescope {

// Whose memory an address is in. With `by_address` the program decides as it runs: the kernel's
// addresses have their top bit set, and any other belongs to the current process.
enum class Memory { kernel, by_address };

// Where a string or a buffer is read from.
struct Origin {
  Reg address;
  Memory memory = Memory::kernel;
  std::optional<Reg> length;
};

// Copies `size` bytes to `to`. If the memory cannot be read, writes zeros and returns true.
Reg read_memory(Ir& ir, Reg to, Reg size, const Origin& origin);
// The same, or only up to a string's NUL. Returns the bytes that it has read, or a negative error.
Reg read_bytes(Ir& ir, Reg to, Reg size, Reg address, bool is_string);
// Reads a string of at most `most` bytes, or as many as fit in `type`. A string that is unreadable
// or too long is counted as a loss at `site`.
void read_string(Frame& frame, Reg to, const Type& type, const Origin& origin, Reg site,
                 uint32_t most = UINT32_MAX);
void read_buffer(Frame& frame, Reg to, const Type& type, const Origin& origin, Reg site);

// A Reg stands for a value either directly or by its address, and `is_word(type)` says which. These
// two move a value of either kind out of and into memory.
Reg load_value(Ir& ir, const Type& type, Reg address);
void store_value(Unit& unit, const Type& type, Reg to, Reg value);

// Extends a C value in the low bytes of `bits` to 64 bits. For an int8, 0xff becomes -1.
Reg word_from_c(const Type& type, Reg bits);

// These must give the same results as `convert` in frontend/types/operators.h.
Reg convert_to_word(Ir& ir, const Type& from, const Type& to, Reg value);
void convert_into(Frame& frame, const Type& from, const Type& to, Reg value, Reg address);

// Reduces the comparison of two values in memory to that of two unsigned words, which it returns.
// Unless `is_ordered` is set, the words are valid only for == and !=, which takes less code.
std::pair<Reg, Reg> compare_bytes(Frame& frame, Reg left, Reg right, uint32_t size, bool is_string,
                                  bool is_ordered);

}  // namespace corescope
