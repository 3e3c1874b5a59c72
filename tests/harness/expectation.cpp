// Compares the result of a run with the "expect" directives of its case.
//
// A directive's name has up to three parts: "expect", then "-stderr" if it checks that stream
// instead of stdout, and then a suffix that picks a row of the table below. So
// "expect-stderr-regex" applies the "-regex" row to stderr.
#include <algorithm>
#include <numeric>
#include <regex>

#include "tests/harness/script_case.h"

namespace corescope::test {
namespace {

std::string trimmed(const std::string& text) {
  size_t first = text.find_first_not_of(" \t");
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(" \t") - first + 1);
}

// The lines of stdout or stderr that are not blank. Plain "expect" lines must match in order, so
// this also remembers how far they have got.
struct Stream {
  Stream(const std::string& output, size_t expected) : text(output), lines_expected(expected) {
    for (const std::string& line : test::lines(output)) {
      if (!trimmed(line).empty()) lines.push_back(line);
    }
  }

  std::string text;
  std::vector<std::string> lines;
  size_t lines_expected;
  size_t next_line = 0;
};

// `range` is "N", "LOW..HIGH", "LOW.." or "..HIGH", with both ends included.
bool is_within(double number, const std::string& range) {
  size_t dots = range.find("..");
  if (dots == std::string::npos) return number == std::stod(range);
  return (dots == 0 || number >= std::stod(range.substr(0, dots))) &&
         (dots + 2 == range.size() || number <= std::stod(range.substr(dots + 2)));
}

long count_matching(const Stream& stream, const std::string& pattern) {
  std::regex regex(pattern);
  return std::ranges::count_if(
      stream.lines, [&](const std::string& line) { return std::regex_search(line, regex); });
}

bool has_line(Stream& stream, const Directive& directive) {
  for (size_t at = stream.next_line; at < stream.lines.size(); ++at) {
    if (trimmed(stream.lines[at]) != trimmed(directive.value)) continue;
    stream.next_line = at + 1;
    return true;
  }
  return false;
}

bool has_no_other_line(Stream& stream, const Directive& directive) {
  return directive.value.empty() && stream.lines.size() == stream.lines_expected;
}

bool contains(Stream& stream, const Directive& directive) {
  return !directive.value.empty() && stream.text.find(directive.value) != std::string::npos;
}

bool lacks(Stream& stream, const Directive& directive) {
  return stream.text.find(directive.value) == std::string::npos;
}

bool matches(Stream& stream, const Directive& directive) {
  return count_matching(stream, directive.value) > 0;
}

bool has_count(Stream& stream, const Directive& directive) {
  return is_within(static_cast<double>(count_matching(stream, directive.label)), directive.value);
}

bool has_numbers_within(Stream& stream, const Directive& directive) {
  std::vector<double> numbers = numbers_after(stream.text, directive.label);
  return !numbers.empty() && std::ranges::all_of(numbers, [&](double number) {
    return is_within(number, directive.value);
  });
}

bool has_sum(Stream& stream, const Directive& directive) {
  std::vector<double> numbers = numbers_after(stream.text, directive.label);
  return is_within(std::reduce(numbers.begin(), numbers.end()), directive.value);
}

struct Check {
  std::string_view suffix;
  bool (*holds)(Stream&, const Directive&);
  bool has_label = false;
};

constexpr Check checks[] = {
    {"", has_line},
    {"-nothing-else", has_no_other_line},
    {"-contains", contains},
    {"-absent", lacks},
    {"-regex", matches},
    {"-count", has_count, true},
    {"-range", has_numbers_within, true},
    {"-sum", has_sum, true},
};

// Returns a message if the output does not meet the directive, and an empty string if it does.
std::string check_output(const Directive& directive, Stream& out, Stream& err) {
  std::string name = directive.name == "expect-error" ? "expect-stderr-contains" : directive.name;
  std::string_view prefix = name.starts_with("expect-stderr") ? "expect-stderr" : "expect";
  for (const Check& check : checks) {
    if (name.substr(prefix.size()) != check.suffix) continue;
    if (check.has_label == directive.label.empty()) break;
    return check.holds(prefix == "expect" ? out : err, directive) ? "" : "not met";
  }
  return "unknown directive";
}

}  // namespace

std::vector<Mismatch> mismatches(const ScriptCase& script_case, const Result& result) {
  std::vector<Mismatch> found;
  Stream out(result.out, script_case.all("expect").size());
  Stream err(result.err, script_case.all("expect-stderr").size());
  int status = script_case.all("expect-error").empty() ? 0 : 1;
  bool expects_something = false;

  for (const Directive& directive : script_case.directives) {
    if (!directive.name.starts_with("expect")) continue;
    expects_something = true;
    if (directive.name == "expect-status") {
      status = std::stoi(directive.value);
    } else if (std::string fault = check_output(directive, out, err); !fault.empty()) {
      std::string label = directive.label.empty() ? "" : " " + directive.label;
      found.push_back(
          {directive.line, fault + ": " + directive.name + label + ": " + directive.value});
    }
  }
  if (result.status != status) {
    found.push_back({script_case.line, "the exit status should be " + std::to_string(status)});
  }
  if (!expects_something) found.push_back({script_case.line, "the case expects nothing"});
  return found;
}

}  // namespace corescope::test
