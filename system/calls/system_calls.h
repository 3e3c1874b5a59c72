// Writes a system call with its arguments, in the notation that strace has made usual:
//
//   openat(AT_FDCWD</tmp>, "a", O_RDONLY|O_CLOEXEC) = 3</tmp/a>
//
// One table (table.cpp) names the kind of each argument. A kind (argument.h) says both what a probe
// must copy (capture.h) and how that is written. `processor` is always as `uname -m` prints it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace corescope::calls {

// The encoded steps of each call, by its number.
std::vector<std::string> capture_plans(std::string_view processor);

// How much of a call is written. Recordings and stdlib/syscall_capture.cs have the same numbers.
enum class Form : uint8_t { arguments, entered, returned };

// Is added to the number of a call that a 32-bit program makes.
constexpr int64_t number_of_32_bit_call = int64_t{1} << 40;

struct CapturedCall {
  Form form;
  int64_t number;
  int64_t result;
  std::string_view capture;
};

// The text is plain ASCII, whatever the process has passed.
void append_system_call(std::string& out, const CapturedCall& call, std::string_view processor);

}  // namespace corescope::calls
