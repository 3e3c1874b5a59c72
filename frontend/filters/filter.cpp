#include "frontend/filters/filter.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "frontend/syntax/limits.h"
#include "frontend/syntax/tokens.h"
#include "system/base/diagnostics.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

using namespace ast;

// What every event can be filtered by, unless it has a field of the same name.
constexpr std::pair<std::string_view, const char*> generic_fields[] = {
    {"comm", "comm"}, {"COMM", "comm"},      {"common_comm", "comm"}, {"cpu", "cpu"},
    {"CPU", "cpu"},   {"common_cpu", "cpu"}, {"common_pid", "tid"},   {"COMMON_PID", "tid"}};

// The longer of two spellings comes first.
constexpr BinaryOp relations[] = {
    BinaryOp::equal, BinaryOp::not_equal, BinaryOp::less_equal, BinaryOp::greater_equal,
    BinaryOp::less,  BinaryOp::greater,   BinaryOp::glob,       BinaryOp::bit_and};

class FilterParser {
 public:
  FilterParser(const Source& source, const std::vector<std::string>& fields, std::string_view event)
      : source_(source), fields_(fields), event_(event) {}

  ExprPtr whole() {
    ExprPtr filter = joined(BinaryOp::logical_or, 0);
    if (!rest().empty()) fail(here(), "expected `&&`, `||` or the end of the filter");
    return filter;
  }

 private:
  std::string_view rest() {
    at_ += strspn(&source_.text[at_], " \t\n");
    return std::string_view(source_.text).substr(at_);
  }
  Span since(uint32_t begin) const { return {&source_, begin, at_}; }
  Span here() const { return since(at_ - (at_ > 0 && at_ == source_.text.size())); }

  bool take(std::string_view text) {
    const bool found = rest().starts_with(text);
    at_ += found ? text.size() : 0;
    return found;
  }

  Span take_until(const char* stops) {
    const size_t length = strcspn(rest().data(), stops);
    at_ += length;
    return length > 0 ? since(at_ - length) : here();
  }

  [[noreturn]] void fail(Span span, const std::string& message,
                         const std::string& near = "") const {
    throw Error(span, message,
                fmt::format("{}{}the fields are {}", near, near.empty() ? "" : " ",
                            fmt::join(fields_, ", ")));
  }

  ExprPtr joined(BinaryOp op, size_t depth) {
    const auto part = [&] {
      return op == BinaryOp::logical_or ? joined(BinaryOp::logical_and, depth) : term(depth);
    };
    ExprPtr left = part();
    while (take(spelling(op))) {
      ExprPtr right = part();
      left = make(since(left->span.begin), Binary{op, left, right});
    }
    return left;
  }

  ExprPtr term(size_t depth) {
    if (depth > limits::nesting) {
      throw Error(here(),
                  fmt::format("the filter is nested deeper than the limit of {}", limits::nesting));
    }
    if (take("!")) return negation(term(depth + 1));
    if (!take("(")) return test();
    ExprPtr inside = joined(BinaryOp::logical_or, depth + 1);
    if (!take(")")) fail(here(), "expected `)`");
    return inside;
  }

  static ExprPtr negation(const ExprPtr& test) {
    return make(test->span, Unary{UnaryOp::logical_not, test});
  }

  ExprPtr field() {
    if (rest().empty() || !(isalpha(rest()[0] & 0xff) || rest()[0] == '_'))
      fail(here(), "expected the name of a field");
    const Span span = take_until(" \t\n.=!<>~&|()");
    const std::string name(span.text());
    if (name != "common_pid" && std::ranges::count(fields_, name) > 0) {
      return make(span, Member{make(span, Name{"args"}), name, span});
    }
    for (const auto& [generic, builtin] : generic_fields) {
      if (generic == name) return make(span, Name{builtin});
    }
    fail(span, fmt::format("{} has no field {}", event_, syntax::quote(name)),
         suggest(name, fields_));
  }

  ExprPtr test() {
    ExprPtr left = field();
    const auto apply = [&](const char* function) {
      left = make(left->span, Call{function, {left}});
    };
    if (take(".ustring")) apply("uptr");
    if (take(".function")) apply("ksym");
    const auto* op = std::ranges::find_if(
        relations, [&](BinaryOp op) { return !rest().starts_with("&&") && take(spelling(op)); });
    if (op == std::end(relations)) fail(here(), "expected one of ==, !=, <, <=, >, >=, & and ~");
    if (take("CPUS{")) return cpu_list(left, *op);

    const bool is_number =
        *op != BinaryOp::glob && !rest().empty() && strchr("-0123456789", rest()[0]);
    ExprPtr right = is_number ? number() : string();
    const Span whole = since(left->span.begin);
    if (is_number) return compare(whole, *op, left, right);
    if (*op != BinaryOp::equal && *op != BinaryOp::not_equal && *op != BinaryOp::glob) {
      fail(whole, "a string can be compared only by ==, != and ~");
    }
    if (!whole.text().substr(left->span.text().size()).starts_with(".function")) apply("str");
    // A pattern that starts with `!` matches what the rest of it does not.
    const std::string& text = std::get<String>(right->node).value;
    if (*op != BinaryOp::glob || !text.starts_with('!')) return compare(whole, *op, left, right);
    return negation(compare(whole, *op, left, make(right->span, String{text.substr(1)})));
  }

  static ExprPtr compare(Span span, BinaryOp op, const ExprPtr& left, const ExprPtr& right) {
    ExprPtr test = make(span, Binary{op, left, right});
    return op == BinaryOp::bit_and
               ? compare(span, BinaryOp::not_equal, test, make(span, Integer{0}))
               : test;
  }

  uint64_t magnitude(const char* stops) {
    const Span span = take_until(stops);
    const std::optional<uint64_t> value = parse_number<uint64_t>(span.text(), any_base);
    if (!value) fail(span, "expected a number of at most 64 bits");
    return *value;
  }

  ExprPtr number() {
    const uint32_t begin = at_;
    const bool is_negative = take("-");
    const uint64_t value = magnitude(" \t\n&|)");
    ExprPtr result = make(since(begin), Integer{value});
    return is_negative ? make(since(begin), Unary{UnaryOp::negate, result}) : result;
  }

  ExprPtr string() {
    if (rest().empty() || strchr("&|)=", rest()[0])) fail(here(), "expected a value");
    const uint32_t begin = at_;
    if (!strchr("\"'", rest()[0])) {
      const Span word = take_until(" \t\n&|)");
      return make(word, String{std::string(word.text())});
    }
    const size_t length = rest().find(rest()[0], 1);
    if (length == std::string_view::npos) fail(here(), "this string is never closed");
    at_ += length + 1;
    return make(since(begin), String{source_.text.substr(begin + 1, length - 1)});
  }

  // `cpu & CPUS{1,4-7}`, for a field that holds one CPU's number.
  ExprPtr cpu_list(const ExprPtr& cpu, BinaryOp op) {
    if (op != BinaryOp::bit_and) fail(here(), "a list of CPUs can be tested only by &");
    ExprPtr any;
    do {
      const uint64_t first = magnitude(" \n,-}");
      const uint64_t last = take("-") ? magnitude(" \n,}") : first;
      const Span span = since(cpu->span.begin);
      ExprPtr within =
          compare(span, BinaryOp::logical_and,
                  compare(span, BinaryOp::greater_equal, cpu, make(span, Integer{first})),
                  compare(span, BinaryOp::less_equal, cpu, make(span, Integer{last})));
      any = any ? compare(span, BinaryOp::logical_or, any, within) : within;
    } while (take(","));
    if (!take("}")) fail(here(), "expected `}`");
    return any;
  }

  const Source& source_;
  const std::vector<std::string>& fields_;
  std::string_view event_;
  uint32_t at_ = 0;
};

}  // namespace

ast::ExprPtr parse_filter(const Source& source, const std::vector<std::string>& fields,
                          std::string_view event) {
  return FilterParser(source, fields, event).whole();
}

}  // namespace corescope
