// The losses of a live run that only the kernel can count.
#include <fmt/core.h>

#include "runtime/run/losses.h"
#include "runtime/run/tracer.h"

namespace corescope {

uint64_t Tracer::skipped(size_t entry) const {
  return object_->skipped(entry) + attachments_.missed(program_.kernel_entries[entry]);
}

void Tracer::count_skips() {
  for (size_t i = 0; i < skips_.size(); ++i) skips_[i] = skipped(i) - skips_before_[i];
}

void Tracer::add_throttles(std::vector<LossRecord>& records) const {
  for (const Entry& entry : program_.kernel_entries) {
    const Case& first = entry.cases.front();
    for (const uint32_t hook : first.hooks) {
      const uint64_t count = attachments_.throttles(program_.hooks[hook]);
      if (count == 0) continue;
      records.push_back(loss_record(
          "throttled", program_.handlers[first.handlers.front()].span, count,
          fmt::format("the kernel paused {} {} time{}, and took no samples meanwhile; sample less "
                      "often, or raise the sysctl kernel.perf_event_max_sample_rate",
                      program_.hooks[hook].name, count, count == 1 ? "" : "s")));
    }
  }
}

std::vector<LossRecord> Tracer::losses() {
  std::vector<LossRecord> records = Runner::losses();
  if (probes_may_run_) count_skips();
  for (size_t i = 0; i < skips_.size(); ++i) {
    if (skips_[i] == 0) continue;
    const Case& first = program_.kernel_entries[i].cases.front();
    const char* cause = program_.kernel_entries[i].is<hook::Kretprobe>()
                            ? "since too many calls were under way at once; use fexit"
                            : "on a CPU that was already in a probe; use a rawtracepoint or "
                              "fentry, or fewer probes";
    records.push_back(loss_record(
        "skipped", program_.handlers[first.handlers.front()].span, skips_[i],
        fmt::format("the kernel skipped {} firing{} of {} {}", skips_[i], skips_[i] == 1 ? "" : "s",
                    program_.hooks[first.hooks.front()].name, cause)));
  }
  add_throttles(records);
  for (const std::string& sentence : attachments_.lost_counters()) {
    records.push_back(loss_record("counter_unscheduled", {}, 1, sentence));
  }
  return records;
}

}  // namespace corescope
