#include "system/calls/capture.h"

namespace corescope::calls {
namespace {

// A piece starts with a word: the address or the descriptor, the length, and two flags.
constexpr uint64_t key_mask = (uint64_t{1} << 48) - 1;
constexpr uint64_t length_mask = 0x1fff;
constexpr uint64_t descriptor_flag = uint64_t{1} << 61;
constexpr uint64_t exit_flag = uint64_t{1} << 62;

}  // namespace

std::string encoded(const Step& step) {
  std::string bytes;
  for (const int field : {static_cast<int>(step.when), static_cast<int>(step.action), step.size,
                          step.count, step.from, 0, step.command & 0xff, step.command >> 8}) {
    bytes += static_cast<char>(field + 1);
  }
  return bytes;
}

Capture::Capture(std::string_view bytes) : bytes_(bytes) {}

uint64_t Capture::word(int index) const { return number_at<uint64_t>(bytes_, size_t{8} * index); }

// Two arguments can point to the same place, so the longest piece is taken.
std::optional<std::string_view> Capture::piece(When when, bool is_descriptor, uint64_t key) const {
  const uint64_t wanted = (key & key_mask) | (is_descriptor ? descriptor_flag : 0) |
                          (when != When::entry ? exit_flag : 0);
  std::optional<std::string_view> found;
  for (size_t at = size_t{8} * word::count; at + 8 <= bytes_.size();) {
    const auto head = number_at<uint64_t>(bytes_, at);
    const std::string_view contents = bytes_.substr(at + 8, head >> 48 & length_mask);
    const bool is_wanted = (head & ~(length_mask << 48)) == wanted;
    if (is_wanted && (!found || contents.size() > found->size())) found = contents;
    at += 8 + contents.size();
  }
  return found;
}

std::string_view Capture::memory(When when, uint64_t address, size_t least) const {
  const std::string_view bytes = piece(when, false, address).value_or("");
  return bytes.size() >= least ? bytes : "";
}

std::optional<std::string_view> Capture::text(When when, uint64_t address) const {
  return piece(when, false, address);
}

std::string_view Capture::descriptor_path(When when, int fd) const {
  const std::string_view path = piece(when, true, static_cast<uint32_t>(fd)).value_or("");
  return path.substr(0, path.find('\0'));
}

}  // namespace corescope::calls
