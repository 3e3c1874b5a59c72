// --replay: runs a script on a recording in place of the running kernel. This is all that the rest
// of corescope sees of this folder.
#pragma once

#include <string_view>

#include "frontend/interposer/interposer.h"
#include "runtime/replay/summary.h"
#include "runtime/run/event_source.h"

namespace corescope {

class RecordingSource : public EventSource {
 public:
  // The script must be checked with this.
  virtual Interposer& interposer() = 0;
  virtual RecordingSummary summary() = 0;
  // The lines of -l. Nothing if the providers can list the file's probes by asking `kernel()`.
  virtual std::optional<std::string> list(const std::string& /*pattern*/, bool /*verbose*/) {
    return std::nullopt;
  }
};

// Throws Error if the file is not a recording that can be read.
std::unique_ptr<RecordingSource> events_of_recording(const std::string& path);

// Whether a file that begins with these bytes is a recording.
bool starts_like_recording(std::string_view bytes);

}  // namespace corescope
