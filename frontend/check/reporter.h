// Reports the mistakes of one round. Code that finds a mistake throws an Error. The nearest
// statement catches it here and is left out, and checking goes on, so that one run shows several
// mistakes.
#pragma once

#include <functional>
#include <optional>

#include "frontend/check/inference.h"
#include "frontend/program/node.h"
#include "system/base/diagnostics.h"

namespace corescope {

// A limit was passed. It ends the check, since each later statement would only pass it again.
struct FatalError : Error {
  using Error::Error;
};

// Whether a place is in the user's own text, and not in stdlib/.
bool is_users(Span span);

// Adds the messages of one list to another.
void pass_on(const Diagnostics& from, Diagnostics& to);

class Reporter {
 public:
  Reporter(Diagnostics& diagnostics, Inference& inference)
      : diagnostics_(diagnostics), inference_(inference) {}

  // The innermost place being checked that is in the user's own text. An Error that passes leaves
  // it as it is, which tells the catcher where the mistake was.
  Span span;
  // Set inside a function of stdlib/, where a mistake counts as one mistake of the caller's.
  bool in_library = false;

  // Runs the work of one statement, and reports its mistake. Gives nothing if there was one.
  std::optional<Node> attempt(const std::function<Node()>& work);
  // Finds out whether `work` has a mistake, and reports nothing.
  std::optional<Node> try_quietly(const std::function<Node()>& work);
  // How many statements have been left out so far.
  size_t failures() const { return failures_; }

  void warn(Span place, const std::string& message, const std::string& help);

 private:
  void report(const Error& error, bool is_certain);

  Diagnostics& diagnostics_;
  Inference& inference_;
  bool is_quiet_ = false;
  size_t failures_ = 0;
  size_t certain_errors_ = 0;
};

}  // namespace corescope
