#include "system/calls/argument.h"

#include <algorithm>

#include "system/base/signal_names.h"
#include "system/calls/flags.h"

namespace corescope::calls {

bool Writer::has_succeeded() const {
  return call.form == Form::returned && (call.result >= 0 || call.result < -4095);
}

std::string_view Writer::bytes_or_address(uint64_t address, size_t least) {
  const std::string_view bytes = capture.memory(when, address, least);
  if (bytes.empty()) this->address(address);
  return bytes;
}

void Writer::address(uint64_t address) { address == 0 ? print("NULL") : print("{:#x}", address); }

void Writer::flags(std::string_view set, uint64_t bits) { append_flags(out, set, bits, processor); }

void Writer::descriptor(int fd, When when) {
  print("{}", fd);
  descriptor_path(fd, when);
}

void Writer::descriptor_path(int fd, When when) {
  constexpr std::string_view deleted = " (deleted)";
  std::string_view path = capture.descriptor_path(when, fd);
  if (path.empty()) return;
  const bool is_deleted = path.ends_with(deleted);
  if (is_deleted) path.remove_suffix(deleted.size());
  out += '<';
  escaped(path, "<>");
  out += is_deleted ? ">(deleted)" : ">";
}

// As in C. An octal escape has all three digits only where a digit follows.
void Writer::escaped(std::string_view bytes, std::string_view special) {
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    if (byte == '"' || byte == '\\') {
      (out += '\\') += bytes[i];
    } else if (byte >= '\t' && byte <= '\r') {
      (out += '\\') += "tnvfr"[byte - '\t'];
    } else if (byte >= ' ' && byte <= '~' && special.find(bytes[i]) == std::string_view::npos) {
      out += bytes[i];
    } else {
      const bool digit_follows = i + 1 < bytes.size() && bytes[i + 1] >= '0' && bytes[i + 1] <= '7';
      out += '\\';
      for (const int shift : {6, 3, 0}) {
        const bool is_needed = digit_follows || shift == 0 || byte >> shift != 0;
        if (is_needed) out += static_cast<char>('0' + (byte >> shift & 7));
      }
    }
  }
}

void Writer::quoted(std::string_view bytes, bool is_cut) {
  out += '"';
  escaped(bytes, "");
  out += is_cut ? "\"..." : "\"";
}

void Writer::string(std::string_view bytes) {
  const size_t end = bytes.find('\0');
  quoted(bytes.substr(0, end), end == std::string_view::npos);
}

void Writer::buffer(uint64_t address, uint64_t length) {
  if (length == 0 && address != 0) return quoted("");
  const std::string_view bytes =
      bytes_or_address(address, 1).substr(0, std::min(length, shown_bytes()));
  if (!bytes.empty()) quoted(bytes, bytes.size() < length);
}

void Writer::signal(uint64_t number, std::string_view prefix) {
  constexpr uint64_t first_real_time = 32;
  constexpr uint64_t last = 64;
  static const std::vector<std::string> names = signal_names();
  if (number == 0 || number > last) return print("{}", static_cast<int32_t>(number));
  if (number == first_real_time) return print("{}RTMIN", prefix);
  if (number > first_real_time) return print("{}RT_{}", prefix, number - first_real_time);
  print("{}{}", prefix, std::string_view(names.at(number)).substr(3));
}

void Writer::time(std::string_view bytes, std::string_view fraction) {
  if (bytes.empty()) return;
  print("{{tv_sec={}, tv_{}={}}}", number_at<int64_t>(bytes, 0), fraction,
        number_at<int64_t>(bytes, 8));
}

}  // namespace corescope::calls
