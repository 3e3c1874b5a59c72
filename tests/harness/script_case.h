// A script case is a test written as a script, whose comments ("directives") say how to run it and
// what it must print:
//
//   // workload: getppid --calls 3
//   tracepoint:syscalls:sys_enter_getppid /pid == cpid/ { @ = count(); }  // expect: @: 3
//
// docs/testing.md lists the directives.
#pragma once

#include <string>
#include <vector>

#include "tests/harness/process.h"

namespace corescope::test {

// One comment of the form "// NAME: VALUE" or "// NAME LABEL: VALUE".
struct Directive {
  int line = 0;
  std::string name;
  std::string label;
  std::string value;
};

struct ScriptCase {
  std::string name;  // Empty in a file that is one case.
  int line = 1;
  // The script keeps its line numbers, but not its directives: a diagnostic quotes the source, and
  // would otherwise hold the very text that the case looks for.
  std::string script;
  std::vector<Directive> directives;

  // The values of every directive with this name.
  [[nodiscard]] std::vector<std::string> all(std::string_view directive) const;
  // Those values as one string, with `separator` between them.
  [[nodiscard]] std::string joined(std::string_view directive, const char* separator = " ") const;
};

std::vector<ScriptCase> parse_cases(std::string_view file_text);
// The examples of a Markdown page, as cases.
std::vector<ScriptCase> parse_examples(std::string_view page);

struct Mismatch {
  int line;
  std::string message;
};

// The expectations of the case that the result does not meet.
std::vector<Mismatch> mismatches(const ScriptCase& script_case, const Result& result);

}  // namespace corescope::test
