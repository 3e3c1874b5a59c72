#include "runtime/replay/stored_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

#include "runtime/recordings/chunks.h"
#include "system/base/clock.h"
#include "system/base/text.h"

namespace corescope {
namespace {

constexpr uint64_t longest_stored_run = uint64_t{3650} * 24 * 3600 * second;
constexpr uint32_t most_stored_cpus = 8192;
constexpr uint32_t most_tids = 1 << 22;  // the kernel's PID_MAX_LIMIT
// A small file can unpack to any amount of descriptions and names, all of which are kept.
constexpr uint64_t most_entry_bytes = uint64_t{256} << 20;
// While it runs, the recorder writes a chunk each second. This leaves room for a suspended machine.
constexpr uint64_t longest_silence = uint64_t{24} * 3600 * second;

size_t entry_count(const recording::Contents& contents) {
  return contents.facts.size() + contents.fields.size() + contents.events.size() +
         contents.constants.size() + contents.names.size();
}

}  // namespace

StoredRun::StoredRun(Descriptor file, std::string path)
    : file_(std::move(file)), path_(std::move(path)) {
  try {
    survey();
  } catch (const ReadPastEnd&) {
    throw Error(fmt::format("cannot replay {}: it is damaged", path_));
  } catch (const Error& error) {
    throw Error(fmt::format("cannot replay {}: {}", path_, error.what()));
  }
  machine_ = {.release = escaped(contents_.fact("kernel")),
              .processor = escaped(contents_.fact("processor")),
              .page_size = static_cast<uint32_t>(contents_.number("page_size")),
              .long_size = sizeof(uint64_t)};
}

void StoredRun::survey() {
  recording::ChunkReader reader(file_.get());
  uint64_t entry_bytes = 0;
  for (; const std::optional<recording::Chunk> chunk = reader.next(); ++chunks_) {
    if (chunk->tag == recording::entries_tag) {
      // Nearly all entries of a long run only replace the losses and the time.
      const size_t kept = entry_count(contents_);
      recording::take_entries(chunk->content, contents_);
      if (entry_count(contents_) > kept &&
          (entry_bytes += chunk->content.size()) > most_entry_bytes) {
        throw Error("its names and descriptions pass 256 MB");
      }
      until_ = std::max(until_, from());
      reach(contents_.number("until"));
    } else if (chunk->tag == recording::firings_tag) {
      survey_firings(chunk->content);
    } else if (islower(static_cast<unsigned char>(chunk->tag[0])) == 0) {
      throw Error("it has a part that only a later release can read");
    }
  }
  if (chunks_ == 0) throw Error("it is cut short before its first event");
  counts_.resize(contents_.events.size());
  if (possible_cpus() == 0 || contents_.number("possible_cpus") > most_stored_cpus) {
    throw recording::Damaged();
  }
}

// An interval would tick its way through a gap of any length.
void StoredRun::reach(uint64_t time) {
  // A window leaves out the chunks in which nothing has fired.
  const uint64_t gap = time - std::min(time, until_);
  if (time > longest_stored_run ||
      (gap > longest_silence && gap - longest_silence > contents_.number("keep"))) {
    throw Error("a timestamp in it lies more than a day after the one before");
  }
  until_ = std::max(until_, time);
}

// A damaged value is found here, before the script has printed anything.
void StoredRun::survey_firings(std::string_view chunk) {
  counts_.resize(contents_.events.size());
  recording::FiringReader reader(chunk, contents_.events.size());
  for (recording::Firing firing; reader.next(firing);) {
    reach(firing.time);
    if (const uint32_t tid = firing.task.tid; tid < most_tids) {
      if (tid >= processes_.size()) processes_.resize(tid + 1);
      if (processes_[tid] == 0) processes_[tid] = firing.task.pid;
    }
    for (const recording::Record& record : firing.records) {
      ++counts_[record.event];
      recording::each_value(record, contents_.fields.size(), [](uint32_t, std::string_view) {});
    }
  }
}

void StoredRun::read(const std::function<bool(const recording::Firing&)>& take) const {
  recording::ChunkReader reader(file_.get());
  recording::Firing firing;
  for (size_t index = 0; index < chunks_; ++index) {
    const std::optional<recording::Chunk> chunk = reader.next();
    if (!chunk) throw Error(fmt::format("{} has changed during the replay", path_));
    if (chunk->tag != recording::firings_tag) continue;
    for (recording::FiringReader firings(chunk->content, counts_.size()); firings.next(firing);) {
      if (!take(firing)) return;
    }
  }
}

const recording::Event* StoredRun::find_event(const std::string& name) const {
  const auto found = std::ranges::find(contents_.events, name, &recording::Event::name);
  return found != contents_.events.end() ? &*found : nullptr;
}

uint64_t StoredRun::origin(int clock) const {
  const char* ahead = clock == CLOCK_REALTIME    ? "wall_clock"
                      : clock == CLOCK_MONOTONIC ? "monotonic_clock"
                      : clock == CLOCK_TAI       ? "tai_clock"
                                                 : "";
  return contents_.number("origin") + contents_.number(ahead);
}

std::vector<Symbol> StoredRun::frames_at(const recording::Place& place) {
  constexpr size_t most_counted = 100000;
  if (const auto found = contents_.names.find(place); found != contents_.names.end()) {
    return found->second;
  }
  if (place.address != 0 && unnamed_.size() < most_counted) unnamed_.insert(place);
  return {{.address = place.address}};
}

Symbol StoredRun::kernel(uint64_t address) { return frames_at({.address = address}).back(); }

std::vector<Symbol> StoredRun::user(const ProcessId& process, uint64_t address,
                                    bool is_return_address) {
  return frames_at(recording::Place::of(process, address, is_return_address));
}

std::vector<std::string> StoredRun::tracepoints(const std::string& pattern) {
  constexpr std::string_view kind = "tracepoint:";
  std::vector<std::string> names;
  for (const recording::Event& event : contents_.events) {
    if (!event.name.starts_with(kind)) continue;
    std::string name = escaped(event.name.substr(kind.size()));
    if (glob_match(pattern, name)) names.push_back(std::move(name));
  }
  std::ranges::sort(names);
  return names;
}

std::optional<std::string> StoredRun::tracepoint_format(const std::string& name) {
  return tracing_file("format:" + name);
}

std::optional<std::string> StoredRun::tracing_file(const std::string& path) {
  return contents_.facts.contains(path) ? std::optional(contents_.fact(path)) : std::nullopt;
}

uint64_t StoredRun::cgroup_id(const std::string& path) {
  throw Error("the recording does not say which id the cgroup " + path + " had");
}

}  // namespace corescope
