#include "runtime/attach/mapping_watch.h"

#include <algorithm>

namespace corescope {

MappingWatch::MappingWatch(const ProbedFileList& files, const Target& target, uint32_t only_process)
    : target_(target),
      only_process_(only_process),
      target_files_(files, target),
      moved_code_(files, [this](uint32_t pid) {
        return !target_.limits_probes || target_files_.includes(pid).value_or(false);
      }) {
  thread_.emplace(std::vector{events_.descriptor()}, [this] { return catch_up(false); });
}

void MappingWatch::read_running_processes() {
  for (const uint32_t pid : target_.limits_probes ? target_.processes : running_processes()) {
    const std::vector<CodeMapping> mappings = all_mappings(pid);
    moved_code_.found_at_start(mappings);
    for (const CodeMapping& mapping : mappings) target_files_.found_at_start(mapping);
  }
}

uint64_t MappingWatch::catch_up(bool is_last) {
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(has_started_, true)) read_running_processes();
  events_.follow_cpus();
  const std::vector<ProcessEvent> events = events_.take();
  if (!has_ended_) target_files_.follow(events);
  has_ended_ |= is_last;
  const uint32_t only = only_process_;
  for (const ProcessEvent& event : events) {
    if (event.kind != ProcessEvent::Kind::map) continue;
    if (only == 0 || event.mapping.pid == only) moved_code_.follow(event.mapping);
  }
  return moved_code_.look_at_processes(is_last);
}

std::vector<std::string> MappingWatch::conclude() {
  catch_up(false);  // ProcessEvents keeps the newest events for the next call
  catch_up(true);
  const std::scoped_lock lock(mutex_);
  return events_.descriptor() < 0 ? std::vector<std::string>{} : target_files_.never_mapped();
}

std::vector<HookLoss> MappingWatch::losses() {
  const std::scoped_lock lock(mutex_);
  std::vector<HookLoss> losses = target_files_.losses(has_ended_);
  std::ranges::move(moved_code_.losses(), std::back_inserter(losses));
  return losses;
}

}  // namespace corescope
