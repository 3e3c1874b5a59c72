// The terminal's alternate screen. No other mode of the terminal is changed.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "runtime/output/sink.h"
#include "system/base/owned.h"

namespace corescope {

// The normal screen comes back when this object is destroyed, while the process is suspended, and
// when the process dies in any way. Only one Screen may exist at a time.
class Screen {
 public:
  explicit Screen(Sink& sink);
  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;
  ~Screen();

  size_t rows() const;
  // Replaces the screen's content. There must be no more lines than rows. The terminal cuts off
  // lines that are too long.
  void draw(const std::vector<std::string>& lines);

 private:
  Sink& sink_;
  Descriptor lifeline_;
  pid_t guard_ = -1;
};

}  // namespace corescope
