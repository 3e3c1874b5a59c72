// Turns numbers into text where only this machine knows their meaning: times, users and cgroups.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "frontend/types/type.h"
#include "frontend/types/value.h"

namespace corescope {

// The difference between the wall clock and another clock. The two are read one after the other, so
// each measurement differs a little, and timestamps would print out of order. The old difference is
// therefore kept until it is off by 20 ms, as it is after the wall clock has been set.
class ClockOffset {
 public:
  uint64_t update(uint64_t measured);

 private:
  uint64_t offset_ = 0;
};

// `format` is strftime's, with `%f` for microseconds. `nanoseconds` is a reading of `clock`.
std::string wall_time(const std::string& format, uint64_t nanoseconds, int clock);

// From now on, the wall clock is taken to be `offset` ahead of `clock`, as it was on another
// machine.
void fix_wall_clock(int clock, uint64_t offset);

// The text of a `username` or a `cgroup_path`. A user without a name gives the number itself. A
// cgroup gives "hierarchy:/path" for each mounted hierarchy that matches its filter and has its id.
std::string local_name(const Type& type, const Value& value);

// The key under which a recording keeps that text: "user:1000", or "cgroup:42:*" with the filter.
std::string local_name_key(const Type& type, const Value& value);

// From now on `local_name` answers from this table, which came from another machine and must stay.
void fix_local_names(const std::map<std::string, std::string>& by_key);

std::string network_address(uint64_t family, const std::string& bytes);

// Gives "10.0.0.1:80", "[::1]:80", or the name of a Unix socket. Of any other kind of address, and
// of one that is cut short, it gives the family.
std::string socket_address(uint64_t family, uint64_t port, const std::string& bytes);

// How far the time of day is ahead of a clock. Each measurement would differ a little, so all
// callers get the same one.
uint64_t offset_to_wall(int clock);

}  // namespace corescope
