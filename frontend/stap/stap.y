// The rules of the SystemTap dialect. script.h says how they use the tree's nodes.
%code requires {
#include "frontend/stap/script.h"
};
%token START_STAP PROBE "`probe`" FUNCTION STAP_GLOBAL POINT_WORD "a probe point" KEYS "`[`";
%token STAP_IF STAP_WHILE STAP_FOR FOREACH STAP_RETURN DELETE NEXT TRY CATCH;

%type <ast::ExprPtr> stap_block statement simple_statement optional_expr array;
%type <ast::Exprs> stap_statements;
%type <ast::For> foreach_head foreach_keys key_list sorted_key;
%type <stap::Points> points marked_point point component;
%type <stap::Declared> declared;
%type <std::vector<stap::Declared>> declared_list some_declared;
%type <stap::Global> global_name global_size;
%type <bool> direction;

start: START_STAP stap_items;

stap_items:
  %empty
| stap_items stap_item
| stap_items ';'
| stap_items error { if (!reader.skip_item()) YYABORT; yyclearin; yyerrok; }
;

stap_item:
  PROBE points stap_block               { script.probes.push_back({$2, $3}); }
| PROBE points '=' points stap_block    { script.probes.push_back({$4, $5, $2}); }
| PROBE points UPDATE points stap_block {
    if (text(@3) != "+=") reader.diagnostics.error({@3, "an alias is defined with `=` or `+=`"});
    script.probes.push_back({$4, $5, $2, true});
  }
| FUNCTION declared '(' declared_list ')' stap_block { script.functions.push_back({$2, $4, $6}); }
| FUNCTION declared '(' declared_list ')' EMBEDDED_C { script.functions.push_back({$2, $4, {}, @6}); }
| STAP_GLOBAL stap_globals
;

declared:
  NAME          { $$ = {@1, text(@1)}; }
| NAME ':' NAME {
    $$ = {@1, text(@1), text(@3)};
    if ($$.type != "long" && $$.type != "string") reader.diagnostics.error({@3, "a type is `long` or `string`"});
  }
;
declared_list: %empty {} | some_declared;
some_declared: declared { $$ = {$1}; } | some_declared ',' declared { $$ = with($1, $3); };

stap_globals: stap_global | stap_globals ',' stap_global;
stap_global: global_size initial { auto global = $1; global.value = $2; script.globals.push_back(global); };
global_size: global_name | global_name '[' INTEGER ']' { $$ = $1; $$.size = reader.value(integer_value, @3); };
global_name: NAME { $$ = {@1, text(@1)}; } | NAME '%' { $$ = {@1, text(@1), true}; };

// Probe points

points:
  marked_point
| points ',' marked_point { $$ = $1; for (auto& point : $3) $$.push_back(point); }
;
marked_point:
  point
| marked_point STAP_IF '(' expr ')' {
    $$ = $1;
    const ExprPtr test = $4;
    for (auto& point : $$) {
      point.condition = point.condition ? make(@4, Binary{BinaryOp::logical_and, point.condition, test}) : test;
    }
  }
| point '?' { $$ = $1; for (auto& point : $$) point.optional = true; }
| point '!' { $$ = $1; for (auto& point : $$) point.optional = point.sufficient = true; }
;
point: component | point JOIN component { $$ = stap::combine(@$, $1, $3); };
component:
  POINT_WORD              { $$ = {{@$, {{text(@1)}}}}; }
| POINT_WORD '(' expr ')' { $$ = {{@$, {{text(@1), $3}}}}; }
| '{' points '}'          { $$ = $2; }
;

// Statements

stap_block: '{' stap_statements '}' { $$ = make(@$, Block{$2}); };
stap_statements: %empty {} | stap_statements statement { $$ = with($1, $2); };

statement:
  ';'                             { $$ = make(@$, Block{}); }
| stap_block
| simple_statement %prec SHORTEST
| simple_statement ';'
| STAP_IF '(' expr ')' statement %prec SHORTEST      { $$ = make(@$, If{$3, $5}); }
| STAP_IF '(' expr ')' statement ELSE statement { $$ = make(@$, If{$3, $5, $7}); }
| STAP_WHILE '(' expr ')' statement                  { $$ = make(@$, While{$3, $5}); }
| STAP_FOR '(' optional_expr ';' optional_expr ';' optional_expr ')' statement {
    Exprs parts = {$3, make(@$, While{$5, $9, $7})};
    std::erase(parts, nullptr);
    $$ = make(@$, Block{parts});
  }
| TRY stap_block CATCH stap_block               { $$ = make(@$, Call{"try", {$2, $4}}); }
| TRY stap_block CATCH '(' NAME ')' stap_block  { $$ = make(@$, Call{"try", {$2, $7, make(@5, Name{text(@5)})}}); }
| FOREACH '(' foreach_head limit ')' statement {
    For loop = $3; loop.limit = $4; loop.body = $6; $$ = make(@$, std::move(loop));
  }
;

simple_statement:
  expr %prec SHORTEST
| DELETE expr %prec SHORTEST      { $$ = make(@$, Call{"delete", {$2}}); }
| STAP_RETURN expr %prec SHORTEST { $$ = make(@$, Jump{JumpKind::leave_function, $2}); }
| RETURN                          { $$ = make(@$, Jump{JumpKind::leave_function}); }
| NEXT                            { $$ = make(@$, Jump{JumpKind::leave_probe}); }
| BREAK                           { $$ = make(@$, Jump{JumpKind::leave_loop}); }
| CONTINUE                        { $$ = make(@$, Jump{JumpKind::next_iteration}); }
;

optional_expr: %empty {} | expr;

foreach_head:
  foreach_keys IN array                { $$ = $1; $$.over = $3; }
| foreach_keys IN array direction      { $$ = $1; $$.sort_key = $$.over = $3; $$.descending = $4; }
| foreach_keys IN array NAME direction {
    $$ = $1; $$.over = $3; $$.sort_key = make(@4, Name{text(@4)}); $$.descending = $5;
  }
| NAME '=' foreach_head                { $$ = $3; $$.variable = text(@1); }
;
foreach_keys: sorted_key | KEYS key_list ']' { $$ = $2; };
key_list:
  sorted_key
| key_list ',' sorted_key {
    $$ = $1;
    const For next = $3;
    $$.range_end = make(@$, Tuple{with(children(*$$.range_end), children(*next.range_end)[0])});
    if ($$.range_end->span.text().size() > 4096) throw Error(@$, "this list of keys is too long");
    if (next.sort_key) $$.sort_key = next.sort_key, $$.descending = next.descending;
  }
;
sorted_key:
  NAME           { $$.range_end = make(@1, Tuple{{make(@1, Name{text(@1)})}}); }
| NAME direction { $$.sort_key = make(@1, Name{text(@1)}); $$.range_end = make(@1, Tuple{{$$.sort_key}}); $$.descending = $2; }
;
direction: '+' { $$ = false; } | '-' { $$ = true; };
array:
  NAME               { $$ = make(@$, Name{text(@1)}); }
| NAME '[' exprs ']' { $$ = make(@$, Index{make(@1, Name{text(@1)}), $3}); }
| NAME '(' exprs ')' { $$ = make(@$, Call{text(@1), $3}); }
;

// The expressions that only SystemTap has

expr:
  '(' expr ')'               { $$ = $2; }
| expr AGGREGATE expr        { $$ = make(@$, Call{"<<<", {$1, $3}}); }
| expr APPEND expr           { $$ = make(@$, Call{".=", {$1, $3}}); }
| expr JOIN expr             { $$ = make(@$, Call{".", {$1, $3}}); }
| expr MATCH expr            { $$ = make(@$, Call{text(@2), {$1, $3}}); }
| expr IN NAME               { $$ = make(@$, Call{"in", {make(@3, Name{text(@3)}), $1}}); }
| KEYS exprs ']' IN NAME     { Exprs all = $2; all.insert(all.begin(), make(@5, Name{text(@5)})); $$ = make(@$, Call{"in", all}); }
| EMBEDDED_C                 { $$ = make(@$, Call{"%{"}); }
;
