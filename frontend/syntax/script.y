// The rules of corescope's own dialect, which is bpftrace's. script_tokens.cpp has already told
// types from values, blocks from block expressions, and predicates from divisions.
%token START_EXPRESSION START_SCRIPT PROBE_NAME "a probe" END_PREDICATE "the `/` that ends the predicate";
%token VALUE_IF TYPE_WORD "a type" BOOLEAN;
%token IF "`if`" WHILE FOR UNROLL LET COMPTIME TYPEOF "`typeof`" BY DIRECTION;
%token IMPORT CONFIG FN MACRO "`macro`" CONST ENUM GLOBAL OPTION ARGUMENT EVENT FIRE;

%type <ast::ExprPtr> block branch otherwise loop jump let predicate;
%type <ast::Block> statements rest_of_block;
%type <ast::Exprs> rules;
%type <ast::For> for_head for_source;
%type <ast::TypeName> type annotation suffixed_name;
%type <std::optional<ast::TypeName>> optional_type;
%type <ast::TypeName::Suffix> suffix;
%type <std::vector<std::string>> words;
%type <std::vector<ast::ProbeName>> probe_names;
%type <ast::Function> parameters some_parameters;
%type <std::vector<ast::Constant>> enumerators;
%type <std::string> optional_name parameter_name letter event_name;

start: START_SCRIPT items | START_EXPRESSION expr { reader.expression = $2; };

items:
  %empty
| items item
| items ';'
| items error { if (!reader.skip_item()) YYABORT; yyclearin; yyerrok; }
;

item:
  probe_names predicate block { reader.ast->probes.push_back({$1, $2, $3}); }
| IMPORT string ';'           { reader.ast->imports.push_back({@2, $2}); }
| CONFIG '=' open settings '}'
| CONFIG '=' open settings setting '}'
| CONST NAME '=' expr ';'     { reader.ast->constants.push_back({@2, text(@2), $4}); }
| LET MAP '=' expr ';'        { reader.ast->maps.push_back({@2, text(@2), false, $4}); }
| GLOBAL globals ';'
| ENUM optional_name open enumerators optional_comma '}' { reader.ast->enums.push_back({@$, $2, $4}); }
| OPTION letter NAME '=' expr rules ';' {
    reader.ast->options.push_back({@3, text(@3), doc_comment(@1), false, $2[0], $5, $6});
  }
| ARGUMENT NAME initial rules ';' {
    reader.ast->options.push_back({@2, text(@2), doc_comment(@1), true, 0, $3, $4});
  }
| EVENT event_name '(' parameters ')' ';' {
    reader.ast->events.push_back({@2, $2, doc_comment(@1), $4.parameters});
  }
| function_word NAME '(' parameters ')' optional_type open rest_of_block {
    reader.ast->functions.push_back({@2, text(@2), doc_comment(@1), text(@1) == "macro", $4.parameters,
                                     $6, finish(cover(@7, @8, 2), $8)});
  }
;

open: '{' | VALUE_BRACE;
function_word: FN | MACRO;
event_name: NAME ':' NAME { $$ = text(@1) + ":" + text(@3); };
optional_comma: %empty | ',';
optional_name: %empty {} | NAME { $$ = text(@1); };

probe_names:
  PROBE_NAME                 { $$ = {{@1, text(@1)}}; }
| probe_names ',' PROBE_NAME { $$ = with($1, ProbeName{@3, text(@3)}); }
;
predicate: %empty {} | '/' expr END_PREDICATE { $$ = $2; };

settings: %empty | settings setting ';';
setting: NAME '=' expr { reader.ast->config.push_back({@1, text(@1), $3}); };

globals: global | globals ',' global;
global: MAP initial { reader.ast->maps.push_back({@1, text(@1), true, $2}); };

enumerators:
  NAME initial                 { $$ = {{@1, text(@1), $2}}; }
| enumerators ',' NAME initial { $$ = with($1, Constant{@3, text(@3), $4}); }
;

letter:
  %empty {}
| '(' '-' name_or_digit ')' {
    $$ = text(@3);
    if ($$.size() != 1) reader.diagnostics.error({@3, "a short flag is one letter or digit"});
  }
;
name_or_digit: NAME | INTEGER;

rules: %empty {} | rules ',' NAME '(' exprs ')' { $$ = with($1, make(cover(@3, @6, 2), Call{text(@3), $5})); };

parameters: %empty {} | some_parameters;
some_parameters:
  parameter_name optional_type                     { $$.parameters.push_back({$1, $2}); }
| some_parameters ',' parameter_name optional_type { $$ = $1; $$.parameters.push_back({$3, $4}); }
;
parameter_name: VARIABLE { $$ = text(@1); } | MAP { $$ = text(@1); } | NAME { $$ = text(@1); };

// Statements

block: '{' rest_of_block { $$ = finish(@$, $2); };

statements:
  %empty {}
| statements ';'       { $$ = then($1); }
| statements expr ';'  { $$ = then(then($1, $2)); }
| statements let ';'   { $$ = then(then($1, $2)); }
| statements jump ';'  { $$ = then(then($1, $2)); }
| statements loop      { $$ = then(then($1, $2)); }
| statements block     { $$ = then($1, $2); }
| statements IF branch { $$ = then($1, $3); }
| statements error     { if (!reader.skip_statement()) YYABORT; yyclearin; yyerrok; $$ = $1; }
;

rest_of_block:
  statements '}'      { $$ = $1; }
| statements expr '}' { $$ = then($1, $2); }
| statements let '}'  { $$ = then(then($1, $2)); }
| statements jump '}' { $$ = then(then($1, $2)); }
;

let: LET VARIABLE optional_type initial { $$ = make(@$, Let{text(@2), $3, $4}); };

jump:
  BREAK       { $$ = make(@$, Jump{JumpKind::leave_loop}); }
| CONTINUE    { $$ = make(@$, Jump{JumpKind::next_iteration}); }
| RETURN      { $$ = make(@$, Jump{JumpKind::leave_function}); }
| RETURN expr { $$ = make(@$, Jump{JumpKind::leave_function, $2}); }
;

branch: expr block otherwise { $$ = make(@$, If{$1, $2, $3}); };
otherwise: %empty {} | ELSE block { $$ = $2; } | ELSE IF branch { $$ = $3; };

loop:
  WHILE expr block           { $$ = make(@$, While{$2, $3}); }
| UNROLL expr block          { $$ = make(@$, Unroll{$2, $3}); }
| FOR for_head block         { For loop = $2; loop.body = $3; $$ = make(@$, std::move(loop)); }
;

for_head:
  '(' for_head ')'                   { $$ = $2; }
| for_source limit                   { $$ = $1; $$.limit = $2; }
| for_source BY expr limit           { $$ = $1; $$.sort_key = $3; $$.limit = $4; }
| for_source BY expr DIRECTION limit {
    $$ = $1; $$.sort_key = $3; $$.descending = text(@4) == "desc"; $$.limit = $5;
  }
;
for_source:
  VARIABLE ':' expr            { $$ = {text(@1), $3}; }
| VARIABLE ',' VARIABLE ':' expr { $$ = {.variable = text(@1), .over = $5, .value_variable = text(@3)}; }
| VARIABLE ':' expr RANGE expr { $$ = {text(@1), $3, $5}; }
;

// The expressions that only this dialect has

expr:
  BOOLEAN                        { $$ = make(@$, Boolean{text(@1) == "true"}); }
| '(' ')'                        { $$ = make(@$, Tuple{}); }
| '(' exprs ')'                  { $$ = parenthesized(@$, $2, false, reader.diagnostics); }
| '(' exprs ',' ')'              { $$ = parenthesized(@$, $2, true, reader.diagnostics); }
| '(' type ')' expr %prec PREFIX { $$ = make(@$, Cast{$2, $4}); }
| expr '?' ':' expr {
    // `a ?: b` is `a ? a : b`, but it evaluates `a` once. No script can name this variable.
    const ExprPtr first = make(@1, Variable{"$?"});
    $$ = make(@$, Block{{make(@1, Let{"$?", {}, $1})}, make(@$, If{first, first, $4})});
  }
| COMPTIME expr %prec PREFIX     { $$ = make(@$, Call{"comptime", {$2}}); }
| FIRE event_name '(' arguments ')' { $$ = make(@$, Call{$2, $4}); }
| VALUE_BRACE rest_of_block { $$ = finish(@$, $2); }
| VALUE_IF branch                { $$ = $2; }
;

argument: type { $$ = make(@$, TypeArgument{$1}); };

// Types

type:
  TYPE_WORD words         { auto words = $2; words.insert(words.begin(), text(@1)); $$ = named_type(@$, words); }
| TYPEOF '(' argument ')' { $$ = {.span = @$, .of = $3}; }
| type suffix             { $$ = $1; $$.span = @$; $$.suffixes.push_back($2); }
;
suffixed_name:
  NAME words              { auto words = $2; words.insert(words.begin(), text(@1)); $$ = named_type(@$, words); }
| suffixed_name suffix    { $$ = $1; $$.span = @$; $$.suffixes.push_back($2); }
;
annotation: type | suffixed_name;
optional_type: %empty {} | ':' annotation { $$ = $2; };
words: %empty {} | words NAME { $$ = with($1, text(@2)); };
suffix: '*' {} | '[' ']' { $$ = {false}; } | '[' expr ']' { $$ = {false, $2}; };

