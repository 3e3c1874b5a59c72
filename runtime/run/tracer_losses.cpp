// The losses of a live run that only the kernel can count.
#include <fmt/core.h>

#include "runtime/run/losses.h"
#include "runtime/run/tracer.h"

namespace corescope {
namespace {

Span place_of_hook(const Program& program, const Hook* hook) {
  for (const Entry& entry : program.kernel_entries) {
    const Case& first = entry.cases.front();
    for (const uint32_t index : first.hooks) {
      if (&program.hooks[index] == hook) return program.handlers[first.handlers.front()].span;
    }
  }
  return {};
}

}  // namespace

uint64_t Tracer::skipped(size_t entry) const {
  return object_->skipped(entry) + attachments_.missed(program_.kernel_entries[entry]);
}

void Tracer::count_skips() {
  for (size_t i = 0; i < skips_.size(); ++i) skips_[i] = skipped(i) - skips_before_[i];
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
  for (const auto& [cause, hook, count, text] : attachments_.losses()) {
    records.push_back(loss_record(cause, place_of_hook(program_, hook), count, text));
  }
  return records;
}

}  // namespace corescope
