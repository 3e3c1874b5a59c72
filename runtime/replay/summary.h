// What --info says about a recording.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "system/kernel/kernel.h"

namespace corescope {

// A text is empty where the file does not say.
struct RecordingSummary {
  std::string format;  // the program that wrote it
  std::string host;
  std::string started;
  uint64_t length = 0;  // nanoseconds
  std::string script;
  std::string target;
  std::map<std::string, uint64_t> events;  // how often each has fired
  std::vector<std::string> losses;

  std::string text(Kernel& kernel) const;
};

}  // namespace corescope
