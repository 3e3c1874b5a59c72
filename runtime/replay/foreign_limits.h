// What a script can have on a file of trace-cmd or perf besides tracepoints: perf's samples fire
// `profile`, stacks are there if they were recorded, and the library fires the events that it can
// work out from the file's tracepoints.
#pragma once

#include <map>
#include <set>

#include "runtime/replay/limits.h"
#include "runtime/replay/recording.h"

namespace corescope {

class ForeignLimits : public ReplayLimits {
 public:
  // The op::Service that asks which program the current process runs; see PerfNames::program_of.
  static constexpr uint32_t program_question = UINT32_MAX;

  explicit ForeignLimits(Recording& recording) : recording_(recording) {}

  std::vector<Hook> hooks(Checker& checker, const ast::Probe& block, const ast::ProbeName& name,
                          const Resolve& usual) override;
  Node expression(Checker& checker, const ast::Expr& expr, const Check& usual) override;
  Node predicate(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node body(Checker& checker, const ast::Probe& block, const Check& usual) override;
  void finish(CheckedScript& script) override;
  std::optional<Error> cause_of_errors() override;

 private:
  void note_firing(Checker& checker);
  std::optional<Error> unfired_family();
  bool can_answer(const Node& node) const override;

  Recording& recording_;
  // Both are by the family of the library's events, such as "tcp".
  std::map<std::string, Span> first_named_at_;
  std::map<std::string, std::set<std::string>> fired_by_;  // the names of the hooks
};

}  // namespace corescope
