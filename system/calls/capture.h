// What a probe copies out of a system call, so that user space can write the call as text.
//
// A probe knows nothing of any one call. It looks up the call's *plan*, a few steps such as "copy
// the string at argument 1", and follows it (stdlib/syscall_capture.cs). So one small BPF program
// serves all calls. The result is a *capture*: 17 words, and then the pieces that were copied.
//
//   openat(AT_FDCWD, "a", O_RDONLY) = 3
//   words:  -100, 0x5000, 0, ...      pieces: descriptor -100 at the entry: "/tmp"
//                                             memory at 0x5000 at the entry: "a"
//                                             descriptor 3 at the exit: "/tmp/a"
//
// Pieces are found by address, as a debugger would find them in the process. So a recording can
// still be read after a plan has changed, and what is missing is written as a plain number.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace corescope::calls {

// The words of a capture. The first six are the arguments.
namespace word {
constexpr int result = 6;
constexpr int loaded = 7;  // and the six after it
constexpr int counted = 13;
constexpr int one = 14;
constexpr int two = 15;
constexpr int shown_bytes = 16;  // how much of a buffer is copied
constexpr int count = 17;
// In the steps of a kind of argument, until its place in a call is known:
constexpr int self = -1;
constexpr int next = -2;
}  // namespace word

// stdlib/syscall_capture.cs has the same numbers.
enum class Action : uint8_t {
  descriptor,   // the path of the descriptor `from`
  text,         // the string at `from`
  data,         // the start of a buffer of `count` bytes
  bytes,        // `count` elements of `size` bytes
  bits,         // a set of `count` bits
  load,         // `size` bytes, and also into the loaded words, where further steps find them
  descriptors,  // from here on, for each element of an array: the path of the descriptor in it
  vectors,      // the start of the buffer that a struct iovec describes
  texts,        // the start of the string that it points to, as a piece at the element's address
  count,        // nothing; the counted word gets one more than the elements before a null pointer
};

enum class When : uint8_t { entry = 1, exit = 2, after_exec = 4 };

constexpr uint16_t any_command = 0xfefe;

struct Step {
  When when;
  Action action;
  int size = 1;
  int count = word::one;
  int from = word::self;
  uint16_t command = any_command;  // what argument 1 must be, for calls like ioctl
};

// Eight bytes, none of which is zero, so that a plan can be a string.
std::string encoded(const Step& step);

// Reads a capture, which may come from a damaged file.
class Capture {
 public:
  explicit Capture(std::string_view bytes);

  uint64_t word(int index) const;
  // The bytes at an address; empty if there are fewer than `least`.
  std::string_view memory(When when, uint64_t address, size_t least = 1) const;
  // With its NUL, unless it was cut. An array's null pointer gives an empty one.
  std::optional<std::string_view> text(When when, uint64_t address) const;
  std::string_view descriptor_path(When when, int fd) const;

 private:
  std::optional<std::string_view> piece(When when, bool is_descriptor, uint64_t key) const;

  std::string_view bytes_;
};

// The number at an offset of some bytes, or 0 if they end before it.
template <typename Number>
Number number_at(std::string_view bytes, size_t offset) {
  Number number = 0;
  if (offset + sizeof number <= bytes.size()) {
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number, offset);
  }
  return number;
}

}  // namespace corescope::calls
