#include "system/kernel/throttle_log.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <cstddef>

namespace corescope {
namespace {

// PERF_RECORD_THROTTLE and PERF_RECORD_UNTHROTTLE, which take turns.
struct ThrottleRecord {
  perf_event_header header;
  uint64_t time;
  uint64_t id;
  uint64_t stream_id;
};

}  // namespace

void ThrottleLog::prepare(perf_event_attr& attributes) {
  attributes.watermark = true;
  attributes.wakeup_watermark = 1;
}

// Our programs drop every sample, so the event's ring gets only the records of throttling. The ring
// is mapped read-only, which makes the kernel overwrite old records instead of stopping when it is
// full.
ThrottleLog::ThrottleLog(const Descriptor& event, uint64_t slow_period)
    : event_(event.get()),
      slow_period_(slow_period),
      ring_(2 * static_cast<size_t>(getpagesize()), event.get(), 0, false) {}

uint64_t ThrottleLog::records_written() const {
  return ring_.word(offsetof(perf_event_mmap_page, data_head)) / sizeof(ThrottleRecord);
}

void ThrottleLog::read_records() {
  const auto* records = reinterpret_cast<const ThrottleRecord*>(ring_.data() + getpagesize());
  const uint64_t capacity = getpagesize() / sizeof(ThrottleRecord);
  const uint64_t written = records_written();
  if (written - records_read_ > capacity) {  // each overwritten pause counts as one sample
    idle_samples_ += (written - capacity - records_read_ + 1) / 2;
    records_read_ = written - capacity;
    paused_at_ = 0;
  }
  for (; records_read_ < written; ++records_read_) {
    const ThrottleRecord& record = records[records_read_ % capacity];
    if (paused_at_ != 0)
      idle_samples_ += (std::max(record.time, paused_at_) - paused_at_) / slow_period_;
    paused_at_ = record.header.type == PERF_RECORD_THROTTLE ? record.time : 0;
  }
}

// The kernel forgets the pause when it puts the event back on its CPU, and keeps the clock's phase.
void ThrottleLog::resume() {
  if (!is_slow_clock()) return;
  read_records();
  if (paused_at_ == 0) return;
  ioctl(event_, PERF_EVENT_IOC_DISABLE, 0);
  ioctl(event_, PERF_EVENT_IOC_ENABLE, 0);
  read_records();
}

Throttling ThrottleLog::total() const {
  return {.pauses = is_slow_clock() ? 0 : (records_written() + 1) / 2,
          .idle_samples = idle_samples_};
}

}  // namespace corescope
