#include "runtime/live/screen.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "system/base/diagnostics.h"

namespace corescope {
namespace {

constexpr std::string_view enter_screen = "\033[?1049h";
constexpr std::string_view leave_screen = "\033[?7h\033[?1049l";

int terminal = -1;

void send(std::string_view text) {
  [[maybe_unused]] ssize_t written = write(terminal, text.data(), text.size());
}

void suspend(int /*signal*/) {
  int saved = errno;
  send(leave_screen);
  raise(SIGSTOP);
  send(enter_screen);
  errno = saved;
}

// The guard is a child process that restores the normal screen. It waits for our end of a pipe to
// close, which happens even if we crash or get SIGKILL.
[[noreturn]] void guard(int lifeline) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  terminal = dup2(terminal, STDOUT_FILENO);
  dup2(lifeline, STDIN_FILENO);
  closefrom(STDERR_FILENO);  // it must keep no probe attached
  char nothing = 0;
  if (read(STDIN_FILENO, &nothing, 1) == 0) send(leave_screen);
  _exit(0);
}

}  // namespace

Screen::Screen(Sink& sink) : sink_(sink) {
  sink.flush();
  terminal = sink.descriptor();
  int ends[2] = {-1, -1};
  if (pipe2(ends, O_CLOEXEC) == 0) guard_ = fork();
  if (guard_ == 0) guard(ends[0]);
  Descriptor reader(ends[0]);
  lifeline_ = Descriptor(ends[1]);
  if (guard_ < 0) throw Error(fmt::format("cannot take the screen: {}", std::strerror(errno)));
  std::signal(SIGTSTP, suspend);
  send(enter_screen);
}

Screen::~Screen() {
  std::signal(SIGTSTP, SIG_DFL);
  lifeline_ = Descriptor();
  TEMP_FAILURE_RETRY(waitpid(guard_, nullptr, 0));
}

size_t Screen::rows() const {
  winsize size{};
  ioctl(terminal, TIOCGWINSZ, &size);
  return size.ws_row != 0 ? size.ws_row : 24;
}

void Screen::draw(const std::vector<std::string>& lines) {
  std::string frame = "\033[?7l";  // no wrapping
  for (size_t row = 0, count = rows(); row < count; ++row) {
    frame += fmt::format("\033[{}H\033[2K{}", row + 1, row < lines.size() ? lines[row] : "");
  }
  sink_.write(frame + "\033[?7h\033[H");
  sink_.flush();
}

}  // namespace corescope
