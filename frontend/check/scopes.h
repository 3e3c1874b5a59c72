// What the names of variables and parameters stand for at the place that is being checked.
//
// A *frame* belongs to a handler or to one inlined call, and sees no name of any other frame. It
// has one scope for each block that is open.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>

#include "frontend/check/inference.h"
#include "frontend/check/scoped.h"
#include "frontend/program/node.h"
#include "frontend/syntax/ast.h"

namespace corescope {

struct ScopeFrame;
struct InlinedCall;

// A variable.
struct Local {
  uint32_t instance = 0;
  uint32_t index = 0;            // into Program::variables
  std::optional<Type> declared;  // as in `let $x: uint8`; every value is cast to it
  // A variable that is never assigned again may simply stand for its value. That is how a constant
  // argument is still a constant inside the function.
  std::optional<Node> alias;
  std::vector<Inference::Read> alias_reads;
};

// A parameter without a sigil. Its argument is checked at each use, with the caller's names.
struct ExpressionArgument {
  const ast::Expr* expr;
  ScopeFrame* frame;
};

// A parameter such as `@m`.
struct MapArgument {
  std::string name;
};

using Binding = std::variant<Local, ExpressionArgument, MapArgument>;

// Where `break` and `continue` go.
struct LoopLabels {
  uint32_t leave;
  uint32_t next;
};

struct ScopeFrame {
  uint32_t instance = 0;
  InlinedCall* call = nullptr;  // none for a handler
  std::optional<LoopLabels> loop;
  std::deque<std::unordered_map<std::string, Binding>> scopes{1};
  std::set<std::string> ever_declared;  // also in blocks that have ended
};

// What is known about variables in all rounds.
class ScopeFacts {
 public:
  // A number for one inlined call or one declaration, which is the same in every round. `site` is
  // its place in the syntax tree, and `parent` the instance of the frame that it stands in.
  uint32_t instance(uint32_t parent, const void* site);

  // The result of find_hoisted, by the code that it was given.
  std::map<ast::Exprs, std::set<std::string>> hoisted;

  // A constant argument stays a constant unless its parameter is assigned. Whether it is can depend
  // on that very constant, as in `if ($n == 0) { $n = 10; }`, so only checking can tell. A round
  // that finds such an assignment has taken a variable for a constant, so inference starts again.
  bool is_reassigned(uint32_t variable) const { return reassigned_.contains(variable); }
  void note_reassigned(uint32_t variable);

  // Whether such an assignment was found since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

 private:
  std::map<std::pair<uint32_t, const void*>, uint32_t> instances_;
  std::set<uint32_t> reassigned_;
  bool has_news_ = false;
};

class Scopes {
 public:
  explicit Scopes(ScopeFacts& facts) : facts(facts) {}
  Scopes(const Scopes&) = delete;
  Scopes& operator=(const Scopes&) = delete;

  ScopeFacts& facts;

  ScopeFrame& frame() const { return *frame_; }
  // Makes `frame` the current one for as long as the result lives.
  Scoped<ScopeFrame*> enter(ScopeFrame& frame) { return {frame_, &frame}; }
  // The instance of something in the current frame.
  uint32_t instance(const void* site) { return facts.instance(frame_->instance, site); }

  // The variables of a block live as long as this does.
  class Block {
   public:
    explicit Block(Scopes& scopes) : frame_(scopes.frame()) { frame_.scopes.emplace_back(); }
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block() { frame_.scopes.pop_back(); }

   private:
    ScopeFrame& frame_;
  };

  Binding* find(const std::string& name) const;
  Binding& bind(const std::string& name, Binding binding);
  bool is_in_this_block(const std::string& name) const;

  // Follows a macro's parameter to the expression that was passed for it. Any other expression is
  // given back as it is.
  ExpressionArgument follow(const ast::Expr& expr) const;
  const ast::Expr& spelled(const ast::Expr& expr) const { return *follow(expr).expr; }
  // The map that an expression names as a whole, directly or through parameters.
  std::optional<std::string> map_name(const ast::Expr& expr) const;

  // Labels name the targets of jumps. An outer construct has a lower label than those inside it.
  uint32_t new_label() { return ++labels_; }

 private:
  ScopeFrame outermost_;
  ScopeFrame* frame_ = &outermost_;
  uint32_t labels_ = 0;
};

}  // namespace corescope
