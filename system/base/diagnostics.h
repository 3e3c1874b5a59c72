// Errors and warnings. A step that cannot go on throws Error; a stage that can find several
// mistakes in one run catches them into Diagnostics.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "system/base/source.h"

namespace corescope {

struct Error : std::runtime_error {
  explicit Error(const std::string& message, std::string help = "")
      : std::runtime_error(message), help(std::move(help)) {}
  Error(Span span, const std::string& message, std::string help = "")
      : std::runtime_error(message), span(span), help(std::move(help)) {}

  Span span;
  std::string help;  // the way out
};

// A wrong command line, which ends with the usage and exit status 2.
struct UsageError : Error {
  using Error::Error;
};

enum class Severity { warning, error };

struct Diagnostic {
  Severity severity;
  Span span;
  std::string message;
  std::string help;
};

// The message, the source line with a caret under the span, and the help; ends in a newline.
std::string render(const Diagnostic& diagnostic);

class Diagnostics {
 public:
  // Both drop a repeat of the same message at the same place.
  void error(const Error& error);
  void warning(Span span, std::string message, std::string help = "");

  bool failed() const;
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  std::vector<Diagnostic> all_;
};

// "did you mean `x`?" for the candidate nearest to `name`, or "" when none is near.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace corescope
