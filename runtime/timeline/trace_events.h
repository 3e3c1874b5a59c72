// -f perfetto: a timeline in the Trace Event format, a kind of JSON that Perfetto, speedscope and
// chrome://tracing load.
#pragma once

#include "runtime/output/sink.h"
#include "runtime/timeline/timeline.h"

namespace corescope {

void write_trace_events(const Timeline& timeline, Sink& sink);

}  // namespace corescope
