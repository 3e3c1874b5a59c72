#include "runtime/output/printer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

namespace corescope {

// The results so far are flushed first, so that stdout and stderr appear in the right order in a
// terminal.
void Printer::note(const std::string& line) {
  sink_.idle();
  std::fputs((line + '\n').c_str(), stderr);
}

// The banner must appear before the output of `begin`, which is still in the buffer. So it does not
// go through `note`, which would flush that.
void Printer::banner(uint32_t probes) {
  std::fputs(fmt::format("Attaching {} probe{}...\n", probes, probes == 1 ? "" : "s").c_str(),
             stderr);
}

void Printer::loss(const LossRecord& record) { note(record.message); }

void Printer::message(Severity severity, Span span, std::string_view text) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (span.source != nullptr && span.begin == span.end) return note(std::string(text));  // notef
  std::string place;
  if (span.source != nullptr) {
    Span end{span.source, span.end, span.end};
    place = fmt::format("{}:{}:{}", span.source->name, span.line(), span.column());
    place += end.line() == span.line() ? fmt::format("-{}: ", end.column()) : ": ";
  }
  note(fmt::format("{}{}: {}", place, severity == Severity::error ? "ERROR" : "WARNING", text));
}

const Map& original_of(const Program& program, const Map& map) {
  return *std::ranges::find(program.maps, map.name, &Map::name);
}

}  // namespace corescope
