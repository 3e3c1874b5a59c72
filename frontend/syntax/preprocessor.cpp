#include "frontend/syntax/preprocessor.h"

#include "frontend/syntax/grammar.h"
#include "frontend/syntax/limits.h"

namespace corescope::syntax {
namespace {

Span after(Span whole, Span part) {
  return {whole.source, std::min(part.end, whole.end), whole.end};
}

// Gives an empty result if `text` does not start with a word.
Span first_word(Span text) {
  const Token token = scan(*text.source, text.begin);
  const bool found = token.kind == Parser::token::NAME && token.span.end <= text.end;
  return found ? token.span : Span{text.source, text.begin, text.begin};
}

Span macro_name(Span text) {
  const Span name = first_word(text);
  if (name.text().empty()) throw Error(name, "expected the name of a macro");
  return name;
}

std::optional<int64_t> apply(BinaryOp op, int64_t a, int64_t b) {
  const auto bits = static_cast<uint64_t>(a);
  switch (op) {
    case BinaryOp::add:
      return bits + b;
    case BinaryOp::subtract:
      return bits - b;
    case BinaryOp::multiply:
      return bits * b;
    case BinaryOp::bit_and:
      return a & b;
    case BinaryOp::bit_or:
      return a | b;
    case BinaryOp::equal:
      return a == b;
    case BinaryOp::not_equal:
      return a != b;
    case BinaryOp::less:
      return a < b;
    case BinaryOp::less_equal:
      return a <= b;
    case BinaryOp::greater:
      return a > b;
    case BinaryOp::greater_equal:
      return a >= b;
    case BinaryOp::logical_and:
      return a && b;
    case BinaryOp::logical_or:
      return a || b;
    default:
      return std::nullopt;
  }
}

}  // namespace

void Preprocessor::directive(Span line) {
  const Span name = first_word({line.source, line.begin + 1, line.end});
  const std::string_view word = name.text();
  const Span rest = after(line, name);
  if (word == "if" || word == "ifdef" || word == "ifndef") {
    conditions_.push_back({line, false, !is_live(), is_deferred()});
    return branch(word, line, rest);
  }
  if (word == "elif" || word == "else" || word == "endif") {
    if (conditions_.empty()) throw Error(line, "there is no `#if` before this line");
    branch(word, line, rest);
    if (word == "endif") conditions_.pop_back();
    return;
  }
  if (!is_live()) return;
  if (word == "define") return define(line, rest);
  if (word == "error" && !is_deferred()) throw Error(line, "the script stops here with `#error`");
  if (word == "undef") {
    defines_.erase(std::string(macro_name(rest).text()));
  } else if (word != "include" && word != "pragma" && word != "warning" && word != "error") {
    throw Error(line, "this is no directive of C's preprocessor", "a comment starts with `//`");
  }
  has_include_ |= word == "include";
  declaration(line, word != "undef");
}

void Preprocessor::branch(std::string_view word, Span line, Span rest) {
  Condition& condition = conditions_.back();
  if (condition.is_deferred) {
    condition.is_live = true;
    return declaration(line, true);
  }
  condition.is_live = false;
  if (condition.is_settled || word == "endif") return;
  const std::optional<int64_t> value = word == "else" ? 1 : holds(word, rest);
  condition.is_live = condition.is_settled = value != 0;
  condition.is_deferred = !value;
  if (value) return;
  declaration(line, true);
  if (word == "elif") c_text_.back().text = "#if " + std::string(rest.text());
}

std::optional<int64_t> Preprocessor::holds(std::string_view word, Span rest) {
  if (word == "ifdef" || word == "ifndef") {
    const auto defined = is_defined(macro_name(rest).text());
    return defined && word == "ifndef" ? !*defined : defined;
  }
  return evaluate(*read_expression(rest), 0);
}

std::optional<int64_t> Preprocessor::is_defined(std::string_view name) const {
  if (name == "BPFTRACE_HAVE_BTF" || defines_.contains(name)) return 1;
  // The C compiler defines names such as __x86_64__, so only it knows their values.
  if (has_include_ || name.starts_with("__")) return std::nullopt;
  return 0;
}

std::optional<int64_t> Preprocessor::evaluate(const ast::Expr& expr, size_t depth) {
  if (depth > limits::tree_depth || ++steps_ > limits::operations) {
    throw Error(expr.span, "this macro is defined in terms of itself, or grows past the limit");
  }
  if (const auto* integer = std::get_if<ast::Integer>(&expr.node)) return integer->value;
  if (const auto* name = std::get_if<ast::Name>(&expr.node)) {
    const auto found = defines_.find(name->name);
    if (found == defines_.end()) return is_defined(name->name);
    return found->second.value ? evaluate(*found->second.value, depth + 1) : std::nullopt;
  }
  if (const auto* call = std::get_if<ast::Call>(&expr.node)) {
    if (call->name != "defined" || call->arguments.size() != 1) return std::nullopt;
    return is_defined(call->arguments[0]->span.text());
  }
  if (const auto* unary = std::get_if<ast::Unary>(&expr.node)) {
    const auto operand = evaluate(*unary->operand, depth + 1);
    if (operand && unary->op == UnaryOp::logical_not) return !*operand;
    if (operand && unary->op == UnaryOp::negate) return apply(BinaryOp::subtract, 0, *operand);
  }
  if (const auto* binary = std::get_if<ast::Binary>(&expr.node)) {
    const auto left = evaluate(*binary->left, depth + 1);
    const auto right = evaluate(*binary->right, depth + 1);
    if (left && right) return apply(binary->op, *left, *right);
  }
  return std::nullopt;
}

void Preprocessor::define(Span line, Span rest) {
  const Span name = macro_name(rest);
  const Span body = after(rest, name);
  ast::Constant constant{name, std::string(name.text()), nullptr, true};
  const bool is_empty = expression_tokens(body).size() == 1;
  try {
    if (!is_empty && !body.text().starts_with('(')) constant.value = read_expression(body);
  } catch (const Error&) {
    // It is no expression of ours, but it may still be good C, such as the name of a type.
  }
  declaration(line, !is_empty && !constant.value);
  if (!is_deferred()) defines_[std::string(name.text())] = std::move(constant);
}

void Preprocessor::declaration(Span text, bool needs_clang) {
  const bool lacks_semicolon = !text.text().starts_with('#') && !text.text().ends_with(';');
  c_text_.push_back({text, std::string(text.text()) + (lacks_semicolon ? ";" : "")});
  needs_clang_ |= needs_clang;
}

void Preprocessor::finish(Ast& ast) {
  if (!conditions_.empty()) throw Error(conditions_.back().span, "this condition has no `#endif`");
  for (auto& [name, constant] : defines_) {
    if (constant.value) ast.constants.push_back(std::move(constant));
  }
  if (needs_clang_) ast.c_text = std::move(c_text_);
}

}  // namespace corescope::syntax
