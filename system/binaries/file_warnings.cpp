#include "system/binaries/file_warnings.h"

#include <cstdio>
#include <mutex>
#include <set>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

bool file_warnings_are_silenced = false;

}  // namespace

void warn_about_file(const std::string& message, const std::string& help) {
  static std::mutex mutex;  // unwind tables are loaded by a thread of their own
  const std::scoped_lock lock(mutex);
  static std::set<std::string> printed;
  if (file_warnings_are_silenced || !printed.insert(message).second) return;
  fputs(render({Severity::warning, {}, message, help}).c_str(), stderr);
}

void silence_file_warnings() { file_warnings_are_silenced = true; }

}  // namespace corescope
