// Expressions, which every dialect has. The build makes a dialect's parser from this file followed by
// the dialect's own rules. The tokens that are declared here come first, so they have the same
// numbers in every parser. A token carries only its place in the text.
%require "3.8"
%language "c++"
%expect 0
%locations
%param {corescope::syntax::Reader& reader}
%define api.parser.class {Parser}
%define api.location.type {corescope::Span}
%define api.value.type variant
%define api.value.automove
%define parse.error custom

%code requires {
#include "frontend/syntax/reader.h"
#include "system/base/numbers.h"
}

%code {
#define YYLLOC_DEFAULT(whole, parts, count) \
  whole = cover(YYRHSLOC(parts, (count) ? 1 : 0), YYRHSLOC(parts, count), count)

using namespace corescope;
using namespace corescope::ast;
using namespace corescope::syntax;

// The span of a whole rule. A dialect's macros can bring its last token from elsewhere.
static Span cover(Span first, Span last, int count) {
  if (count == 0) return {last.source, last.end, last.end};
  if (first.source != last.source || last.end < first.end) return first;
  return {first.source, first.begin, last.end};
}

static int yylex(void* /*value*/, Span* span, Reader& reader) {
  const Token& token = reader.take();
  *span = token.span;
  return token.kind;
}

void DIALECT_NAMESPACE::Parser::report_syntax_error(const context& context) const {
  symbol_kind_type kinds[YYNTOKENS];
  std::vector<std::string> names;
  const int count = context.expected_tokens(kinds, YYNTOKENS);
  for (int i = 0; i < count; ++i) names.emplace_back(symbol_name(kinds[i]));
  reader.unexpected(std::move(names));
}

void DIALECT_NAMESPACE::Parser::error(const Span& span, const std::string& message) { throw Error(span, message); }

static std::string text(Span token) { return std::string(token.text()); }
static BinaryOp first_operator(Span token) { return binary_operator(token.text().substr(0, token.text().size() - 1)); }

template <typename List, typename Element>
static List with(List list, Element element) {
  list.push_back(std::move(element));
  return list;
}
}

%token YYEOF 0 "the end of the text"
%token INVALID DIRECTIVE RANGE "`..`" VALUE_BRACE "`{`" BREAK CONTINUE RETURN LIMIT
%token NAME "a name" VARIABLE "a $variable" MAP "a @map" POSITIONAL "a $number"
%token INTEGER "a number" FLOAT "a float" CHARACTER "a character" STRING "a string"
%token UPDATE "`+=`" EQUALITY ORDER SHIFT STEP AND OR
%token AGGREGATE APPEND MATCH JOIN IN "`in`" EMBEDDED_C

// Where a dialect lets a statement end without a `;`, it goes on as long as it can.
%precedence SHORTEST
%precedence ELSE
%right '=' UPDATE AGGREGATE APPEND
%right '?' ':'
%left OR
%left AND
%left '|'
%left '^'
%left '&'
%precedence IN
%left EQUALITY '~' MATCH
%left ORDER
%left SHIFT
%left JOIN
%left '+' '-'
%left '*' '/' '%'
%precedence PREFIX
%precedence STEP '.' '[' '(' STRING ';'

%type <ast::ExprPtr> expr argument initial limit
%type <ast::Exprs> exprs arguments some_arguments
%type <std::string> string
%start start

%%

expr:
  INTEGER                   { $$ = make(@$, Integer{reader.value(integer_value, @1)}); }
| FLOAT                     { $$ = make(@$, Float{reader.value(float_value, @1)}); }
| CHARACTER                 { $$ = make(@$, Integer{uint8_t(reader.value(string_value, @1)[0])}); }
| string %prec SHORTEST     { $$ = make(@$, String{$1}); }
| NAME %prec SHORTEST       { $$ = make(@$, Name{text(@1)}); }
| VARIABLE                  { $$ = make(@$, Variable{text(@1)}); }
| MAP                       { $$ = make(@$, Map{text(@1)}); }
| POSITIONAL {
    const uint16_t index = parse_number<uint16_t>(text(@1).substr(1)).value_or(0);
    if (text(@1) != "$#" && index == 0) {
      reader.diagnostics.error({@1, "arguments are numbered from $1 to $65535"});
    }
    $$ = make(@$, Positional{index});
  }
| NAME '(' arguments ')'    { $$ = make(@$, Call{text(@1), $3}); }
| expr '[' exprs ']'        { $$ = make(@$, Index{$1, $3}); }
| expr '.' NAME             { $$ = make(@$, Member{$1, text(@3), @3}); }
| expr STEP                 { $$ = make(@$, Increment{first_operator(@2), false, $1}); }
| STEP expr %prec PREFIX    { $$ = make(@$, Increment{first_operator(@1), true, $2}); }
| '+' expr %prec PREFIX     { $$ = $2; }
| '-' expr %prec PREFIX     { $$ = make(@$, Unary{UnaryOp::negate, $2}); }
| '~' expr %prec PREFIX     { $$ = make(@$, Unary{UnaryOp::complement, $2}); }
| '!' expr %prec PREFIX     { $$ = make(@$, Unary{UnaryOp::logical_not, $2}); }
| '*' expr %prec PREFIX     { $$ = make(@$, Unary{UnaryOp::dereference, $2}); }
| '&' expr %prec PREFIX     { $$ = make(@$, Unary{UnaryOp::address_of, $2}); }
| expr '*' expr             { $$ = binary($1, @2, $3, @$); }
| expr '/' expr             { $$ = binary($1, @2, $3, @$); }
| expr '%' expr             { $$ = binary($1, @2, $3, @$); }
| expr '+' expr             { $$ = binary($1, @2, $3, @$); }
| expr '-' expr             { $$ = binary($1, @2, $3, @$); }
| expr SHIFT expr           { $$ = binary($1, @2, $3, @$); }
| expr ORDER expr           { $$ = binary($1, @2, $3, @$); }
| expr EQUALITY expr        { $$ = binary($1, @2, $3, @$); }
| expr '~' expr             { $$ = binary($1, @2, $3, @$); }
| expr '&' expr             { $$ = binary($1, @2, $3, @$); }
| expr '^' expr             { $$ = binary($1, @2, $3, @$); }
| expr '|' expr             { $$ = binary($1, @2, $3, @$); }
| expr AND expr             { $$ = binary($1, @2, $3, @$); }
| expr OR expr              { $$ = binary($1, @2, $3, @$); }
| expr '?' expr ':' expr    { $$ = make(@$, If{$1, $3, $5}); }
| expr '=' expr             { $$ = make(@$, Assign{std::nullopt, $1, $3}); }
| expr UPDATE expr          { $$ = make(@$, Assign{first_operator(@2), $1, $3}); }
;

string:
  STRING                    { $$ = reader.value(reader.read_string, @1); }
| string STRING             { $$ = $1 + reader.value(reader.read_string, @2); check_length(@$, $$); }
;

exprs: expr { $$ = {$1}; } | exprs ',' expr { $$ = with($1, $3); };

arguments: %empty {} | some_arguments;
some_arguments: argument { $$ = {$1}; } | some_arguments ',' argument { $$ = with($1, $3); };
argument: expr;

initial: %empty {} | '=' expr { $$ = $2; };
limit: %empty {} | LIMIT expr { $$ = $2; };

