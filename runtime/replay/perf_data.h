// The tracepoints in a file of `perf record` or `perf sched record`.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/replay/trace_file.h"
#include "system/base/owned.h"

namespace corescope {

// Whether a file that begins with these bytes was written by perf, in any version or byte order.
bool starts_like_perf_data(std::string_view bytes);

// Reads through the whole file once. Throws Error if it cannot be replayed; `name` is for that.
std::unique_ptr<TraceFile> open_perf_data(Descriptor file, const std::string& name);

}  // namespace corescope
