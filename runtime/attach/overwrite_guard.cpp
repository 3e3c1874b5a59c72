#include "runtime/attach/overwrite_guard.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/fanotify.h>
#include <sys/inotify.h>

#include <array>

#include "system/base/clock.h"
#include "system/base/files.h"
#include "system/binaries/dynamic_linking.h"

namespace corescope {
namespace {

// Covers the file's size, its first page, where the build id is, and each page that has a probe.
size_t digest_of_probed_pages(const ProbedFile& file) {
  constexpr uint64_t page = 4096;
  struct stat status{};
  fstat(file.descriptor.get(), &status);
  std::set<uint64_t> starts{0};
  for (const uint64_t offset : file.offsets) starts.insert(offset / page * page);
  size_t digest = status.st_size;
  for (const uint64_t start : starts) {
    const std::string bytes = file.elf.read(start, std::min(page, file.elf.size() - start));
    digest = digest * 31 + std::hash<std::string>()(bytes);
  }
  return digest;
}

// The kind of open by which the file's code comes to run. The kernel tells an exec from other
// opens, but it does not tell the loader's open of a library from anyone else's.
uint64_t open_that_runs(const ElfFile& file) {
  const bool is_program =
      !file.is_relocated() || (file.segment(PT_INTERP) && DynamicLinking(file).soname.empty());
  return is_program ? FAN_OPEN_EXEC_PERM : FAN_OPEN_PERM;
}

// Says whether there were any.
bool discard_events(const Descriptor& source) {
  bool has_read = false;
  std::array<char, 4096> events{};
  while (read(source.get(), events.data(), events.size()) > 0) has_read = true;
  return has_read;
}

// A descriptor for each open that waits, by which it is answered.
std::vector<Descriptor> take_waiting_opens(const Descriptor& opens) {
  constexpr size_t most_at_once = 64;
  std::vector<Descriptor> waiting;
  fanotify_event_metadata event{};
  while (waiting.size() < most_at_once && read(opens.get(), &event, sizeof event) > 0) {
    waiting.emplace_back(event.fd);
  }
  return waiting;
}

}  // namespace

OverwriteGuard::OverwriteGuard(const ProbedFileList& files, bool follows_names, Withdraw withdraw)
    : follows_names_(follows_names),
      withdraw_(std::move(withdraw)),
      changes_(inotify_init1(IN_CLOEXEC | IN_NONBLOCK)),
      opens_(fanotify_init(FAN_CLASS_CONTENT | FAN_CLOEXEC | FAN_NONBLOCK,
                           O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  for (const ProbedFile& file : files) {
    const Guarded& guarded =
        files_.emplace_back(Guarded{file, open_that_runs(file.elf), digest_of_probed_pages(file)});
    inotify_add_watch(changes_.get(), path_through(file.descriptor).c_str(),
                      IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_MOVE_SELF);
    hold_opens_after_write(guarded);
    mark(guarded, FAN_MARK_ADD);
  }
  thread_.emplace(descriptors(), [this] { return check_files(); });
}

void OverwriteGuard::mark(const Guarded& guarded, unsigned action) const {
  fanotify_mark(opens_.get(), action, guarded.held_opens, guarded.file.descriptor.get(), nullptr);
}

// While the file is open for writing, the kernel sets no ignore mask, and we answer every open.
void OverwriteGuard::hold_opens_after_write(const Guarded& guarded) const {
  mark(guarded, FAN_MARK_ADD | FAN_MARK_IGNORED_MASK);
}

// A write need not change anything that matters: `touch -m` counts as one.
void OverwriteGuard::check_contents(Guarded& guarded) {
  const ProbedFile& file = guarded.file;
  if (digest_of_probed_pages(file) == guarded.digest) {
    hold_opens_after_write(guarded);
    if (digest_of_probed_pages(file) == guarded.digest) return;  // and no write came in between
  }
  guarded.is_overwritten = true;
  withdraw_(file);
  mark(guarded, FAN_MARK_REMOVE);
}

// This also runs each second without an event. None tells of a write from another machine, or of a
// symbolic link that is made to point elsewhere.
uint64_t OverwriteGuard::check_files() {
  const std::scoped_lock lock(mutex_);
  const bool is_notified = discard_events(changes_);
  const std::vector<Descriptor> waiting = take_waiting_opens(opens_);
  uint64_t pause = second;
  for (Guarded& guarded : files_) {
    const bool is_suspect = is_notified || !waiting.empty() || guarded.file.has_been_written();
    if (is_suspect && !guarded.is_overwritten) check_contents(guarded);
    const std::string& path = guarded.file.found.binary.path;
    if (!follows_names_ || guarded.is_replaced || path.starts_with("/proc/")) continue;
    if (access(path.c_str(), F_OK) == 0) {
      guarded.is_replaced = !is_same_inode(path, path_through(guarded.file.descriptor));
    } else {
      pause = 100 * millisecond;  // a linker deletes a file before it writes the new one
    }
  }
  for (const Descriptor& file : waiting) {
    const fanotify_response answer{.fd = file.get(), .response = FAN_ALLOW};
    std::ignore = write(opens_.get(), &answer, sizeof answer);
  }
  return pause;
}

std::vector<HookLoss> OverwriteGuard::losses() {
  check_files();
  const std::scoped_lock lock(mutex_);
  std::vector<HookLoss> losses;
  for (const Guarded& guarded : files_) {
    if (!guarded.is_overwritten && !guarded.is_replaced) continue;
    losses.push_back(
        {"file_changed", nullptr, 1,
         fmt::format(
             "{} was {}; run corescope again to probe the new file", guarded.file.name(),
             guarded.is_overwritten
                 ? "overwritten, so its probes were removed"
                 : "replaced, and its probes fire only in processes that run the old one")});
  }
  return losses;
}

}  // namespace corescope
