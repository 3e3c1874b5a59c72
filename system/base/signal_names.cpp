#include "system/base/signal_names.h"

#include <algorithm>
#include <csignal>
#include <cstring>

namespace corescope {

const std::vector<std::string>& signal_names() {
  static const auto names = [] {
    std::vector<std::string> names(1);
    while (const char* name = sigabbrev_np(static_cast<int>(names.size()))) {
      names.push_back(std::string("SIG") + name);
    }
    names[SIGIO] = "SIGIO";  // glibc gives its other name
    return names;
  }();
  return names;
}

std::optional<int> signal_number(std::string_view name) {
  if (name == "SIGPOLL") return SIGPOLL;
  const std::vector<std::string>& names = signal_names();
  const auto found = std::find(names.begin() + 1, names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<int>(found - names.begin());
}

}  // namespace corescope
