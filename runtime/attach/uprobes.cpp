#include "runtime/attach/uprobes.h"

#include <fmt/core.h>
#include <linux/bpf.h>
#include <sys/syscall.h>

#include <algorithm>
#include <csignal>
#include <tuple>

#include "runtime/attach/links.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/kernel/machine.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

// BPF_TRACE_UPROBE_MULTI and its part of bpf_attr are newer than the headers that we build with.
constexpr uint32_t uprobe_multi = 48;
struct UprobeLink {
  uint32_t code = 0, target = 0, attach_type = uprobe_multi, link_flags = 0;
  const char* path = nullptr;
  const uint64_t *offsets = nullptr, *semaphores = nullptr, *cookies = nullptr;
  uint32_t count = 0, is_return = 0, pid = 0, padding = 0;

  Descriptor create() const {
    return Descriptor(static_cast<int>(syscall(SYS_bpf, BPF_LINK_CREATE, this, sizeof *this)));
  }
};

bool traces_one_process(const Target& target) {
  return target.limits_probes && target.pid != 0 && !target.follow_forks;
}

// A thread is on its way out if it is exiting, or if SIGKILL is pending or has been taken.
bool is_thread_staying(uint32_t pid, const std::string& tid) {
  constexpr uint64_t exiting = 0x4, signaled = 0x400;  // PF_EXITING, PF_SIGNALED
  constexpr size_t flags_field = 7, pending_field = 29;
  const std::string stat = read_file(fmt::format("/proc/{}/task/{}/stat", pid, tid)).value_or("");
  const std::vector<std::string> fields = split(stat.substr(stat.rfind(')') + 1), ' ');
  if (fields.size() <= pending_field) return false;
  return (parse_number<uint64_t>(fields[flags_field]).value_or(0) & (exiting | signaled)) == 0 &&
         (parse_number<uint64_t>(fields[pending_field]).value_or(0) & 1 << (SIGKILL - 1)) == 0;
}

bool is_process_staying(uint32_t pid) {
  std::vector<std::string> threads = list_folder(fmt::format("/proc/{}/task", pid));
  threads.push_back(std::to_string(pid));  // a thread in exec may have taken this id meanwhile
  return std::ranges::any_of(threads,
                             [&](const std::string& tid) { return is_thread_staying(pid, tid); });
}

}  // namespace

// A kernel that has multi-links gets as far as finding that "/" is no file. The first to have them
// limited a link to one thread and not to its process; the repair also refuses a negative pid.
uint32_t uprobe_attach_type(const Target& target) {
  const Descriptor code = empty_program(uprobe_multi);
  const uint64_t offset = 0;
  UprobeLink link{
      .code = static_cast<uint32_t>(code.get()), .path = "/", .offsets = &offset, .count = 1};
  if (!code || link.create() || errno != EBADF) return 0;
  link.pid = -1;
  return !traces_one_process(target) || (!link.create() && errno == EINVAL) ? uprobe_multi : 0;
}

// The guard is still at work while the links go, which can take long.
Uprobes::~Uprobes() { remove_all_links(); }

void Uprobes::remove_all_links() {
  const std::scoped_lock lock(links_mutex_);
  links_.clear();
}

ProbedFile& Uprobes::file_at(const std::string& path) {
  ProbedFile*& file = files_by_path_[path];
  if (file != nullptr) return *file;
  const auto same = std::ranges::find_if(files_, [&](const ProbedFile& other) {
    return is_same_inode(path, path_through(other.descriptor));
  });
  file = same != files_.end() ? &*same : &files_.emplace_back(path);
  return *file;
}

void Uprobes::add(int code, const Hook& hook, uint32_t index) {
  const hook::UserCode& site = *hook.as<hook::UserCode>();
  const auto* returns = hook.as<hook::Uretprobe>();
  const hook::Breakpoint own{.path = site.path, .offset = site.offset, .rank = 0};
  for (hook::Breakpoint place : returns != nullptr ? returns->breakpoints : std::vector{own}) {
    const uint64_t tag = site.tag | place.tag;
    ProbedFile& file = file_at(place.path);
    file.offsets.insert(place.offset);
    place.path = path_through(file.descriptor);
    probes_.push_back({code, &hook, &file, place, site.semaphore, tag << 32 | index});
  }
}

void Uprobes::attach_all() {
  if (probes_.empty()) return;
  has_multi_links_ = uprobe_attach_type(target_) != 0;
  // Of the probes on one instruction, the kernel runs the one that was attached last first.
  std::ranges::sort(probes_, [](const Probe& left, const Probe& right) {
    return std::tie(right.place.rank, left.code, left.place.path, left.place.pid,
                    left.place.replaces_return_address, right.cookie) <
           std::tie(left.place.rank, right.code, right.place.path, right.place.pid,
                    right.place.replaces_return_address, left.cookie);
  });
  const uint32_t pid = watch_first_thread();
  guard_.emplace(files_, !target_.limits_probes, [this](const ProbedFile& file) {
    const std::scoped_lock lock(links_mutex_);
    overwritten_.insert(&file);
    links_.erase(&file);
  });
  mappings_.emplace(files_, target_, pid);
  link_all(pid);
}

std::vector<int> Uprobes::links() {
  const std::scoped_lock lock(links_mutex_);
  std::vector<int> descriptors;
  descriptors.reserve(links_.size());
  for (const auto& [file, link] : links_) descriptors.push_back(link.get());
  return descriptors;
}

std::vector<HookLoss> Uprobes::losses() {
  if (!mappings_) return {};
  std::vector<HookLoss> losses = guard_->losses();
  std::ranges::move(mappings_->losses(), std::back_inserter(losses));
  return losses;
}

std::vector<std::string> Uprobes::conclude() {
  return mappings_ ? mappings_->conclude() : std::vector<std::string>{};
}

// Gives the process to confine the probes to, or 0.
uint32_t Uprobes::watch_first_thread() {
  if (!traces_one_process(target_)) return 0;
  const PerfEvent nothing{.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
  Descriptor event = open_event(attributes_of(nothing), static_cast<int>(target_.pid), -1);
  if (!event || !is_thread_staying(target_.pid, std::to_string(target_.pid))) return 0;
  // An event that is not mapped counts as hung up from the start.
  first_thread_page_.emplace(getpagesize(), event.get());
  first_thread_ = std::move(event);
  is_confined_ = true;
  return target_.pid;
}

void Uprobes::outlive_first_thread() {
  if (!std::exchange(is_confined_, false) || !is_process_staying(target_.pid)) return;
  // Since Linux 6.12 a link goes on firing for the other threads, but no longer puts its
  // breakpoints into code that is loaded. A link to a program that does nothing puts them there.
  const Descriptor placeholder =
      has_multi_links_ && is_linux_at_least(6, 12) ? empty_program(uprobe_multi) : Descriptor();
  if (placeholder) {
    for (Probe& probe : probes_) {
      probe.code = placeholder.get();
      probe.place.replaces_return_address = false;
    }
  } else if (has_multi_links_) {
    remove_all_links();  // an older kernel may have been given that repair, and would then fire
                         // twice
  }
  // These would slow every process down. The tail calls that lead to them are counted as lost.
  std::erase_if(probes_, [](const Probe& probe) { return probe.place.pid != 0; });
  mappings_->widen_to_all_processes();
  link_all(0);
}

void Uprobes::link_all(uint32_t pid) {
  for (auto first = probes_.begin(); first != probes_.end();) {
    const auto needs_other_link = [&](const Probe& probe) {
      return !has_multi_links_ || probe.code != first->code ||
             probe.place.path != first->place.path || probe.place.pid != first->place.pid ||
             probe.place.replaces_return_address != first->place.replaces_return_address;
    };
    const auto end = std::find_if(first + 1, probes_.end(), needs_other_link);
    link_together({first, end}, first->place.pid != 0 ? first->place.pid : pid);
    first = end;
  }
}

void Uprobes::link_together(std::span<const Probe> probes, uint32_t pid) {
  const int error = try_to_link(probes, pid);
  if (error == 0) return;
  if (probes.size() == 1) return refused_(*probes.front().hook, error);
  // The kernel does not say which probe it refused, so halving finds out.
  link_together(probes.first(probes.size() / 2), pid);
  link_together(probes.subspan(probes.size() / 2), pid);
}

// Gives the kernel's error, or 0.
int Uprobes::try_to_link(std::span<const Probe> probes, uint32_t pid) {
  const Probe& first = probes.front();
  const std::scoped_lock lock(links_mutex_);
  if (overwritten_.contains(first.file)) return 0;
  std::vector<uint64_t> offsets, semaphores, cookies;
  for (const Probe& probe : probes) {
    offsets.push_back(probe.place.offset);
    semaphores.push_back(probe.semaphore);
    cookies.push_back(probe.cookie);
  }
  const UprobeLink multi{.code = static_cast<uint32_t>(first.code),
                         .path = first.place.path.c_str(),
                         .offsets = offsets.data(),
                         .semaphores = semaphores.data(),
                         .cookies = cookies.data(),
                         .count = static_cast<uint32_t>(probes.size()),
                         .is_return = first.place.replaces_return_address,
                         .pid = pid};
  Descriptor link =
      has_multi_links_
          ? multi.create()
          : link_event(first.code, open_uprobe(first.place, first.semaphore, pid), first.cookie);
  if (!link) return errno;
  links_.emplace(first.file, std::move(link));
  return 0;
}

}  // namespace corescope
