// Registers each case under tests/cases, and each example in the manual, with GoogleTest when the
// program starts, so a new one needs no build. Arguments that are not GoogleTest's name the files
// or folders to run.
#include <gtest/gtest.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <list>
#include <optional>
#include <sstream>

#include "tests/harness/needs.h"
#include "tests/harness/script_case.h"

namespace corescope::test {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> bash(const std::string& command) {
  return {"bash", "-o", "pipefail", "-c", command};
}

Result run_case(const ScriptCase& script_case) {
  std::string timeout = script_case.joined("timeout");
  int seconds = timeout.empty() ? 30 : std::stoi(timeout);

  std::list<Process> bystanders;
  for (const std::string& command : script_case.all("beside")) {
    bystanders.emplace_back(bash(command));
  }

  std::string flags = script_case.joined("flags");
  if (std::string workload = script_case.joined("workload"); !workload.empty()) {
    setenv("WORKLOAD", workload.c_str(), 1);
    flags += R"( -c "${WORKLOAD//\$SCRATCH/$SCRATCH}")";
  }
  std::optional<Process> target;
  if (std::string command = script_case.joined("target"); !command.empty()) {
    command.insert(std::min(command.find(' '), command.size()), " --hold");
    target.emplace(bash("exec " + command));
    target->wait_until_held();
    setenv("TARGET", std::to_string(target->pid()).c_str(), 1);
    flags += " -p $TARGET";
  }

  std::string command = script_case.joined("command", "\n");
  if (command.empty()) {
    command = "exec corescope " + flags + " \"$SCRIPT\" " + script_case.joined("args");
  }
  Process tracer(bash(command), seconds);

  std::string during = script_case.joined("during", "\n");
  if (target || !during.empty()) tracer.wait_for_banner();
  if (target) target->signal(SIGCONT);
  if (during.empty()) return tracer.finish();

  setenv("TRACER", std::to_string(tracer.pid()).c_str(), 1);
  Result action = shell("set -e\n" + during, seconds);
  EXPECT_EQ(action.status, 0) << "the `during` command failed\n" << action;
  return tracer.interrupt();
}

class ScriptTest : public testing::Test {
 public:
  ScriptTest(fs::path file, ScriptCase script_case)
      : file_(std::move(file)), case_(std::move(script_case)) {}

  void TestBody() override {
    NEEDS(case_.joined("needs"));
    Scratch scratch;
    if (fs::path data = file_.parent_path() / "data"; fs::exists(data)) {
      fs::copy(data, scratch.path() + "/data", fs::copy_options::recursive);
    }
    setenv("SCRATCH", scratch.path().c_str(), 1);
    setenv("SCRIPT", scratch.write(file_.filename(), case_.script).c_str(), 1);

    Result result = run_case(case_);
    std::ostringstream report;
    for (const Mismatch& mismatch : mismatches(case_, result)) {
      report << file_.string() << ":" << mismatch.line << ": " << mismatch.message << "\n";
    }
    if (!report.view().empty()) ADD_FAILURE_AT(file_.c_str(), case_.line) << report.str() << result;
  }

 private:
  fs::path file_;
  ScriptCase case_;
};

// The suite's name tells `./dev test` on which kernels to run a case.
const char* suite_of(const ScriptCase& script_case) {
  const std::string kernels =
      script_case.all("kernels").empty() ? "" : script_case.all("kernels").back();
  if (kernels == "one guest") return "GuestOnce";
  if (!kernels.empty() && kernels != "all") {
    throw std::runtime_error("`kernels` can only be `all` or `one guest`");
  }
  std::istringstream needs(script_case.joined("needs"));
  for (std::string need; needs >> need;) {
    if (is_met_in_guests(need)) return "Guest";
  }
  return kernels.empty() ? "Host" : "AllKernels";
}

void register_file(const fs::path& file) {
  bool is_page = file.extension() == ".md";
  std::string stem = file.lexically_relative(is_page ? "." : "tests/cases").replace_extension();
  for (const ScriptCase& script_case : (is_page ? parse_examples : parse_cases)(read_file(file))) {
    std::string name = script_case.name.empty() ? stem : stem + "/" + script_case.name;
    // These characters have a meaning in --gtest_filter.
    std::ranges::replace_if(name, [](char c) { return c == ' ' || c == '-' || c == ':'; }, '_');
    testing::RegisterTest(suite_of(script_case), name.c_str(), nullptr, nullptr, file.c_str(),
                          script_case.line,
                          [=]() -> testing::Test* { return new ScriptTest(file, script_case); });
  }
}

std::vector<fs::path> case_files(const fs::path& root) {
  if (!fs::is_directory(root)) return {root};
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(root), end; entry != end; ++entry) {
    if (entry->path().filename() == "data") entry.disable_recursion_pending();
    fs::path extension = entry->path().extension();
    bool is_script = extension == ".cs" || extension == ".bt" || extension == ".stp";
    // The scripts beside the manual's pages are run by the examples that name them.
    if (*root.begin() == "docs" ? extension == ".md" : is_script) files.push_back(*entry);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace
}  // namespace corescope::test

int main(int argc, char** argv) {
  using namespace corescope::test;
  testing::InitGoogleTest(&argc, argv);
  enter_checkout();
  std::vector<std::string> roots(argv + 1, argv + argc);
  if (roots.empty()) roots = {"tests/cases", "docs", "README.md"};
  for (const std::string& root : roots) {
    for (const fs::path& file : case_files(root)) {
      try {
        register_file(file);
      } catch (const std::exception& error) {
        fprintf(stderr, "%s: %s\n", file.c_str(), error.what());
        return 1;
      }
    }
  }
  return RUN_ALL_TESTS();
}
