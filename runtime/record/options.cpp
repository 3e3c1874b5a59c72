// The flags of the recorder.
#include <fmt/core.h>

#include "runtime/record/record.h"
#include "system/base/clock.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

uint64_t time_to_keep(const std::string& text) {
  constexpr std::pair<std::string_view, uint64_t> units[] = {
      {"ms", millisecond}, {"s", second}, {"m", 60 * second}, {"h", 3600 * second}, {"", second}};
  for (const auto& [suffix, unit] : units) {
    if (!text.ends_with(suffix)) continue;
    const double count =
        parse_number<double>(text.substr(0, text.size() - suffix.size())).value_or(0);
    const double time = count * static_cast<double>(unit);
    if (time >= 100 * millisecond && time <= 24 * 3600 * second) return static_cast<uint64_t>(time);
  }
  throw UsageError(
      fmt::format("--keep takes a time from 100ms to 24h, such as 10s, not `{}`", text));
}

}  // namespace

RecordOptions record_options(const std::map<std::string, std::string>& flags, std::string release) {
  RecordOptions options{.path = flags.at("record"), .release = std::move(release)};
  if (options.path.empty()) throw UsageError("--record needs the name of a file");
  if (flags.contains("keep")) options.keep = time_to_keep(flags.at("keep"));
  if (flags.contains("keep-megabytes")) {
    options.keep_bytes = uint64_t{parse_number<uint32_t>(flags.at("keep-megabytes")).value_or(0)}
                         << 20;
    if (options.keep == 0 || options.keep_bytes == 0) {
      throw UsageError("--keep-megabytes takes a positive number, and needs --keep");
    }
  }
  return options;
}

}  // namespace corescope
