// Collects messages, draws them under their source line, and finds the name that was meant.
#include "system/base/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>
#include <bitset>
#include <numeric>
#include <utility>

#include "system/base/escape.h"
#include "system/base/limits.h"

namespace corescope {
namespace {

constexpr size_t window_bytes = 120;
constexpr size_t message_bytes = 2000;

bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

size_t character_start(std::string_view text, size_t at) {
  while (at > 0 && at < text.size() && continues_character(text[at])) --at;
  return std::min(at, text.size());
}

// Escapes control characters and bytes that are not UTF-8, so that the text cannot drive a
// terminal.
std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, bytes] = first_character(text);
    if (code == '\t') {
      result += "    ";
    } else if (bytes > 0 && (code == '\n' || !is_control(code))) {
      result += text.substr(0, bytes);
    } else if (bytes > 1) {
      result += fmt::format("\\u{:04x}", code);
    } else {
      append_hex_byte(result += "\\x", text[0]);
    }
    text.remove_prefix(std::max<size_t>(bytes, 1));
  }
  return result;
}

size_t width(std::string_view text) {
  return text.size() - std::ranges::count_if(text, continues_character);
}

std::string excerpt(const Span& span) {
  const std::string_view line = span.line_text();
  const size_t begin =
      std::min<size_t>(span.begin - span.source->line_starts[span.line() - 1], line.size());
  const bool fits = line.size() <= window_bytes || begin < window_bytes / 2;
  const size_t first = fits ? 0 : character_start(line, begin - window_bytes / 2);
  const size_t last = std::max(begin, character_start(line, first + window_bytes));
  const size_t end = std::min<size_t>(begin + (span.end - span.begin), last);
  const auto part = [&](size_t from, size_t to) { return printable(line.substr(from, to - from)); };
  const std::string before = (first > 0 ? "..." : "") + part(first, begin);
  const std::string marked = part(begin, end);
  const std::string number = fmt::format("{:5}", span.line());
  return fmt::format("{} | {}{}{}{}\n{} | {}^{}\n", number, before, marked, part(end, last),
                     last < line.size() ? "..." : "", std::string(number.size(), ' '),
                     std::string(width(before), ' '),
                     std::string(std::max<size_t>(width(marked), 1) - 1, '~'));
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`,
// ignoring case. From "raed" to "read" it is 1.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return tolower(a[i] & 0xff) == tolower(b[j] & 0xff);
  };
  std::vector<size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({row[j] + 1, old[j + 1] + 1, old[j] + !same(i, j)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
      }
    }
  }
  return row.back();
}

// A block is checked once for each of its probes, so one mistake under a wildcard would give many
// errors that differ only in the probe's name at their start.
bool repeats(const Diagnostic& one, const Diagnostic& other) {
  const auto without_probe = [](const Diagnostic& diagnostic) {
    const std::string_view text = diagnostic.message;
    const size_t space = text.find(" has no ");
    const bool names_probe = space != std::string_view::npos && text.find(' ') == space;
    return names_probe && diagnostic.severity == Severity::error ? text.substr(space) : text;
  };
  return one.span == other.span && without_probe(one) == without_probe(other);
}

void add(std::vector<Diagnostic>& all, Diagnostic added) {
  size_t alike = 0;
  for (const Diagnostic& other : all) {
    if (repeats(added, other)) return;
    alike += other.severity == added.severity;
  }
  if (alike < limits::errors_shown)
    all.push_back(std::move(added));
  else if (alike == limits::errors_shown) {
    all.push_back({added.severity, {}, fmt::format("there are more than the {} shown", alike)});
  }
}

}  // namespace

std::string render(const Diagnostic& diagnostic) {
  const auto& [severity, span, message, help] = diagnostic;
  const size_t shown = character_start(message, message_bytes);
  std::string text;
  if (span.source) {
    text = fmt::format("{}:{}:{}: ", printable(span.source->name), span.line(), span.column());
  }
  text += fmt::format("{}: {}{}\n", severity == Severity::error ? "error" : "warning",
                      printable(message.substr(0, shown)), shown < message.size() ? "..." : "");
  if (span.source) text += excerpt(span);
  if (!help.empty()) text += "help: " + printable(help) + "\n";
  return text;
}

void Diagnostics::error(const Error& error) {
  add(all_, {Severity::error, error.span, error.what(), error.help});
}

void Diagnostics::warning(Span span, std::string message, std::string help) {
  add(all_, {Severity::warning, span, std::move(message), std::move(help)});
}

bool Diagnostics::failed() const {
  return std::ranges::any_of(all_, [](const auto& one) { return one.severity == Severity::error; });
}

std::string suggest(std::string_view name, const std::vector<std::string>& candidates) {
  if (name.size() > window_bytes) return "";
  const std::string* best = nullptr;
  size_t bound = std::clamp<size_t>(name.size() / 3, 1, 4) + 1;
  // Each letter that the name lacks takes one edit, which rules most candidates out at little cost.
  std::bitset<256> lacks = ~std::bitset<256>();
  for (const unsigned char letter : name) lacks.reset(tolower(letter)).reset(toupper(letter));
  const auto is_lacking = [&](unsigned char letter) { return lacks[letter]; };
  for (const std::string& candidate : candidates) {
    // The kernel sometimes renames a field by putting underscores in front: `state` became
    // `__state`.
    const auto bare = std::string_view(candidate).substr(
        std::min(candidate.find_first_not_of('_'), candidate.size()));
    const size_t gap =
        std::max(name.size(), candidate.size()) - std::min(name.size(), candidate.size());
    const bool is_far =
        gap >= bound || std::cmp_greater_equal(std::ranges::count_if(candidate, is_lacking), bound);
    if (candidate == name || (bare != name && is_far)) continue;
    const size_t distance = bare == name ? 0 : edit_distance(name, candidate);
    if (distance < bound && distance < name.size()) {
      best = &candidate;
      bound = distance;
    }
  }
  return best ? fmt::format("did you mean `{}`?", *best) : "";
}

}  // namespace corescope
