#include "runtime/run/target_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <wordexp.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "system/base/diagnostics.h"
#include "system/base/text.h"
#include "system/kernel/perf_events.h"
#include "system/kernel/process_tree.h"

namespace corescope {
namespace {

Descriptor open_process(uint32_t pid, unsigned flags = 0) {
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, flags)));
}

std::string find_executable(const std::string& name) {
  const auto runnable = [](const std::string& path) {
    struct stat file{};
    return stat(path.c_str(), &file) == 0 && S_ISREG(file.st_mode) &&
           access(path.c_str(), X_OK) == 0;
  };
  if (name.find('/') != std::string::npos) {
    if (runnable(name)) return name;
    throw Error(fmt::format("cannot run `{}`: it is not an executable file", name));
  }
  const char* folders = getenv("PATH");
  for (const std::string& folder : split(folders != nullptr ? folders : "/usr/bin:/bin", ':')) {
    std::string path = fmt::format("{}/{}", folder.empty() ? "." : folder, name);
    if (runnable(path)) return path;
  }
  throw Error(fmt::format("cannot run `{}`: no such command on PATH", name), "give its full path");
}

// The child of -c. Once released, it makes no system call but exec, so that the trace shows the
// command's own calls and nothing else.
[[noreturn]] void run_when_released(int leash, const std::string& path, char* const* arguments) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  close_range(STDERR_FILENO + 1, UINT32_MAX, CLOSE_RANGE_CLOEXEC);
  pollfd word{.fd = leash, .events = POLLIN};
  while (poll(&word, 1, -1) < 0) {
  }
  if ((word.revents & POLLIN) != 0) {
    execvp(path.c_str(), arguments);
    fmt::print(stderr, "corescope: cannot run `{}`: {}\n", path, strerror(errno));
  }
  _exit(127);
}

}  // namespace

TargetProcess::~TargetProcess() {
  if (child_ == 0) return;
  kill(child_, leash_ ? SIGKILL : SIGTERM);
  if (leash_) waitpid(child_, nullptr, 0);
}

void TargetProcess::find(Target& target) {
  if (target.tid != 0) {
    find_thread(target);
  } else {
    for (const uint32_t pid : target.pids) find_process(pid);
  }
  if (!target.cgroup.empty()) watch_cgroup(target);
  target.processes = cgroup_ ? processes_in(*cgroup_) : target.pids;
  if (target.follow_forks) add_descendants(target.processes);
}

void TargetProcess::find_process(uint32_t pid) {
  if (exits_.emplace_back(open_process(pid))) return;
  const int error = errno;
  const uint32_t process = status_field(pid, "Tgid");
  if (process == 0) {
    throw Error(fmt::format("there is no process {}", pid), "`ps -e` lists the processes");
  }
  if (process != pid) {
    throw Error(fmt::format("{} is a thread of process {}", pid, process),
                fmt::format("use -L {} for the thread, or -p {} for all of them", pid, process));
  }
  throw Error(fmt::format("cannot watch process {}: {}", pid, strerror(error)));
}

// A pidfd follows an id, but a thread that calls exec takes over the id of its process's first
// thread. A perf event follows the thread itself, and hangs up when that exits. Only a user who may
// not open perf events gets a pidfd.
void TargetProcess::find_thread(Target& target) {
  target.pid = status_field(target.tid, "Tgid");
  if (target.pid == 0) {
    throw Error(fmt::format("there is no thread {}", target.tid), "`ps -eL` lists the threads");
  }
  target.pids = {target.pid};
  perf_event_attr nothing = attributes_of({PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY});
  Descriptor exit = open_event(nothing, static_cast<int>(target.tid), -1);
  if (exit) thread_event_page_.emplace(getpagesize(), exit.get());  // poll needs it to be mapped
  constexpr unsigned pidfd_thread = O_EXCL;  // since Linux 6.9; before, the process stands in
  if (!exit) exit = open_process(target.tid, pidfd_thread);
  if (!exit) return find_process(target.pid);
  exits_.push_back(std::move(exit));
}

// A cgroup that is empty may get processes again, so only its removal ends the run.
void TargetProcess::watch_cgroup(Target& target) {
  const Cgroup& cgroup = cgroup_.emplace(find_cgroup(target.cgroup));
  target.cgroup = cgroup.folder;
  target.cgroup_id = cgroup.id;
  removals_ = Descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  const std::string parent = cgroup.folder + "/..";
  if (!removals_ || inotify_add_watch(removals_.get(), parent.c_str(), IN_DELETE) < 0) {
    throw Error(fmt::format("cannot watch the cgroup: {}", strerror(errno)));
  }
}

void TargetProcess::hold_child(const std::string& command, Target& target) {
  wordexp_t words{};
  if (wordexp(command.c_str(), &words, WRDE_NOCMD) != 0) {
    throw UsageError("-c takes one command, with closed quotes and none of | & ; < > ( ) { } `",
                     "for a pipeline, use -c \"sh -c '...'\"");
  }
  const Owned<wordexp_t, wordfree> owner(&words);
  if (words.we_wordc == 0) throw UsageError("-c needs a command");
  name_ = words.we_wordv[0];
  target.command.assign(words.we_wordv, words.we_wordv + words.we_wordc);
  target.command.front() = find_executable(name_);

  const auto cannot_start = [&] {
    return Error(fmt::format("cannot start `{}`: {}", name_, strerror(errno)));
  };
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw cannot_start();
  const Descriptor held(ends[0]);
  leash_ = Descriptor(ends[1]);
  const pid_t child = fork();
  if (child < 0) throw cannot_start();
  if (child == 0) {
    leash_ = Descriptor();
    run_when_released(held.get(), target.command.front(), words.we_wordv);
  }
  target.pid = child_ = child;
  target.pids = target.processes = {target.pid};
  target.is_child = true;
  if (!exits_.emplace_back(open_process(child))) throw cannot_start();
}

void TargetProcess::release() {
  if (leash_ && write(leash_.get(), "", 1) == 1) leash_ = Descriptor();
}

std::vector<int> TargetProcess::descriptors() const {
  std::vector<int> all{removals_.get()};
  for (const Descriptor& exit : exits_) all.push_back(exit.get());
  return all;
}

bool TargetProcess::has_ended() {
  if (cgroup_) {
    // The events only say that something was removed. They are read so that more can come.
    for (std::array<char, 4096> events{};
         read(removals_.get(), events.data(), events.size()) > 0;) {
    }
    return !exists(*cgroup_);
  }
  return !exits_.empty() && std::ranges::all_of(exits_, [](const Descriptor& exit) {
    pollfd news{.fd = exit.get(), .events = POLLIN};
    return poll(&news, 1, 0) > 0;
  });
}

std::string TargetProcess::reap() {
  if (cgroup_) return "the cgroup has been removed";
  int status = 0;
  if (child_ == 0 || waitpid(std::exchange(child_, 0), &status, 0) < 0 || status == 0) return "";
  if (WIFEXITED(status)) {
    return fmt::format("`{}` exited with status {}", name_, WEXITSTATUS(status));
  }
  return fmt::format("`{}` was ended by signal {} ({})", name_, WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
}

}  // namespace corescope
