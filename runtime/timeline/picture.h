// -f timeline: a timeline as one SVG file that needs no other.
#pragma once

#include "runtime/output/sink.h"
#include "runtime/timeline/timeline.h"

namespace corescope {

void write_timeline_picture(const Timeline& timeline, Sink& sink);

}  // namespace corescope
