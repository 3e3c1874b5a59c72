// A file of --record as the source of a run's events.
#pragma once

#include "runtime/replay/replay.h"
#include "system/base/owned.h"

namespace corescope {

// Throws Error if the file cannot be replayed.
std::unique_ptr<RecordingSource> events_of_stored_run(Descriptor file, const std::string& path);

}  // namespace corescope
