#include "runtime/script_tests/test_report.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <memory>
#include <string>
#include <utility>

#include "runtime/output/text_printer.h"
#include "runtime/run/signals.h"
#include "runtime/script_tests/test_blocks.h"
#include "system/base/files.h"
#include "system/base/owned.h"

namespace corescope {
namespace {

// Keeps what one test prints, messages included, until it is known whether the test failed.
class HeldOutput {
 public:
  explicit HeldOutput(Renderer& renderer) : printer_(sink_, renderer) {}

  Printer& printer() { return printer_; }
  std::string text() {
    sink_.flush();
    return read_file(fmt::format("/proc/self/fd/{}", file_.get())).value_or("");
  }

 private:
  struct InlineMessages : TextPrinter {
    using TextPrinter::TextPrinter;
    void note(const std::string& line) override { sink().write(line + '\n'); }
  };

  Descriptor file_{memfd_create("test output", MFD_CLOEXEC)};
  Sink sink_{file_.get(), Buffering::full};
  InlineMessages printer_;
};

// What the script prints outside its tests is dropped, except for its errors and warnings.
class TestReport : public Printer {
 public:
  using Printer::Printer;

  void text(std::string_view kind, std::string_view text) override {
    if (held_) held_->printer().text(kind, text);
  }
  void value(const Type& type, const Value& value) override {
    if (held_) held_->printer().value(type, value);
  }
  void map(const Map& map, std::vector<MapEntry> entries, MapView view) override {
    if (held_) held_->printer().map(map, std::move(entries), view);
  }
  void message(Severity severity, Span span, std::string_view text) override {
    if (is_test_marker(span)) return pass_marker(text);
    if (!held_) return Printer::message(severity, span, text);
    has_error_ |= severity == Severity::error;
    held_->printer().message(severity, span, text);
  }

  Runner* run = nullptr;

 private:
  void pass_marker(std::string_view next) {
    const int status = run->take_exit_status();
    if (held_) {
      end_test(status);
    } else {
      status_before_tests_ = status;
    }
    if (next.empty()) return summarise();
    name_ = next;
    has_error_ = false;
    held_ = std::make_unique<HeldOutput>(renderer());
  }

  void end_test(int status) {
    // A signal breaks off loops, so neither this test nor a later one has surely run to its end.
    const bool is_interrupted = signals::end_requested_at() != 0;
    const bool has_failed = has_error_ || status != 0 || is_interrupted;
    ++(has_failed ? failed_ : passed_);
    sink().write(fmt::format("{} {}\n", has_failed ? "FAILED" : "ok    ", name_));
    if (has_failed) {
      std::string printed = held_->text();
      if (!printed.empty() && !printed.ends_with('\n')) printed += '\n';
      if (!has_error_ && status != 0) printed += fmt::format("the test called exit({})\n", status);
      if (is_interrupted) printed += "a signal asked corescope to stop\n";
      sink().write(printed);
    }
    sink().idle();
    held_.reset();
  }

  void summarise() {
    sink().write(fmt::format("{} passed, {} failed\n", passed_, failed_));
    run->request_exit(failed_ != 0 ? 1 : status_before_tests_);
  }

  std::unique_ptr<HeldOutput> held_;  // only during a test
  std::string name_;
  bool has_error_ = false;
  int status_before_tests_ = 0;
  size_t passed_ = 0;
  size_t failed_ = 0;
};

}  // namespace

Output test_report(const Program& /*program*/, Sink& sink, Renderer& renderer) {
  auto report = std::make_unique<TestReport>(sink, renderer);
  auto finder = std::make_unique<RunFinder>(report->run);
  return {std::move(report), std::move(finder)};
}

}  // namespace corescope
