#include "runtime/run/target_process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <wordexp.h>

#include <array>
#include <csignal>
#include <cstring>

#include "system/base/diagnostics.h"
#include "system/base/system.h"

namespace corescope {
namespace {

Descriptor open_process(uint32_t pid, unsigned flags = 0) {
  return Descriptor(static_cast<int>(syscall(SYS_pidfd_open, pid, flags)));
}

// 0 if there is no such thread.
uint32_t process_of(uint32_t tid) {
  const std::string status = read_file(fmt::format("/proc/{}/status", tid)).value_or("");
  const size_t at = status.find("\nTgid:");
  return at == std::string::npos ? 0 : std::stoul(status.substr(at + strlen("\nTgid:")));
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

// After the wait it makes no system call but exec, so that the trace shows the command alone.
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
    const uint32_t pid = process_of(target.tid);
    if (pid == 0 || (target.pid != 0 && target.pid != pid)) {
      throw Error(fmt::format("there is no thread {}{}", target.tid,
                              pid == 0 ? "" : fmt::format(" in process {}", target.pid)),
                  "`ps -eL` lists the threads");
    }
    target.pid = pid;
    constexpr unsigned pidfd_thread = O_EXCL;  // since Linux 6.9; before, the process stands in
    process_ = open_process(target.tid, pidfd_thread);
  }
  if (!process_) process_ = open_process(target.pid);
  if (process_) return;
  const int error = errno;
  const uint32_t pid = process_of(target.pid);
  if (pid == 0) {
    throw Error(fmt::format("there is no process {}", target.pid), "`ps -e` lists the processes");
  }
  if (pid != target.pid) {
    throw Error(fmt::format("{} is a thread of process {}", target.pid, pid),
                fmt::format("use -L {} for the thread, or -p {} for all of them", target.pid, pid));
  }
  throw Error(fmt::format("cannot watch process {}: {}", pid, strerror(error)));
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
  target.executable = find_executable(name_);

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
    run_when_released(held.get(), target.executable, words.we_wordv);
  }
  target.pid = child_ = child;
  target.is_child = true;
  process_ = open_process(child);
  if (!process_) throw cannot_start();
}

void TargetProcess::release() {
  if (leash_ && write(leash_.get(), "", 1) == 1) leash_ = Descriptor();
}

std::string TargetProcess::reap() {
  int status = 0;
  if (child_ == 0 || waitpid(std::exchange(child_, 0), &status, 0) < 0 || status == 0) return "";
  if (WIFEXITED(status)) {
    return fmt::format("`{}` exited with status {}", name_, WEXITSTATUS(status));
  }
  return fmt::format("`{}` was ended by signal {} ({})", name_, WTERMSIG(status),
                     strsignal(WTERMSIG(status)));
}

}  // namespace corescope
