// How a source of events takes part in the checking of a script. The checker hands each of these
// steps to the interposer, together with the usual way to do it. The interposer may do that and add
// to the result, or give something else in its place.
//
// For example, a recorder adds the code that saves each `str(args.filename)`, and a player gives
// the saved string in place of the read. This class itself changes nothing.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "frontend/program/hook.h"
#include "frontend/program/node.h"
#include "frontend/syntax/ast.h"
#include "system/base/diagnostics.h"

namespace corescope {

class Checker;
struct CheckedScript;

class Interposer {
 public:
  using Resolve = std::function<std::vector<Hook>()>;
  using Check = std::function<Node()>;

  Interposer() = default;
  Interposer(const Interposer&) = delete;
  Interposer& operator=(const Interposer&) = delete;
  virtual ~Interposer() = default;

  static Interposer& or_none(Interposer* given) {
    static Interposer plain;
    return given != nullptr ? *given : plain;
  }

  // The hooks of one name of a block. The name has its constants filled in, and its span is where
  // messages point, which is empty for a probe that the user has not asked for.
  virtual std::vector<Hook> hooks(Checker& /*checker*/, const ast::Probe& /*block*/,
                                  const ast::ProbeName& /*name*/, const Resolve& usual) {
    return usual();
  }

  // These three are called in each round of inference, and only the last round's nodes are kept.
  // The body of a block comes after its predicate, unless that is constantly false.
  virtual Node predicate(Checker& /*checker*/, const ast::Probe& /*block*/, const Check& usual) {
    return usual();
  }
  virtual Node body(Checker& /*checker*/, const ast::Probe& /*block*/, const Check& usual) {
    return usual();
  }
  virtual Node expression(Checker& /*checker*/, const ast::Expr& /*expr*/, const Check& usual) {
    return usual();
  }

  // Called once, between checking and lowering.
  virtual void finish(CheckedScript& /*script*/) {}
  // Called in its place if the check has failed. It may give the cause of all those errors.
  virtual std::optional<Error> cause_of_errors() { return std::nullopt; }
};

}  // namespace corescope
