// Checks a script against a file of --record. Each probe and each event of stdlib/ becomes a hook
// that the file fires, and each read (recordings/reads.h) becomes a question to the player:
//
//   @[str(args.filename)] = count();     becomes     @[Service{3}] = count();
//
// where questions[3] names the file's field `str(args.filename)`. What the file lacks is an error
// here, before the run.
#pragma once

#include <string>
#include <vector>

#include "runtime/recordings/reads.h"
#include "runtime/replay/limits.h"
#include "runtime/replay/stored_run.h"

namespace corescope {

// Whether a probe's name matches a recorded event: by the event's full name, or as the recorded
// script wrote it, such as `u:libc:malloc`.
bool names_event(const std::string& pattern, const recording::Event& event);

struct Firing;

class StoredReads : public ReplayLimits {
 public:
  struct Question {
    std::string name;
    Type type;
    std::vector<uint32_t> fields;  // several if two blocks have read it with different types
    Span span;
    bool is_filter = false;  // the answer is whether the record has the field
  };

  explicit StoredReads(const StoredRun& run);

  std::vector<Hook> hooks(Checker& checker, const ast::Probe& block, const ast::ProbeName& name,
                          const Resolve& usual) override;
  Node predicate(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node body(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node expression(Checker& checker, const ast::Expr& expr, const Check& usual) override;

  // Whether the script is the recorded one, and the file starts where that run did. Only then does
  // the file know what `begin`, `end` and the intervals read, and when they ran.
  bool repeats_run() const { return repeats_run_; }

  // The process that -p picks out of a recording of the whole machine, or 0.
  uint32_t picked_pid = 0;
  std::vector<Question> questions;

 private:
  struct OpenBlock {
    const Firing* firing;
    const ast::Probe* code;
  };

  bool can_answer(const Node& node) const override;
  void compare_scripts(Checker& checker);
  std::vector<Hook> recorded_hooks(const std::string& pattern) const;
  std::vector<OpenBlock> with(Checker& checker, const ast::Probe& block);
  const recording::Event* current_event(Checker& checker) const;
  void warn_of_filters(Checker& checker, const recording::Event& event);

  std::vector<uint32_t> fields_named(const recording::Event& event, const std::string& name) const;
  Node ask(Checker& checker, const std::vector<uint32_t>& fields, bool is_filter = false);
  std::optional<Node> recorded(Checker& checker, const recording::Spelling& read);
  std::optional<Node> argument(Checker& checker, const recording::Event& event,
                               const std::string& text);
  std::optional<Node> library_read(Checker& checker, const ast::Expr& expr);
  std::optional<Node> known_otherwise(Checker& checker, const ast::Expr& expr,
                                      const recording::Spelling& read);
  [[noreturn]] void lacks(Checker& checker, const ast::Expr& expr, const std::string& text,
                          bool follows_pointer) const;

  const StoredRun& run_;
  bool derives_events_;  // the library fires the scheduler's events, from recorded tracepoints
  std::optional<bool> is_same_script_;
  bool repeats_run_ = false;
  std::vector<OpenBlock> open_;
};

}  // namespace corescope
