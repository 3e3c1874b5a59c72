// Runs the grammar over a list of tokens, and recovers from syntax errors. reader.h describes it.
#include "frontend/syntax/parse.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "frontend/syntax/grammar.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace syntax {

using T = Parser::token;

Reader::Reader(int start, Tokens tokens, Diagnostics& diagnostics)
    : diagnostics(diagnostics), tokens_(std::move(tokens)) {
  tokens_.insert(tokens_.begin(), Token{start, tokens_.front().span});
}

const Token& Reader::take() {
  next_ = std::min(next_ + 1, tokens_.size());
  return tokens_[next_ - 1];
}

void Reader::unexpected(std::vector<std::string> expected) {
  const Token& found = tokens_[next_ - 1];
  if (found.kind == T::INVALID) return diagnostics.error(explain_invalid(found.span));
  const auto expects = [&](const char* name) { return std::ranges::count(expected, name) > 0; };
  if (found.kind == 0) {
    const auto partner = pair_brackets(tokens_);
    for (size_t i = next_ - 1; i-- > 0;) {
      if ((tokens_[i].kind == '{' || tokens_[i].kind == T::VALUE_BRACE) &&
          partner[i] == next_ - 1) {
        return diagnostics.error({tokens_[i].span, "this `{` is never closed"});
      }
    }
  }
  if (expects("a string") && expects("a number") && expects("'('")) {
    expected = {expects("'}'") ? "a statement" : "an expression"};
  } else if (expects("`macro`") || expects("`probe`")) {
    expected = {"a probe or a declaration"};
  } else if (expects("'%'")) {  // any operator could follow too, which goes without saying
    std::erase_if(expected, [](const std::string& name) {
      return name.size() != 3 ? name != "the `/` that ends the predicate"
                              : !strchr(",;:)]{}", name[1]);
    });
  }
  std::string wanted;
  for (std::string& name : expected) {
    if (name[0] == '\'') name.front() = name.back() = '`';
    if (wanted.find(name) == std::string::npos) wanted += (wanted.empty() ? "" : " or ") + name;
  }
  // If something is missing at the end of a line, the message points there and not at the next
  // line.
  const Span last = tokens_[next_ - 2].span;
  const bool at_line_end =
      next_ > 2 && (found.kind == 0 || (last.line() != found.span.line() && wanted[0] == '`'));
  const std::string_view word = found.span.text();
  const char* help = word == "and" ? "write `&&`" : word == "or" ? "write `||`" : "";
  diagnostics.error({at_line_end ? Span{last.source, last.end, last.end} : found.span,
                     fmt::format("expected {} before {}", wanted.empty() ? "an operator" : wanted,
                                 found.kind == 0 ? "the end of the text" : quote(word)),
                     help});
}

bool Reader::skip_statement() {
  --next_;
  for (int depth = 0; tokens_[next_].kind != 0 && diagnostics.all().size() <= limits::errors_shown;
       ++next_) {
    const int kind = tokens_[next_].kind;
    depth += (kind == '{' || kind == T::VALUE_BRACE) - (kind == '}');
    if (depth < 0 || (depth == 0 && kind == ';')) return true;
  }
  return false;
}

bool Reader::skip_item() {
  next_ = std::min(std::max(next_ - 1, resumed_ + 1), tokens_.size() - 1);
  while (tokens_[next_].kind != 0 && !tokens_[next_].starts_item) ++next_;
  resumed_ = next_;
  return tokens_[next_].kind != 0 && diagnostics.all().size() <= limits::errors_shown;
}

std::vector<uint32_t> pair_brackets(const Tokens& tokens) {
  std::vector<uint32_t> partner(tokens.size(), tokens.size() - 1);
  std::vector<uint32_t> open;
  for (uint32_t i = 0; i < tokens.size(); ++i) {
    const int kind = tokens[i].kind;
    const auto open_is_brace = [&] { return tokens[open.back()].span.text() == "{"; };
    if (kind == '(' || kind == '[' || kind == '{' || kind == T::VALUE_BRACE) open.push_back(i);
    if (open.size() > limits::nesting) {
      throw Error(tokens[i].span,
                  fmt::format("brackets are nested deeper than the limit of {}", limits::nesting));
    }
    while (kind == '}' && !open.empty() && !open_is_brace()) open.pop_back();
    if (!open.empty() && (open_is_brace() ? kind == '}' : kind == ')' || kind == ']')) {
      partner[i] = open.back();
      partner[open.back()] = i;
      open.pop_back();
    }
  }
  return partner;
}

ast::ExprPtr binary(ast::ExprPtr left, Span op, ast::ExprPtr right, Span whole) {
  return ast::make(whole,
                   ast::Binary{binary_operator(op.text()), std::move(left), std::move(right)});
}

ast::ExprPtr parenthesized(Span span, ast::Exprs elements, bool ends_in_comma,
                           Diagnostics& diagnostics) {
  ast::Tuple tuple;
  for (const ast::ExprPtr& element : elements) {
    const auto* field = std::get_if<ast::Assign>(&element->node);
    const auto* name = field && !field->op ? std::get_if<ast::Name>(&field->target->node) : nullptr;
    if (name) tuple.names.push_back(name->name);
    tuple.elements.push_back(name ? field->value : element);
  }
  if (!tuple.names.empty() && tuple.names.size() != elements.size()) {
    diagnostics.error({span, "every field of a record needs a name", "write `(a=1, b=2)`"});
  }
  if (elements.size() == 1 && tuple.names.empty() && !ends_in_comma) return elements[0];
  return ast::make(span, std::move(tuple));
}

ast::TypeName named_type(Span span, const std::vector<std::string>& words) {
  ast::TypeName type{.span = span};
  for (const std::string& word : words) {
    if (word == "const" || word == "volatile" || word == "__user") continue;
    type.name += (type.name.empty() ? "" : " ") + word;
  }
  return type;
}

ast::Block then(ast::Block block, ast::ExprPtr next) {
  if (block.value) block.statements.push_back(std::move(block.value));
  block.value = std::move(next);
  return block;
}

ast::ExprPtr finish(Span span, ast::Block block) {
  const auto* last = block.value ? &block.value->node : nullptr;
  const auto* branch = std::get_if<ast::If>(last);
  if (std::get_if<ast::Assign>(last) || (branch && !branch->otherwise))
    block = then(std::move(block));
  return ast::make(span, std::move(block));
}

ast::ExprPtr read_expression(Span text) {
  Diagnostics diagnostics;
  Reader reader(T::START_EXPRESSION, expression_tokens(text), diagnostics);
  Parser(reader).parse();
  for (const Diagnostic& first : diagnostics.all())
    throw Error(first.span, first.message, first.help);
  return reader.expression;
}

}  // namespace syntax

Ast parse(const Source& source, Diagnostics& diagnostics) {
  Ast ast{.source = &source, .doc = syntax::opening_comment(source)};
  try {
    syntax::Reader reader(syntax::T::START_SCRIPT, syntax::script_tokens(source, ast, diagnostics),
                          diagnostics);
    reader.ast = &ast;
    syntax::Parser(reader).parse();
  } catch (const Error& error) {
    diagnostics.error(error);
  }
  return ast;
}

ast::ExprPtr parse_expression(const Source& source) {
  return syntax::read_expression({&source, 0, static_cast<uint32_t>(source.text.size())});
}

}  // namespace corescope
