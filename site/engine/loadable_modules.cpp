// The engine is one file, so the modules that read recordings are linked in, and it has no others.
#include "system/base/loadable_modules.h"

#include <fmt/core.h>

#include "runtime/replay/trace_file.h"
#include "system/base/diagnostics.h"
#include "system/base/zstd/stream.h"

namespace corescope {

extern "C" StartZstd corescope_start_zstd;
extern "C" OpenRecording corescope_open_recording;

std::string installed_path(std::string_view relative) { return fmt::format("/{}", relative); }

void* load_module(std::string_view module, const char* function) {
  const std::string_view name = function;
  if (name == "corescope_start_zstd") return reinterpret_cast<void*>(corescope_start_zstd);
  if (name == "corescope_open_recording") return reinterpret_cast<void*>(corescope_open_recording);
  throw Error(fmt::format("corescope in a browser lacks the module {}", module),
              "run this on the command line");
}

}  // namespace corescope
