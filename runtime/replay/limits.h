// What a script cannot have on a recording, which holds only what its recorder has put in.
#pragma once

#include "frontend/interposer/interposer.h"

namespace corescope {

// Refuses the code that would need the live kernel, or would answer for this machine in place of
// the recorded one. A probe that the file lacks is only a warning, since it may just not have
// fired.
class ReplayLimits : public Interposer {
 public:
  std::vector<Hook> hooks(Checker& checker, const ast::Probe& block, const ast::ProbeName& name,
                          const Resolve& usual) override;
  Node expression(Checker& checker, const ast::Expr& expr, const Check& usual) override;
  void finish(CheckedScript& script) override;

 protected:
  virtual bool can_answer(const Node& node) const;
};

}  // namespace corescope
