// The kinds of argument, such as `path` and `sockaddr`, and the Writer with which they write one.
#pragma once

#include <fmt/format.h>

#include <iterator>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "system/calls/capture.h"
#include "system/calls/system_calls.h"

namespace corescope::calls {

class Writer {
 public:
  Writer(std::string& out, const CapturedCall& call, std::string_view processor)
      : out(out), call(call), capture(call.capture), processor(processor) {}

  // The argument at hand, or one of those after it.
  uint64_t value(int later = 0) const {
    return index == word::result ? call.result : capture.word(index + later);
  }
  bool has_succeeded() const;
  bool is_arm64() const { return processor == "aarch64"; }
  uint64_t shown_bytes() const { return capture.word(word::shown_bytes); }

  // The bytes at an address. If `least` of them were not captured, it writes the address instead.
  std::string_view bytes_or_address(uint64_t address, size_t least);
  std::string_view bytes_or_address(size_t least) { return bytes_or_address(value(), least); }

  template <typename... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(out), format, std::forward<Values>(values)...);
  }
  void address(uint64_t address);
  void flags(std::string_view set, uint64_t bits);
  void descriptor(int fd, When when);
  void descriptor_path(int fd, When when);
  void quoted(std::string_view bytes, bool is_cut = false);
  // A string of a capture, which is cut if it has no NUL.
  void string(std::string_view bytes);
  void buffer(uint64_t address, uint64_t length);
  void signal(uint64_t number, std::string_view prefix = "SIG");
  void time(std::string_view bytes, std::string_view fraction = "nsec");

  // Writes "[a, b, ...]". `element` is given the bytes of each one that was captured.
  template <typename Element>
  void array(uint64_t start, uint64_t count, size_t size, const Element& element) {
    const std::string_view bytes = count == 0 && start != 0 ? "" : bytes_or_address(start, size);
    if (bytes.empty() && (count != 0 || start == 0)) return;
    out += '[';
    for (size_t i = 0; i < count; ++i) {
      if (i > 0) out += ", ";
      if (i == most_elements || (i + 1) * size > bytes.size()) {
        out += "...";
        break;
      }
      element(bytes.substr(i * size, size));
    }
    out += ']';
  }

  std::string& out;
  const CapturedCall& call;
  const Capture capture;
  const std::string_view processor;
  int index = 0;            // of the argument at hand, or word::result
  When when = When::entry;  // at which its memory is meant

 private:
  static constexpr size_t most_elements = 16;  // as in stdlib/syscall_capture.cs

  void escaped(std::string_view bytes, std::string_view special);
};

struct ArgumentKind {
  std::string_view name;
  // An argument for which this writes nothing is left out, such as the mode of a plain open.
  void (*write)(Writer&);
  // In the table, `>` before the name of a kind moves all these to the exit.
  std::vector<Step> steps = {};
};

// Each file has the kinds of one subject.
std::vector<ArgumentKind> plain_kinds();
std::vector<ArgumentKind> file_kinds();
std::vector<ArgumentKind> socket_kinds();
std::vector<ArgumentKind> process_kinds();

// The rows of table.cpp, such as "read: fd filled size".
std::span<const std::string_view> call_rows();

// The other calls, by how many arguments they take.
struct PlainCalls {
  size_t argument_count;
  std::string_view names;  // separated by spaces
};
std::span<const PlainCalls> other_calls();

// The commonest step.
constexpr Step struct_of(int size) { return {When::entry, Action::bytes, size}; }

// Writes `count` of struct iovec, which hold `total` bytes at most.
void write_vectors(Writer& writer, uint64_t address, uint64_t count, uint64_t total);

}  // namespace corescope::calls
