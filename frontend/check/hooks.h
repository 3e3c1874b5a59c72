// The hooks of a script's probes. Each probe is resolved once, so its hooks have the same indexes
// in every round. Two probes that name the same place share one hook.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/check/checker.h"

namespace corescope {

// A probe's names with their constants filled in; none if its predicate is constantly false.
std::vector<ast::ProbeName> live_names(const ast::Probe& probe,
                                       const CheckEnvironment& environment);

class Hooks {
 public:
  Hooks(const CheckEnvironment& environment, Diagnostics& diagnostics)
      : environment_(environment), diagnostics_(diagnostics) {}

  // The indexes of a probe's hooks. It has none if its predicate is constantly false, if it
  // serves only events that nobody handles, or if its names match nothing or only events.
  const std::vector<uint32_t>& of(const ast::Probe& probe);
  // A hook that the block of such a probe can still be checked for, to learn what it would assign.
  const Hook& stand_in(const ast::Probe& probe);

  const Hook& at(uint32_t index) const { return hooks_[index]; }
  uint32_t size() const { return hooks_.size(); }

 private:
  void add(const ast::Probe& probe, const ast::ProbeName& name, Span place, Checker& checker,
           std::vector<uint32_t>& indexes);

  const CheckEnvironment& environment_;
  Diagnostics& diagnostics_;
  std::deque<Hook> hooks_;
  std::unordered_map<std::string, uint32_t> by_identity_;
  std::unordered_map<const ast::Probe*, std::vector<uint32_t>> by_probe_;
  std::unordered_map<const ast::Probe*, Hook> stand_ins_;
};

}  // namespace corescope
