// Normalises a script's line endings and byte order mark, and turns offsets into lines and columns.
#include "system/base/source.h"

#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "system/base/diagnostics.h"
#include "system/base/limits.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

size_t valid_utf8_bytes(std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text.size();
  Owned<void, iconv_close> decoder(iconv_open("UTF-8", "UTF-8"));
  std::string copy(text.size(), '\0');
  char* in = text.data();
  char* out = copy.data();
  size_t unread = text.size();
  size_t room = copy.size();
  iconv(decoder.get(), &in, &unread, &out, &room);
  return text.size() - unread;
}

void require_utf8(const std::string& name, std::string& text) {
  const char* help = "save the script as UTF-8";
  const bool alternates = text.size() >= 4 && ((!text[0] && !text[2]) != (!text[1] && !text[3]));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || alternates) {
    throw Error(name + " is UTF-16 text", help);
  }
  const size_t valid = std::min(valid_utf8_bytes(text), text.find('\0'));
  if (valid == text.size()) return;
  throw Error(fmt::format("{} is not UTF-8 text: line {} has the byte {:#04x}", name,
                          std::count(text.data(), text.data() + valid, '\n') + 1,
                          static_cast<unsigned char>(text[valid])),
              help);
}

}  // namespace

Source make_source(std::string name, std::string text, bool is_library) {
  if (text.size() > limits::script_bytes) {
    throw Error(fmt::format("{} is longer than the limit of {} MiB for a script", name,
                            limits::script_bytes >> 20));
  }
  require_utf8(name, text);
  Source source{.name = std::move(name), .line_starts = {0}, .is_library = is_library};
  for (size_t at = text.starts_with("\xef\xbb\xbf") ? 3 : 0; at < text.size();) {
    const size_t end = at + strcspn(&text[at], "\r\n");
    source.text.append(text, at, end - at).push_back('\n');
    at = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    if (at < text.size()) source.line_starts.push_back(source.text.size());
  }
  return source;
}

const Source& add_source(std::string name, std::string text, bool is_library) {
  static auto& sources = *new std::deque<Source>;
  return sources.emplace_back(make_source(std::move(name), std::move(text), is_library));
}

uint32_t Span::line() const {
  if (!source) return 0;
  return std::ranges::upper_bound(source->line_starts, begin) - source->line_starts.begin();
}

uint32_t Span::column() const {
  if (!source) return 0;
  const auto before = line_text().substr(0, begin - source->line_starts[line() - 1]);
  return 1 + std::ranges::count_if(before, [](char byte) { return (byte & 0xc0) != 0x80; });
}

std::string_view Span::text() const {
  return source ? std::string_view(source->text).substr(begin, end - begin) : "";
}

std::string_view Span::line_text() const {
  if (!source) return "";
  const auto rest = std::string_view(source->text).substr(source->line_starts[line() - 1]);
  return rest.substr(0, rest.find('\n'));
}

}  // namespace corescope
