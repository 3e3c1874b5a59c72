#include "runtime/replay/summary.h"

#include <fmt/core.h>

#include "system/base/escape.h"

namespace corescope {

std::string RecordingSummary::text(Kernel& kernel) const {
  std::string out = "Recording\n";
  const auto row = [&](std::string_view name, std::string_view value) {
    if (!value.empty()) out += fmt::format("  {:23} {}\n", escaped(name), escaped(value));
  };
  row("made by", format);
  row("host", host);
  row("kernel", fmt::format("Linux {} {}", kernel.machine().release, kernel.machine().processor));
  row("CPUs", std::to_string(kernel.online_cpus().size()));
  row("started", started);
  row("length", fmt::format("{:.3f} s", static_cast<double>(length) / 1e9));
  row("script", script);
  row("target", target);
  out += "\nEvents\n";
  for (const auto& [name, count] : events) row(name, std::to_string(count));
  out += losses.empty() ? "\nLosses\n  none\n" : "\nLosses\n";
  for (const std::string& loss : losses) out += "  " + escaped(loss) + "\n";
  return out;
}

}  // namespace corescope
