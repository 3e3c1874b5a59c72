// The shapes that the parser gives to text that could be read in two ways, and its limits.
#include <gtest/gtest.h>

#include "frontend/filters/filter.h"
#include "frontend/syntax/limits.h"
#include "frontend/syntax/parse.h"

namespace corescope {
namespace {

// The tree as nested lists: a leaf is its text, and a branch starts with its kind.
std::string shape(const ast::Expr& expr) {
  std::string head;
  if (const auto* binary = std::get_if<ast::Binary>(&expr.node)) head = spelling(binary->op);
  if (const auto* cast = std::get_if<ast::Cast>(&expr.node)) {
    head = "cast:" + cast->type.name + std::string(cast->type.suffixes.size(), '*');
  }
  if (const auto* call = std::get_if<ast::Call>(&expr.node)) head = call->name;
  if (const auto* member = std::get_if<ast::Member>(&expr.node)) head = "." + member->field;
  if (const auto* tuple = std::get_if<ast::Tuple>(&expr.node))
    head = tuple->names.empty() ? "tuple" : "record";
  if (const auto* type = std::get_if<ast::TypeArgument>(&expr.node))
    return "type:" + type->type.name;
  if (const auto* integer = std::get_if<ast::Integer>(&expr.node))
    return std::to_string(integer->value);
  if (const auto* string = std::get_if<ast::String>(&expr.node)) return "'" + string->value + "'";
  if (const auto* name = std::get_if<ast::Name>(&expr.node)) return name->name;
  if (const auto* block = std::get_if<ast::Block>(&expr.node))
    head = block->value ? "value" : "block";
  if (std::get_if<ast::Unary>(&expr.node)) head = "unary";
  if (std::get_if<ast::If>(&expr.node)) head = "if";
  if (std::get_if<ast::For>(&expr.node)) head = "for";
  const ast::Exprs children = ast::children(expr);
  if (head.empty() && children.empty()) return std::string(expr.span.text());
  for (const ast::ExprPtr& child : children) head += " " + shape(*child);
  return "(" + head + ")";
}

std::string messages(const std::string& text) {
  Diagnostics diagnostics;
  try {
    parse(add_source("s", text), diagnostics);
  } catch (const Error& error) {
    diagnostics.error(error);
  }
  std::string all;
  for (const Diagnostic& diagnostic : diagnostics.all()) all += render(diagnostic);
  return all;
}

Ast parsed(const std::string& text) {
  EXPECT_EQ(messages(text), "");
  Diagnostics diagnostics;
  return parse(add_source("s", text), diagnostics);
}

std::string repeat(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Syntax, Expressions) {
  const std::pair<const char*, const char*> cases[] = {
      {"1 + 2 * 3 << 4 == 5 & 6 || 7", "(|| (& (== (<< (+ 1 (* 2 3)) 4) 5) 6) 7)"},
      {"1 - 2 - 3", "(- (- 1 2) 3)"},
      {"a ? b : c ? d : e", "(if a b (if c d e))"},
      {"1e6 + 0x1d + 017 + 1_000UL + 2ms + 1m",
       "(+ (+ (+ (+ (+ 1000000 29) 15) 1000) 2000000) 60000000000)"},
      {R"("\x41\101\n" "b")", "'AA\nb'"},
      {"$t.0.1 + 0.1", "(+ (.1 (.0 $t)) 0.1)"},
      {"args->if", "(.if args)"},
      {"(pid_t)-1", "(cast:pid_t (unary 1))"},
      {"(pid)-1", "(- pid 1)"},
      {"(foo)$x.y", "(cast:foo (.y $x))"},
      {"(const struct foo **)arg0", "(cast:struct foo** arg0)"},
      {"(a * b)", "(* a b)"},
      {"(int8){ 1 }", "(cast:int8 (value 1))"},
      {"sizeof(unsigned long) + sizeof(x)", "(+ (sizeof type:unsigned long) (sizeof x))"},
      {"offsetof(struct a, b.c)", "(offsetof type:struct a (.c b))"},
      {"((), (1,), (a=1, b=2))", "(tuple (tuple) (tuple 1) (record 1 2))"},
      {"comm ~ \"a*\" && ~1", "(&& (~ comm 'a*') (unary 1))"},
      {"1 + if (pid) { 2 } else { 3; }", "(+ 1 (if pid (value 2) (block 3)))"},
      {"{ if a { } *$p }", "(value (if a (block)) (unary $p))"},
      {"{ for $i : 0..10 { } }", "(block (for 0 10 (block)))"},
      {"{ for ($e : @m by desc desc limit limit) { } by }",
       "(value (for @m desc limit (block)) by)"},
  };
  for (const auto& [text, expected] : cases)
    EXPECT_EQ(shape(*parse_expression(add_source("s", text))), expected) << text;
}

TEST(Syntax, ProbeNamesAreRawText) {
  const Ast ast = parsed(
      R"(label=u:/a/*.so:"b c"+3, h:cpu/event=1,umask=2/:9,p:hz:${f},k:f/pid/2==1/{} global:x{})");
  ASSERT_EQ(ast.probes.size(), 2u);
  std::string names;
  for (const ast::ProbeName& name : ast.probes[0].names) names += name.text + "|";
  EXPECT_EQ(names, R"(u:/a/*.so:"b c"+3|h:cpu/event=1,umask=2/:9|p:hz:${f}|k:f|)");
  EXPECT_EQ(shape(*ast.probes[0].predicate), "(== (/ pid 2) 1)");
}

TEST(Syntax, OnlyLiveCNeedsClang) {
  const std::string common =
      "#define A 2 // two\n#if defined A && A > 1\nenum { X }\n#else\nit's dead\n#endif\n";
  const Ast native = parsed("#ifndef BPFTRACE_HAVE_BTF\n#include <a.h>\n#endif\n" + common);
  EXPECT_TRUE(native.c_text.empty());
  ASSERT_EQ(native.constants.size(), 1u);
  EXPECT_EQ(shape(*native.constants[0].value), "2");
  EXPECT_EQ(native.enums.size(), 1u);

  std::string text;
  for (const ast::CText& part : parsed(common + "struct s { int a; }\nbegin {}").c_text)
    text += part.text + "|";
  EXPECT_EQ(text, "#define A 2 |enum { X };|struct s { int a; };|");
}

TEST(Syntax, CommentsBecomeHelp) {
  const Ast ast = parsed("#!/bin/x\n// One.\n//\n//   two\n\n/// Rate.\noption(-r) rate = 1;\n");
  EXPECT_EQ(ast.doc, "One.\n\n  two");
  ASSERT_EQ(ast.options.size(), 1u);
  EXPECT_EQ(ast.options[0].doc, "Rate.");
  EXPECT_EQ(ast.options[0].letter, 'r');
}

TEST(Syntax, OneMessageForEachMistake) {
  EXPECT_EQ(messages("begin {\n\t$a = 1\n  $b = 2; f(\"\u00e9\x1b\" 3);\n}\nend { $c = ; }"),
            "s:2:8: error: expected `;` or `}` before `$b`\n"
            "    2 |     $a = 1\n"
            "      |           ^\n"
            "s:3:18: error: expected `)` before `3`\n"
            "    3 |   $b = 2; f(\"\u00e9\\x1b\" 3);\n"
            "      |                     ^\n"
            "s:5:12: error: expected an expression before `;`\n"
            "    5 | end { $c = ; }\n"
            "      |            ^\n");
}

TEST(Syntax, RefusalsAreShortAndNameTheCause) {
  const std::pair<std::string, std::string> cases[] = {
      {std::string("\xff\xfe"
                   "b\0e\0",
                   6),
       "UTF-16"},
      {std::string("b\0e\0g\0", 6), "UTF-16"},
      {"\n// caf\xe9\n", "line 2 has the byte 0xe9"},
      {"begin { f(\u201ca\u201d); }", "curly quote"},
      {"begin\u00a0{ }", "no-break space"},
      {"begin { 18446744073709551616 }", "64 bits"},
      {"begin { /* }", "comment is never closed"},
      {"begin { if (1) { }", "`{` is never closed"},
      {"#ifdef A\nbegin {}", "no `#endif`"},
      {"#define A A\n#if A\n#endif", "in terms of itself"},
      {"begin { " + repeat("(", 5000) + "1" + repeat(")", 5000) + " }", "limit of 256"},
      {"begin { 1" + repeat("+1", 100000) + " }", "limit of " + std::to_string(limits::tree_depth)},
      {"begin { " + repeat("!", 100000) + "1 }", "limit of " + std::to_string(limits::tree_depth)},
      {"begin { " + repeat("if 1 {} else ", 5000) + "{} }",
       "limit of " + std::to_string(limits::tree_depth)},
      {"begin { \"" + repeat("a", 1 << 20) + "\" }", "limit of 65536"},
      {"begin { " + repeat("\"" + repeat("a", 60000) + "\" ", 2) + " }", "limit of 65536"},
      {repeat(" ", limits::script_bytes + 1), "limit of 4 MiB"},
      {"begin { " + repeat("=;\n", 100000) + " }", "more than the 20 shown"},
  };
  for (const auto& [text, cause] : cases) {
    const std::string said = messages(text);
    EXPECT_NE(said.find(cause), std::string::npos) << cause << " is not in " << said;
    EXPECT_LT(said.size(), 3000u) << cause;
  }
}

TEST(Syntax, LineEndsAndByteOrderMarksDoNotCount) {
  EXPECT_EQ(make_source("s",
                        "\xef\xbb\xbf"
                        "a\r\nb\rc")
                .text,
            "a\nb\nc\n");
}

TEST(Syntax, Filters) {
  const auto filter = [](const char* text) -> std::string {
    try {
      return shape(*parse_filter(add_source("filter", text), {"sig", "name", "cpu"}));
    } catch (const Error& error) {
      return error.what() + ("; " + error.help);
    }
  };
  EXPECT_EQ(filter("sig & 4 || !(sig<-1) && comm != bash"),
            "(|| (!= (& (.sig args) 4) 0) (&& (unary (< (.sig args) (unary 1))) (!= (str comm) "
            "'bash')))");
  EXPECT_EQ(filter("name ~ '!a\\*'"), "(unary (~ (str (.name args)) 'a\\*'))");
  EXPECT_EQ(filter("cpu == 1 && CPU == 2 && common_pid == 3"),
            "(&& (&& (== (.cpu args) 1) (== cpu 2)) (== tid 3))");
  EXPECT_EQ(filter("CPU & CPUS{1-2}"), "(&& (>= cpu 1) (<= cpu 2))");
  EXPECT_EQ(filter("sgi == 1"),
            "the event has no field `sgi`; did you mean `sig`? the fields are sig, name, cpu");
  EXPECT_EQ(filter("sig == 1x"),
            "expected a number of at most 64 bits; the fields are sig, name, cpu");
}

}  // namespace
}  // namespace corescope
