// Plain facts about a machine: this one, or the one on which a recording was made.
#pragma once

#include <cstdint>
#include <string>

namespace corescope {

struct Machine {
  std::string release;    // of the kernel, as `uname -r` prints it; empty if it is not known
  std::string processor;  // as `uname -m` prints it
  uint32_t page_size = 0;
  uint32_t long_size = 0;  // in the kernel

  // Distributions bring features to older kernels, so ask this only where no test can tell.
  bool is_linux_at_least(int major, int minor) const;
};

const Machine& this_machine();
inline bool is_linux_at_least(int major, int minor) {
  return this_machine().is_linux_at_least(major, minor);
}

}  // namespace corescope
