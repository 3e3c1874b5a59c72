#include "runtime/symbols/processes.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <functional>

#include "runtime/symbols/moved_code.h"
#include "runtime/symbols/stack_frames.h"
#include "system/base/clock.h"
#include "system/base/files.h"

namespace corescope {
namespace {

// How many regions of ended processes are remembered although no map refers to them, for the sake
// of output that is still on its way and of `usym(address, pid)`. A small program has about ten, so
// this is some 25,000 processes, in 20 MB.
constexpr size_t regions_kept = 250000;
constexpr size_t regions_per_process = 8192;
constexpr uint64_t reread_nanoseconds = 100 * millisecond;

bool is_vdso(const CodeMapping& mapping) { return mapping.path == "[vdso]"; }
uint32_t page_of(const CodeMapping& mapping) { return mapping.start / 4096; }

bool holds_same_code(const Region& one, const Region& other) {
  return one.file && other.file && one.file->is_same_as(*other.file) &&
         one.start - one.offset == other.start - other.offset;
}

bool has_mark(const Region& region, uint32_t file_mark) {
  return region.file && static_cast<uint32_t>(region.file->inode()) % file_marks + 1 == file_mark;
}

// The regions that hold the address, newest first, and the nearest files on either side.
struct NearbyRegions {
  std::vector<const Region*> inside;
  const Region* below = nullptr;
  const Region* above = nullptr;

  NearbyRegions(const std::vector<Region>& regions, uint64_t address) {
    for (const Region& region : regions) {
      if (address >= region.start && address < region.end) {
        const auto is_older = [&](const Region* other) { return other->time <= region.time; };
        inside.insert(std::ranges::find_if(inside, is_older), &region);
      } else if (region.file && region.end <= address) {
        if (below == nullptr || region.end >= below->end) below = &region;
      } else if (region.file) {
        if (above == nullptr || region.start <= above->start) above = &region;
      }
    }
  }
};

}  // namespace

Processes::~Processes() {
  if (!thread_.joinable()) return;
  eventfd_write(stop_.get(), 1);
  thread_.join();
}

void Processes::follow(const std::vector<uint32_t>& only_pids) {
  only_pids_.insert(only_pids.begin(), only_pids.end());
  events_.emplace();
  read_all_from_proc();
  stop_ = Descriptor(eventfd(0, EFD_CLOEXEC));
  if (!stop_) throw_if_out_of_descriptors("follow processes");
  thread_ = std::thread([this] { serve(); });
}

void Processes::expect_exec(uint32_t pid) {
  const std::scoped_lock lock(mutex_);
  if (AddressSpace* space = space_at(pid, 0)) space->is_ours = true;
}

void Processes::serve() {
  prepare_thread_for_process_events();
  std::array<pollfd, 2> sources{{{stop_.get(), POLLIN}, {events_->descriptor(), POLLIN}}};
  constexpr int timeout_milliseconds = 1000;  // no event tells of a suspend, which ends the rings
  while (poll(sources.data(), sources.size(), timeout_milliseconds) < 0 ||
         sources[0].revents == 0) {
    const std::scoped_lock lock(mutex_);
    try {
      events_->follow_cpus();
      catch_up();
      // What was dropped can still be learned of the processes that live.
      if (lost_at_ > read_all_at_ && now(CLOCK_MONOTONIC) - read_all_at_ > second) {
        read_all_from_proc();
      }
    } catch (const Error&) {
      lost_at_ = now(CLOCK_MONOTONIC);  // the descriptors have run out
    }
    // The main thread does this sooner, unless it is blocked.
    if (regions_added_ > 4 * regions_kept) forget_oldest(UINT64_MAX);
  }
}

void Processes::catch_up() {
  if (!events_) return;
  for (const ProcessEvent& event : events_->take()) apply(event);
}

void Processes::apply(const ProcessEvent& event) {
  if (event.kind == ProcessEvent::Kind::lost) lost_at_ = now(CLOCK_MONOTONIC);
  const uint32_t pid = event.mapping.pid;  // 0 outside our PID namespace
  if (pid == 0 || (!only_pids_.empty() && !only_pids_.contains(pid))) return;
  switch (event.kind) {
    case ProcessEvent::Kind::fork: {
      AddressSpace& child = begin_space(pid, event.time);
      // Any later address space was read from /proc before this record was, so it is the child's.
      for (AddressSpace& space : spaces_[pid]) {
        if (space.since >= event.time) space.life = event.time;
      }
      child.parent = event.parent;
      if (const AddressSpace* parent = space_at(event.parent, event.time)) {
        child.vdso_page = parent->vdso_page;
        child.executable = parent->executable;
        child.regions = parent->regions;
        regions_added_ += child.regions.size();
      }
      break;
    }
    case ProcessEvent::Kind::exec:
      begin_space(pid, event.time);
      break;
    case ProcessEvent::Kind::map: {
      AddressSpace* space = space_at(pid, event.time);
      add(space != nullptr ? *space : begin_space(pid, event.time), event.mapping, event.time);
      break;
    }
    case ProcessEvent::Kind::lost:
      break;
  }
}

// Adds an empty address space to the process that has the pid at that time.
Processes::AddressSpace& Processes::begin_space(uint32_t pid, uint64_t time) {
  const AddressSpace* before = space_at(pid, time);
  AddressSpace space{.since = time,
                     .life = before != nullptr ? before->life : time,
                     .parent = before != nullptr ? before->parent : 0};
  ++regions_added_;
  std::vector<AddressSpace>& spaces = spaces_[pid];
  return *spaces.insert(std::ranges::upper_bound(spaces, time, {}, &AddressSpace::since),
                        std::move(space));
}

// Before the first that we know of, this gives that first one.
Processes::AddressSpace* Processes::space_at(uint32_t pid, uint64_t time) {
  const auto found = spaces_.find(pid);
  if (found == spaces_.end()) return nullptr;
  std::vector<AddressSpace>& spaces = found->second;
  const auto later = std::ranges::upper_bound(spaces, time, {}, &AddressSpace::since);
  return later == spaces.begin() ? &spaces.front() : &later[-1];
}

// The address spaces that fit what is known of the process, newest first. Usually there is one.
std::vector<Processes::AddressSpace*> Processes::spaces_of(const ProcessId& process) {
  const auto found = spaces_.find(process.pid);
  if (found == spaces_.end()) return {};
  // We learn of a process after its start, and before the next one with its pid starts.
  std::vector<AddressSpace*> spaces;
  for (AddressSpace& space : found->second) {
    if (space.since < process.started_at) continue;
    if (process.started_at != 0 && !spaces.empty() && space.life != spaces[0]->life) break;
    spaces.push_back(&space);
  }
  const auto prefer = [&](uint32_t AddressSpace::* field, uint32_t wanted) {
    const auto differs = [&](const AddressSpace* space) { return space->*field != wanted; };
    if (std::ranges::all_of(spaces, differs)) return false;
    std::erase_if(spaces, differs);
    return true;
  };
  if (process.vdso_page != 0 && !prefer(&AddressSpace::vdso_page, process.vdso_page) &&
      !prefer(&AddressSpace::vdso_page, 0)) {
    return {};
  }
  // An overlay file system gives one file two inodes, so a mismatch here proves nothing.
  if (process.executable != 0) prefer(&AddressSpace::executable, process.executable);
  std::ranges::reverse(spaces);
  return spaces;
}

Surroundings Processes::search(const ProcessId& process, uint64_t address, uint32_t file_mark) {
  const std::vector<AddressSpace*> spaces = spaces_of(process);
  Surroundings found{.is_lost = spaces.empty()};
  std::vector<const Region*> candidates;
  for (const AddressSpace* space : spaces) {
    const NearbyRegions around(space->regions, address);
    if (space->is_ours && !candidates.empty()) continue;
    candidates.insert(candidates.end(), around.inside.begin(), around.inside.end());
    for (const Region* region : {around.below, around.above}) {
      if (region != nullptr) found.beside.push_back(*region);
    }
    found.is_lost |= lost_at_ > std::max(space->since, space->read_at);
  }
  if (candidates.empty()) return found;
  // As in `spaces_of`, it proves nothing if no inode fits.
  const auto lacks_mark = [&](const Region* region) { return !has_mark(*region, file_mark); };
  if (!std::ranges::all_of(candidates, lacks_mark)) std::erase_if(candidates, lacks_mark);
  const Region& newest = *candidates[0];
  return {.inside = newest,
          .is_doubtful = std::ranges::any_of(candidates, [&](const Region* region) {
            return region->file && !holds_same_code(*region, newest);
          })};
}

Surroundings Processes::look_up(const ProcessId& process, uint64_t address, uint32_t file_mark) {
  const std::scoped_lock lock(mutex_);
  catch_up();
  Surroundings found = search(process, address, file_mark);
  if (found.inside) return found;
  // We may not follow this process, and no record tells of code that mremap has moved.
  const std::vector<AddressSpace*> spaces = spaces_of(process);
  if (!spaces.empty() && now(CLOCK_MONOTONIC) - spaces[0]->read_at < reread_nanoseconds) {
    return found;
  }
  read_from_proc(process);
  return search(process, address, file_mark);
}

std::shared_ptr<PerfMap> Processes::perf_map(const ProcessId& process) {
  const std::scoped_lock lock(mutex_);
  const std::vector<AddressSpace*> spaces = spaces_of(process);
  if (spaces.empty()) return nullptr;
  AddressSpace& space = *spaces[0];
  if (!space.perf_map) space.perf_map = std::make_shared<PerfMap>(process.pid, space.parent);
  const std::vector<AddressSpace>& all = spaces_[process.pid];
  const auto next =
      std::ranges::find_if(all, [&](const auto& one) { return one.life > space.life; });
  space.perf_map->set_lifetime(process.started_at, next != all.end() ? next->life : 0);
  return space.perf_map;
}

std::vector<std::string> Processes::mapped_paths(const ProcessId& process) {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> paths;
  for (const AddressSpace* space : spaces_of(process)) {
    for (const Region& region : space->regions) {
      if (region.file) paths.push_back(region.file->path());
    }
  }
  return paths;
}

std::vector<uint32_t> Processes::with_code_at(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  catch_up();
  std::vector<uint32_t> pids;
  const auto has_code = [&](const AddressSpace& space) {
    return !NearbyRegions(space.regions, address).inside.empty();
  };
  for (const auto& [pid, spaces] : spaces_) {
    if (std::ranges::any_of(spaces, has_code)) pids.push_back(pid);
  }
  return pids;
}

bool Processes::is_in_family(uint32_t pid, uint32_t ancestor) {
  const std::scoped_lock lock(mutex_);
  // Pids are used again, so the line of parents can form a loop.
  for (size_t steps = 0; pid != 0 && steps <= spaces_.size(); ++steps) {
    if (pid == ancestor) return true;
    const AddressSpace* space = space_at(pid, UINT64_MAX);
    pid = space != nullptr ? space->parent : 0;
  }
  return false;
}

void Processes::read_all_from_proc() {
  read_all_at_ = now(CLOCK_MONOTONIC);
  const std::vector<uint32_t> pids =
      only_pids_.empty() ? running_processes() : std::vector(only_pids_.begin(), only_pids_.end());
  for (const uint32_t pid : pids) {
    read_from_proc({.pid = pid});
    catch_up();  // on a large machine, the rings would fill meanwhile
  }
}

void Processes::read_from_proc(const ProcessId& process) {
  const uint64_t time = std::max(now(CLOCK_MONOTONIC), process.started_at);
  const std::vector<CodeMapping> mappings = original_code_mappings(process.pid);
  if (mappings.empty()) return;
  const auto vdso = std::ranges::find_if(mappings, is_vdso);
  AddressSpace* space = space_at(process.pid, time);
  // A fork or an exec may have gone unseen.
  if (space == nullptr || space->since < process.started_at ||
      (vdso != mappings.end() && space->vdso_page != page_of(*vdso))) {
    space = &begin_space(process.pid, time);
    struct stat status{};
    stat(fmt::format("/proc/{}/exe", process.pid).c_str(), &status);
    space->executable = status.st_ino;
  }
  space->read_at = time;
  for (const CodeMapping& mapping : mappings) add(*space, mapping, time);
}

std::shared_ptr<MappedFile> Processes::file_of(const CodeMapping& mapping, uint64_t time,
                                               uint32_t parent) {
  const bool is_like_our_vdso = is_vdso(mapping) && mapping.start > UINT32_MAX;
  if (mapping.inode == 0 && !is_like_our_vdso) return nullptr;
  std::weak_ptr<MappedFile>& known = files_[{mapping.device, mapping.inode, mapping.path}];
  std::shared_ptr<MappedFile> file = known.lock();
  if (file) file->locate(mapping, parent);
  if (!file || file->has_changed()) {
    known = file = std::make_shared<MappedFile>(mapping, time);
    file->locate(mapping, parent);
  }
  return file;
}

void Processes::add(AddressSpace& space, const CodeMapping& mapping, uint64_t time) {
  // Exec maps the program first.
  if (space.executable == 0) space.executable = mapping.inode;
  if (space.vdso_page == 0 && is_vdso(mapping)) space.vdso_page = page_of(mapping);
  const bool is_plain_file = mapping.inode != 0 && !mapping.path.ends_with(" (deleted)");
  if (!is_plain_file && !mapping.path.starts_with("[v") && !space.perf_map) {
    space.perf_map = std::make_shared<PerfMap>(mapping.pid, space.parent);
  }

  // Exec first maps the dynamic loader in one piece, and then unmaps the space after its code. No
  // event tells of that, and on arm64 the vDSO is put there next.
  if (is_vdso(mapping) && !space.regions.empty()) {
    Region& loader = space.regions.back();
    if (loader.start < mapping.start && mapping.end < loader.end) loader.end = mapping.start;
  }
  Region added{mapping.start, mapping.end, mapping.offset, time,
               file_of(mapping, time, space.parent)};
  // Another file's region stays, for the stacks that were taken while it was there.
  const size_t covered = std::erase_if(space.regions, [&](const Region& region) {
    return region.start >= added.start && region.end <= added.end && region.time <= time &&
           (!region.file || holds_same_code(region, added));
  });
  if (space.regions.size() >= regions_per_process) {
    // A JIT compiler makes regions without end, and those with no file matter least.
    std::erase_if(space.regions, [](const Region& region) { return !region.file; });
    if (space.regions.size() >= regions_per_process) {
      space.regions.pop_back();
      lost_at_ = now(CLOCK_MONOTONIC);
    }
  }
  space.regions.push_back(std::move(added));
  regions_added_ += covered == 0 ? 1 : 0;
}

void Processes::limit_age(uint64_t age) {
  const std::scoped_lock lock(mutex_);
  greatest_age_ = age;
}

bool Processes::is_crowded() {
  const std::scoped_lock lock(mutex_);
  return regions_added_ > regions_kept / 4 ||
         (regions_added_ > 0 && now(CLOCK_MONOTONIC) - forgot_at_ > greatest_age_);
}

void Processes::forget_ended(const std::vector<ProcessId>& in_use) {
  const std::scoped_lock lock(mutex_);
  for (auto& [pid, spaces] : spaces_) {
    for (AddressSpace& space : spaces) space.is_in_use = false;
  }
  for (const ProcessId& process : in_use) {
    for (AddressSpace* space : spaces_of(process)) space->is_in_use = true;
  }
  forget_oldest(greatest_age_);
}

void Processes::forget_oldest(uint64_t age) {
  const uint64_t time = now(CLOCK_MONOTONIC);
  std::vector<AddressSpace*> ended;
  for (auto& [pid, spaces] : spaces_) {
    const bool lives = kill(static_cast<pid_t>(pid), 0) == 0 || errno != ESRCH;
    for (AddressSpace& space : spaces) {
      if (space.is_in_use || (lives && &space == &spaces.back())) continue;
      if (space.seen_ended_at == 0) space.seen_ended_at = time;
      ended.push_back(&space);
    }
  }
  std::ranges::sort(ended, std::greater(), [](const AddressSpace* space) {
    return std::pair(space->seen_ended_at, space->since);
  });
  size_t regions = 0;
  for (AddressSpace* space : ended) {
    regions += space->regions.size() + 1;
    if (regions > regions_kept || time - space->seen_ended_at > age) *space = {};
  }
  for (auto& [pid, spaces] : spaces_) {
    std::erase_if(spaces, [](const AddressSpace& space) { return space.since == 0; });
  }
  std::erase_if(spaces_, [](const auto& process) { return process.second.empty(); });
  std::erase_if(files_, [](const auto& file) { return file.second.expired(); });
  regions_added_ = 0;
  forgot_at_ = time;
}

}  // namespace corescope
