// Output goes to files in memory rather than to pipes, so a program never waits for the test, and
// a test can have several running at once.
#include "tests/harness/process.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
#include <system_error>

#include "tests/harness/needs.h"

namespace corescope::test {
namespace {

namespace fs = std::filesystem;

int checked(int result, const std::string& what) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), what);
  return result;
}

int output_file() {
  int file = checked(memfd_create("output", MFD_CLOEXEC), "memfd_create");
  checked(fcntl(file, F_SETFL, O_APPEND), "fcntl");
  return file;
}

std::string contents(int file) {
  struct stat status{};
  checked(fstat(file, &status), "fstat");
  std::string text(status.st_size, '\0');
  text.resize(checked(static_cast<int>(pread(file, text.data(), text.size(), 0)), "pread"));
  return text;
}

std::string shortened(const std::string& text) {
  constexpr size_t half = 2000;
  if (text.size() <= 2 * half) return text;
  return text.substr(0, half) + "\n[...]\n" + text.substr(text.size() - half);
}

class WorkingFolders : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& /*test*/) override {
    const fs::path folder = folder_.emplace().path();
    // Some tests run as another user.
    fs::permissions(folder, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    for (const fs::path& entry : fs::directory_iterator(checkout_)) {
      fs::create_symlink(entry, folder / entry.filename());
    }
    fs::current_path(folder);
  }

  void OnTestEnd(const testing::TestInfo& /*test*/) override {
    fs::current_path(checkout_);
    folder_.reset();
  }

  fs::path checkout_ = fs::current_path();
  std::optional<Scratch> folder_;
};

}  // namespace

void enter_checkout() {
  fs::path build = fs::read_symlink("/proc/self/exe").parent_path();
  std::string path = build.string() + ":" + (build / "workloads").string() + ":" + getenv("PATH");
  setenv("PATH", path.c_str(), 1);
  setenv("WORKLOADS", (build / "workloads").c_str(), 1);
  fs::current_path(build.parent_path());
  testing::UnitTest::GetInstance()->listeners().Append(new WorkingFolders);
}

std::ostream& operator<<(std::ostream& stream, const Result& result) {
  return stream << "--- status " << result.status << ", stdout:\n"
                << shortened(result.out) << "--- stderr:\n"
                << shortened(result.err);
}

Process::Process(const std::vector<std::string>& argv, int time_limit_seconds)
    : name_(argv.at(0)),
      time_limit_seconds_(time_limit_seconds * (has("guest") ? 10 : 1)),
      out_(output_file()),
      err_(output_file()) {
  std::vector<char*> words;
  for (const std::string& word : argv) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, out_, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, err_, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);

  // A shell ignores SIGINT in background jobs, and that must not reach the program under test.
  sigset_t all_signals;
  sigfillset(&all_signals);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  int error = posix_spawnp(&pid_, words[0], &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "starting " + name_);
}

Process::~Process() {
  if (!reaped_) {
    kill(-pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(out_);
  close(err_);
}

std::string Process::out() const { return contents(out_); }
std::string Process::err() const { return contents(err_); }
void Process::signal(int number) const { checked(kill(pid_, number), "signalling " + name_); }

bool Process::has_state(int wait_option) const {
  siginfo_t info{};
  waitid(P_PID, pid_, &info, wait_option | WNOHANG | WNOWAIT);
  return info.si_pid != 0;
}

void Process::wait_until(std::string_view what, const std::function<bool()>& condition) const {
  auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(time_limit_seconds_);
  for (useconds_t pause = 500;; pause = std::min(pause * 2, 20'000U)) {
    // Look for the end first, so that what the program did just before it still counts.
    bool ended = has_state(WEXITED);
    if (condition()) return;
    if (ended || std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(name_ + (ended ? " ended" : " ran out of time") + " before " +
                               std::string(what) + "\n--- stdout:\n" + shortened(out()) +
                               "--- stderr:\n" + shortened(err()));
    }
    // This avoids usleep, because some cases count the calls of its kernel function on the whole
    // machine.
    const timespec time{.tv_nsec = pause * 1000L};
    ppoll(nullptr, 0, &time, nullptr);
  }
}

void Process::wait_for_banner() const { wait_for_err("Attaching "); }

void Process::wait_for_out(std::string_view text) const {
  wait_until(text, [&] { return out().find(text) != std::string::npos; });
}

void Process::wait_for_err(std::string_view text) const {
  wait_until(text, [&] { return err().find(text) != std::string::npos; });
}

void Process::wait_until_held() const {
  wait_until("stopping itself", [&] { return has_state(WSTOPPED); });
}

Result Process::finish() {
  wait_until("its end", [&] { return has_state(WEXITED); });
  // Kill the rest of the process group before reaping its leader. After that, the group's number
  // could be reused by processes that are not ours.
  kill(-pid_, SIGKILL);
  int status = 0;
  rusage usage{};
  checked(wait4(pid_, &status, 0, &usage), "waiting for " + name_);
  reaped_ = true;
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = out(),
          .err = err(),
          .peak_memory_kb = usage.ru_maxrss};
}

Result Process::interrupt() {
  signal(SIGINT);
  return finish();
}

Result run(const std::vector<std::string>& argv, int time_limit_seconds) {
  return Process(argv, time_limit_seconds).finish();
}

Result shell(const std::string& command, int time_limit_seconds) {
  return run({"bash", "-o", "pipefail", "-c", command}, time_limit_seconds);
}

Scratch::Scratch() : path_(fs::temp_directory_path() / "corescope-test-XXXXXX") {
  checked(mkdtemp(path_.data()) ? 0 : -1, "creating " + path_);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, std::string_view contents) const {
  std::string path = path_ + "/" + name;
  checked(std::ofstream(path) << contents << std::flush ? 0 : -1, "writing " + path);
  return path;
}

std::string read_file(const std::string& path) {
  std::ifstream file(path);
  checked(file ? 0 : -1, "reading " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

std::vector<std::string> lines(std::string_view text) {
  std::vector<std::string> result;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) result.push_back(line);
  return result;
}

std::vector<double> numbers_after(std::string_view text, std::string_view label) {
  std::vector<double> numbers;
  for (const std::string& line : lines(text)) {
    size_t at = line.find(label);
    if (at == std::string::npos) continue;
    at += label.size();
    if (line[at] == '[') at = line.find("]:", at);
    at = line.find_first_of("0123456789", at);
    if (at == std::string::npos) continue;
    if (at > 0 && line[at - 1] == '-') --at;
    numbers.push_back(std::strtod(line.c_str() + at, nullptr));
  }
  return numbers;
}

double number_after(std::string_view text, std::string_view label) {
  std::vector<double> numbers = numbers_after(text, label);
  if (numbers.size() == 1) return numbers[0];
  throw std::runtime_error(std::to_string(numbers.size()) + " lines have a number after '" +
                           std::string(label) + "' in:\n" + shortened(std::string(text)));
}

}  // namespace corescope::test
