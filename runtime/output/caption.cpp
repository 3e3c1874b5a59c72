#include "runtime/output/caption.h"

#include <fmt/core.h>

namespace corescope {

void Caption::add_loss(const LossRecord& record) {
  losses_[{record.cause, record.line}] = record.message;
}

std::string Caption::title(uint64_t nanoseconds) const {
  const double seconds = static_cast<double>(nanoseconds) / 1e9;
  return fmt::format("{}, for {:.{}f} s", escaped(subject_), seconds, seconds < 1 ? 3 : 1);
}

std::string Caption::losses() const {
  std::string lines;
  for (const auto& [place, message] : losses_) {
    lines += escaped(message.substr(0, message.find('\n'))) + '\n';
  }
  return lines;
}

}  // namespace corescope
