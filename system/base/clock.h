// Reads a clock in nanoseconds, as the kernel's probes do.
#pragma once

#include <cstdint>
#include <ctime>

namespace corescope {

constexpr uint64_t millisecond = 1'000'000;
constexpr uint64_t second = 1'000'000'000;

uint64_t now(clockid_t clock = CLOCK_BOOTTIME);

}  // namespace corescope
