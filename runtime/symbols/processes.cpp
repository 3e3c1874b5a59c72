#include "runtime/symbols/processes.h"

#include <algorithm>
#include <csignal>

#include "system/base/clock.h"

namespace corescope {
namespace {

// How many regions of ended processes are remembered. A small program has about ten, so this is
// some 25,000 processes, in 15 MB.
constexpr size_t regions_kept = 250000;
constexpr size_t regions_per_process = 8192;
constexpr uint64_t reread_nanoseconds = 100'000'000;

}  // namespace

int Processes::follow(uint32_t only_pid) {
  only_pid_ = only_pid;
  events_.emplace();
  for (const uint32_t pid : only_pid != 0 ? std::vector{only_pid} : running_processes()) {
    read_from_proc(pid);
  }
  return events_->descriptor();
}

void Processes::expect_exec(uint32_t pid) {
  for (Region& region : processes_[pid].regions) region.is_ours = true;
}

void Processes::catch_up() {
  if (!events_) return;
  for (const ProcessEvent& event : events_->take()) {
    if (event.kind == ProcessEvent::Kind::lost) lost_at_ = now(CLOCK_MONOTONIC);
    const uint32_t pid = event.mapping.pid;  // 0 outside our PID namespace
    if (pid == 0 || (only_pid_ != 0 && pid != only_pid_)) continue;
    Process& process = processes_[pid];
    if (event.kind == ProcessEvent::Kind::map) {
      add(process, event.mapping, event.time);
      continue;
    }
    // This is a fork. Older regions belonged to an earlier process with the same pid. Newer ones
    // are the child's own: they can arrive first, through the ring of another CPU.
    std::erase_if(process.regions, [&](const Region& region) { return region.time < event.time; });
    if (process.regions.empty()) process.perf_map.reset();
    process.parent = event.parent;
    const auto parent = processes_.find(event.parent);
    if (parent == processes_.end()) continue;
    process.known_at = parent->second.known_at > lost_at_ ? event.time : 0;
    process.regions.insert(process.regions.begin(), parent->second.regions.begin(),
                           parent->second.regions.end());
    regions_added_ += process.regions.size() + 1;
  }
  if (regions_added_ > regions_kept / 4) forget_oldest();
}

Process& Processes::get(uint32_t pid, bool missed) {
  catch_up();
  const uint64_t known_at = processes_[pid].known_at;
  const bool is_followed = events_ && events_->descriptor() >= 0 && known_at > lost_at_ &&
                           (only_pid_ == 0 || only_pid_ == pid);
  if (known_at == 0 ||
      (missed && !is_followed && now(CLOCK_MONOTONIC) - known_at > reread_nanoseconds)) {
    read_from_proc(pid);
  }
  return processes_[pid];
}

std::vector<uint32_t> Processes::with_code_at(uint64_t address) {
  catch_up();
  std::vector<uint32_t> pids;
  const auto holds = [&](const Region& one) { return address >= one.start && address < one.end; };
  for (const auto& [pid, process] : processes_) {
    if (std::ranges::any_of(process.regions, holds)) pids.push_back(pid);
  }
  return pids;
}

bool Processes::is_in_family(uint32_t pid, uint32_t ancestor) const {
  // Pids are used again, so the line of parents can form a loop.
  for (size_t steps = 0; pid != 0 && steps <= processes_.size(); ++steps) {
    if (pid == ancestor) return true;
    const auto process = processes_.find(pid);
    pid = process != processes_.end() ? process->second.parent : 0;
  }
  return false;
}

void Processes::read_from_proc(uint32_t pid) {
  if (regions_added_++ > regions_kept / 4) forget_oldest();
  Process& process = processes_[pid];
  process.known_at = now(CLOCK_MONOTONIC);
  for (const CodeMapping& mapping : code_mappings(pid)) add(process, mapping, process.known_at);
}

void Processes::add(Process& process, const CodeMapping& mapping, uint64_t time) {
  const bool is_vdso = mapping.path == "[vdso]" && mapping.start > UINT32_MAX;
  const bool is_plain_file = mapping.inode != 0 && !mapping.path.ends_with(" (deleted)");
  if (!is_plain_file && !mapping.path.starts_with("[v") && !process.perf_map) {
    process.perf_map = std::make_shared<PerfMap>(mapping.pid);
  }

  std::shared_ptr<MappedFile> file;
  if (mapping.inode != 0 || is_vdso) {
    std::weak_ptr<MappedFile>& known = files_[{mapping.device, mapping.inode, mapping.path}];
    file = known.lock();
    if (!file || file->has_changed()) known = file = std::make_shared<MappedFile>(mapping.path);
    if (!file->is_located()) file->locate(mapping, process.parent);
  }

  // Exec first maps the dynamic loader in one piece, and then unmaps the space after its code. No
  // event tells of that, and on arm64 the vDSO is put there next.
  if (is_vdso && !process.regions.empty()) {
    Region& loader = process.regions.back();
    if (loader.start < mapping.start && mapping.end < loader.end) loader.end = mapping.start;
  }
  const bool replaces = std::ranges::any_of(process.regions, [&](const Region& region) {
    const bool is_same = region.file && file && region.file->path() == file->path() &&
                         region.start - region.offset == mapping.start - mapping.offset;
    return region.file && !region.is_ours && region.start < mapping.end &&
           mapping.start < region.end && (!is_same || region.replaced_another);
  });
  const size_t covered = std::erase_if(process.regions, [&](const Region& region) {
    return region.start >= mapping.start && region.end <= mapping.end && region.time <= time;
  });
  if (process.regions.size() >= regions_per_process) {
    // A JIT compiler makes regions without end, and those with no file matter least.
    std::erase_if(process.regions, [](const Region& region) { return !region.file; });
    process.regions.resize(std::min(process.regions.size(), regions_per_process - 1));
  }
  process.regions.push_back(
      {mapping.start, mapping.end, mapping.offset, time, std::move(file), replaces});
  regions_added_ += covered == 0 ? 1 : 0;
}

void Processes::forget_oldest() {
  std::vector<std::pair<uint64_t, uint32_t>> ended;
  for (const auto& [pid, process] : processes_) {
    if (kill(static_cast<pid_t>(pid), 0) == 0 || errno != ESRCH) continue;
    const uint64_t mapped_at = process.regions.empty() ? 0 : process.regions.back().time;
    ended.emplace_back(std::max(process.known_at, mapped_at), pid);
  }
  std::sort(ended.rbegin(), ended.rend());
  size_t regions = 0;
  for (const auto& [time, pid] : ended) {
    regions += processes_[pid].regions.size() + 1;
    if (regions > regions_kept) processes_.erase(pid);
  }
  std::erase_if(files_, [](const auto& file) { return file.second.expired(); });
  regions_added_ = 0;
}

}  // namespace corescope
