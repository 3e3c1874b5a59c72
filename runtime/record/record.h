// --record: runs a script as usual, and also writes its events to a file. With --keep it is a
// flight recorder, which holds only the last seconds. This is all that the rest of corescope sees
// of this folder.
//
//   taps -> the ring -> gatherer -> recorder -> the file, or the window and its snapshots
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "frontend/interposer/interposer.h"
#include "runtime/run/observer.h"

namespace corescope {

struct RecordOptions {
  std::string path;
  uint64_t keep = 0;  // nanoseconds; 0 to write everything
  uint64_t keep_bytes = uint64_t{256} << 20;
  std::string release;  // of corescope
};

// Reads the values of --record, --keep and --keep-megabytes, by their names. Throws UsageError.
RecordOptions record_options(const std::map<std::string, std::string>& flags, std::string release);

struct Recorder {
  std::shared_ptr<Interposer> interposer;  // for the check of the script
  std::function<std::unique_ptr<Observer>()> make_observer;
};

Recorder make_recorder(const RecordOptions& options);

// Asks for a ring that holds a second of events at half a million a second.
extern const Extension room_for_recording;

}  // namespace corescope
