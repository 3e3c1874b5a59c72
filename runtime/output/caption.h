// What a picture says about its run. A picture is passed on without the command and without stderr,
// so it must itself tell what was traced, for how long, and whether anything was lost.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "runtime/output/printer.h"

namespace corescope {

class Caption {
 public:
  void set_subject(std::string subject) { subject_ = std::move(subject); }
  void add_loss(const LossRecord& record);

  // Both are escaped. A title reads "profile.cs on redis-server (pid 812), for 10.0 s".
  std::string title(uint64_t nanoseconds) const;
  std::string losses() const;  // a line for each; empty if there was none

 private:
  std::string subject_;
  // A loss may be reported several times as it grows, so the latest for each cause and line is
  // kept.
  std::map<std::pair<std::string, uint32_t>, std::string> losses_;
};

}  // namespace corescope
