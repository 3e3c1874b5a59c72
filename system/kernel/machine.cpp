#include "system/kernel/machine.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <utility>

#include "system/base/numbers.h"

namespace corescope {

bool Machine::is_linux_at_least(int major, int minor) const {
  const std::pair version(leading_number<int>(release).value_or(0),
                          labelled_number<int>(release, ".").value_or(0));
  return version >= std::pair(major, minor);
}

const Machine& this_machine() {
  static const Machine machine = [] {
    utsname system{};
    uname(&system);
    return Machine{system.release, system.machine, static_cast<uint32_t>(getpagesize()),
                   sizeof(long)};
  }();
  return machine;
}

}  // namespace corescope
