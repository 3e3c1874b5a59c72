#include "system/base/clock.h"

#include <array>
#include <cinttypes>
#include <cstdio>

#include "system/base/system.h"

namespace corescope {
namespace {

// A time namespace shifts two of our clocks, and none of the probes'.
uint64_t namespace_shift(clockid_t clock) {
  static const std::array<int64_t, 4> parts = [] {
    std::array<int64_t, 4> parts{};
    sscanf(read_file("/proc/self/timens_offsets").value_or("").c_str(),
           "monotonic %" SCNd64 " %" SCNd64 " boottime %" SCNd64 " %" SCNd64, parts.data(),
           &parts[1], &parts[2], &parts[3]);
    return parts;
  }();
  if (clock == CLOCK_MONOTONIC) return parts[0] * second + parts[1];
  return clock == CLOCK_BOOTTIME ? parts[2] * second + parts[3] : 0;
}

}  // namespace

uint64_t now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * second + time.tv_nsec - namespace_shift(clock);
}

}  // namespace corescope
