// Starts programs for tests and collects what they print. Whatever goes wrong here, such as a
// time limit, is thrown, and GoogleTest reports it as the failure of the running test.
#pragma once

#include <sys/types.h>

#include <functional>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace corescope::test {

// Moves to the top of the checkout, and puts corescope and the workloads first on PATH. Each test
// then runs in a fresh folder with links to all that is there, so it leaves no file in the
// checkout.
void enter_checkout();

struct Result {
  int status = 0;  // The exit status, or 128 plus the signal that ended the program.
  std::string out;
  std::string err;
  long peak_memory_kb = 0;
};
std::ostream& operator<<(std::ostream& stream, const Result& result);

// A running program in a process group of its own, which is killed when this object ends.
class Process {
 public:
  // Every wait gives up `time_limit_seconds` after it began, or ten times that in a guest.
  explicit Process(const std::vector<std::string>& argv, int time_limit_seconds = 60);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  [[nodiscard]] std::string out() const;
  [[nodiscard]] std::string err() const;
  void signal(int number) const;

  // Returns once corescope has said "Attaching ...", which means that it is tracing.
  void wait_for_banner() const;
  void wait_for_out(std::string_view text) const;
  void wait_for_err(std::string_view text) const;
  // Returns once a workload that was given --hold has stopped itself. SIGCONT lets it go.
  void wait_until_held() const;
  // Throws if the program ends before `condition` holds.
  void wait_until(std::string_view what, const std::function<bool()>& condition) const;

  Result finish();
  // Sends SIGINT, as Ctrl-C does, and waits for the end.
  Result interrupt();

 private:
  [[nodiscard]] bool has_state(int wait_option) const;

  std::string name_;
  int time_limit_seconds_;
  int out_;
  int err_;
  pid_t pid_ = 0;
  bool reaped_ = false;
};

// Runs a program, found on PATH, to its end.
Result run(const std::vector<std::string>& argv, int time_limit_seconds = 60);
// Runs a bash command line, with pipefail, to its end.
Result shell(const std::string& command, int time_limit_seconds = 60);

// A fresh folder that is removed with its contents when this object ends.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  [[nodiscard]] const std::string& path() const { return path_; }
  // Creates a file in the folder and returns its path.
  std::string write(const std::string& name, std::string_view contents) const;

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
std::vector<std::string> lines(std::string_view text);
// Returns, for each line that holds `label`, the first number after it. A key in brackets right
// after the label is skipped, so "@calls" finds the 5 in "@calls[3]: 5".
std::vector<double> numbers_after(std::string_view text, std::string_view label);
// Like numbers_after, for a label that exactly one line must hold.
double number_after(std::string_view text, std::string_view label);

}  // namespace corescope::test
