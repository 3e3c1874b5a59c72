#include "system/base/clock.h"

#include <string>

#include "system/base/files.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

// /proc/self/timens_offsets has a line "NAME SECONDS NANOSECONDS" for each clock that it shifts.
uint64_t read_shift(std::string_view name) {
  const std::string text = read_file("/proc/self/timens_offsets").value_or("");
  const size_t start = text.find(name);
  if (start == std::string::npos) return 0;
  const std::string line = text.substr(start, text.find('\n', start) - start);
  return labelled_number<int64_t>(line, name).value_or(0) * second +
         leading_number<int64_t>(line.substr(line.rfind(' '))).value_or(0);
}

// A time namespace shifts two of this process's clocks, but not the clocks that probes read.
uint64_t namespace_shift(clockid_t clock) {
  static const uint64_t monotonic = read_shift("monotonic");
  static const uint64_t boot_time = read_shift("boottime");
  if (clock == CLOCK_MONOTONIC) return monotonic;
  return clock == CLOCK_BOOTTIME ? boot_time : 0;
}

}  // namespace

uint64_t now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * second + time.tv_nsec - namespace_shift(clock);
}

}  // namespace corescope
