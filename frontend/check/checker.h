// One round of checking, which turns expressions into typed nodes.
//
// The Checker walks the syntax tree, and holds the parts that have state. A builtin may ask these:
//
//   probe       the hook that a block is being checked for
//   names       constants, options, enums and the names of types
//   maps        the maps that have been used
//
// The others make rounds work, and only this folder may use them (tests/lint/layers checks that):
//
//   inference   the types of variables and maps; it outlives the round
//   reporter    mistakes, and where in the script the check is
//   scopes      what the names of variables and parameters stand for
//
// The rules of the language have no state of their own. They are functions in the files beside this
// one: variables, assignments, calls, control, operators, conversions and members.
#pragma once

#include "frontend/check/current_probe.h"
#include "frontend/check/environment.h"
#include "frontend/check/maps.h"
#include "frontend/check/names.h"
#include "frontend/check/reporter.h"
#include "frontend/check/scopes.h"
#include "frontend/program/tree.h"

namespace corescope {

// What one round passes on to the next.
struct Learned {
  explicit Learned(const Settings& settings) : inference(settings.max_strlen) {}

  Inference inference;
  ScopeFacts scope_facts;
};

class Checker {
 public:
  Checker(const CheckEnvironment& environment, Learned& learned, bool checks_dropped_code = false);

  const CheckEnvironment& environment;
  Program program;
  Diagnostics diagnostics;

  Inference& inference;
  Reporter reporter;
  Scopes scopes;
  CurrentProbe probe;
  Names names;
  Maps maps;

  // Checks any expression. `is_used` says whether its value is wanted.
  Node check(const ast::Expr& expr, bool is_used = true);
  // Checks an expression for its effects. A mistake in it is reported, and does not pass further.
  Node statement(const ast::Expr& expr);
  // Gives nothing, and reports nothing, if the expression has a mistake.
  std::optional<Node> try_quietly(const ast::Expr& expr);

  // Each of these checks an expression that must give a certain sort of value.
  Node value(const ast::Expr& expr);
  Node integer(const ast::Expr& expr);  // 64 bits wide; also from a boolean or a pointer
  Node condition(const ast::Expr& expr);
  Node text(const ast::Expr& expr);
  // `what` is the subject of the message, as in "a format must be a constant".
  Node constant(const ast::Expr& expr, const char* what);
  uint64_t constant_integer(const ast::Expr& expr, const char* what);
  std::string constant_text(const ast::Expr& expr, const char* what);

  // Runs `work`, and says whether all the types that it met are known yet. If not, a later round
  // comes here again. The type of the expression around it must not follow from those types.
  bool knows_types_in(const std::function<void()>& work);
  // The expression itself, or the one that was passed for it if it is a macro's parameter.
  const ast::Expr& spelled(const ast::Expr& expr) const { return scopes.spelled(expr); }
  uint32_t new_label() { return scopes.new_label(); }
  Span span() const { return reporter.span; }
  void warn(const std::string& message, const std::string& help = "") {
    reporter.warn(span(), message, help);
  }

  // Runs `work` on code that a constant rules out, in those rounds in which inference needs to know
  // what such code assigns. Nothing of the result is kept.
  void check_dropped(const std::function<void()>& work);
  bool in_dropped_code() const { return inference.in_dropped_code; }

  // The expression that is being checked, if any, and where its reads begin in inference's log.
  const ast::Expr* site() const { return site_; }
  Inference::Mark site_start() const { return site_ != nullptr ? site_start_ : inference.mark(); }

 private:
  Node dispatch(const ast::Expr& expr, bool is_used);

  bool checks_dropped_code_;
  const ast::Expr* site_ = nullptr;
  Inference::Mark site_start_{};
  size_t depth_ = 0;
  size_t operations_ = 0;
  size_t dropped_operations_ = 0;
};

// Throws unless the node, which came from `expr`, gives a value that can be stored or passed on.
void require_value(const Node& node, const ast::Expr& expr);

}  // namespace corescope
