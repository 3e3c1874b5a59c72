// Translates a SystemTap script into a syntax tree of corescope's own dialect:
//
//   global s; probe begin { s <<< 3; print(@sum(s)) }
//   begin { @s = count(); @s__sum = sum(3); printf("%d", @s__sum); }
//
// Every SystemTap value is a long or a string, and a script need not say which. Which maps a global
// needs also depends on all its uses: `s` above needs no map for its minimum. So the script is
// walked twice. The first walk infers the types and notes the uses, and the second builds the tree
// that is kept.
#pragma once

#include <array>
#include <set>

#include "frontend/stap/script.h"

namespace corescope::stap {

// Shorthand for building trees at one place in the script.
struct Builder {
  Span span;

  ast::ExprPtr make(decltype(ast::Expr::node) node) const {
    return ast::make(span, std::move(node));
  }
  ast::ExprPtr integer(int64_t value) const;
  ast::ExprPtr string(std::string value) const { return make(ast::String{std::move(value)}); }
  ast::ExprPtr variable(const std::string& name) const { return make(ast::Variable{"$" + name}); }
  ast::ExprPtr call(std::string name, ast::Exprs arguments = {}) const;
  // A call of a builtin that is private to stdlib/, made on the script's behalf.
  static ast::ExprPtr private_call(std::string name, ast::Exprs arguments);
  ast::ExprPtr member(ast::ExprPtr object, std::string field) const;
  ast::ExprPtr binary(BinaryOp op, ast::ExprPtr left, ast::ExprPtr right) const;
  ast::ExprPtr assign(ast::ExprPtr target, ast::ExprPtr value) const;
  ast::ExprPtr block(ast::Exprs statements, ast::ExprPtr value = nullptr) const;
  ast::ExprPtr let(const std::string& name, ast::ExprPtr value) const;
  // @name, or @name[keys...]
  ast::ExprPtr element(const std::string& map, const ast::Exprs& keys = {}) const;
  ast::ExprPtr key(const ast::Exprs& keys) const;
};

// In a tapset, `%{ ... %}` holds an expression in corescope's own dialect.
ast::ExprPtr embedded_code(Span text);

// Only the script's own functions can call pn().
inline bool takes_point_name(const Function& function) {
  return !function.result.span.source->is_library;
}

class Lowering {
 public:
  Lowering(const Script& script, const StapOptions& options, Diagnostics& diagnostics);
  void lower(const std::vector<Handler>& handlers, Ast& ast);

 private:
  // A type that may not be known yet. `types_` is a union-find forest: unify() joins two types that
  // must be the same, and a type is known once it has been joined with one of the first two.
  using TypeId = size_t;
  static constexpr TypeId long_type = 0, string_type = 1;

  struct Value {
    ast::ExprPtr expr;
    TypeId type = long_type;
    // A `plain` long is an int64. A `typed` one still has its C type, such as the pointer type that
    // `->` needs, and plain() converts it. A field is `maybe_array`: if it is an array, its long is
    // its address.
    enum Form { plain, typed, maybe_array } form = plain;
  };

  struct Variable {
    TypeId type = long_type;
    Span span;
    bool is_read = false;
    bool is_written = false;
    bool is_followed = false;  // by `->`
    // The rest is for globals.
    const Global* global = nullptr;
    std::optional<std::vector<TypeId>> keys;
    bool is_aggregate = false;
    std::set<std::string> extractors;             // "sum", "min", "max" and "squares"
    std::set<std::array<int64_t, 3>> histograms;  // low, high and step; zeros for @hist_log
  };

  struct Scope {
    std::map<std::string, Variable> locals;
    TypeId result = long_type;
    bool returns_value = false;
    const Handler* handler = nullptr;
    std::vector<ast::ExprPtr> saved_at_entry;
    bool tests_entry = false;  // with `@defined`
  };

  // A variable, or an element of an array.
  struct Place {
    Variable& variable;
    std::string name;
    ast::Exprs keys;  // none for a `*`
  };

  // lowering.cpp: types, handlers, functions and globals
  TypeId new_type(const std::string& declared = "");
  TypeId root(TypeId type);
  void unify(TypeId wanted, TypeId given, Span span);
  bool is_string(TypeId type) { return root(type) == string_type; }
  ast::ExprPtr zero(TypeId type, Builder at);
  void walk(const std::vector<Handler>& handlers, Ast& ast);
  void lower_handler(const Handler& handler, Ast& ast);
  ast::Exprs entry_code(const Handler& handler, Ast& ast);
  void lower_function(const Function& function, Ast& ast);
  ast::Exprs declare_locals(const std::vector<Declared>& parameters);
  Scope& scope_of(const Function& function);
  const Function* find_function(const std::string& name, size_t arity) const;
  ast::ExprPtr initial_value(const Variable& variable);
  void declare_globals(Ast& ast);

  // expressions.cpp
  ast::ExprPtr statement(const ast::Expr& expr);
  Value value(const ast::Expr& expr);
  ast::ExprPtr plain(const Value& value);
  ast::ExprPtr as(TypeId type, const ast::Expr& expr);
  ast::ExprPtr condition(const ast::Expr& expr);
  Value binary(const ast::Binary& binary, Builder at);
  Value assignment(const ast::Expr& expr, bool is_value);
  Value context_variable(const ast::Expr& expr, const std::string& name);
  Value pointer(const ast::Expr& expr);
  Value member(const ast::Member& member, Builder at);
  ast::ExprPtr try_statement(const ast::Call& call, Builder at);
  ast::ExprPtr jump(const ast::Jump& jump, Builder at);

  // calls.cpp
  Value call(const ast::Call& call, Builder at);
  Value call_function(const Function& function, const std::vector<Value>& arguments, Builder at);
  Value match(const ast::Call& call, Builder at);
  ast::ExprPtr point_name(Builder at);
  Value print(const ast::Call& call, Builder at);
  ast::ExprPtr printed(TypeId type, const ast::Expr& expr);
  Value cast(const ast::Call& call, Builder at);
  Value at_entry(const ast::Expr& expr);

  // arrays.cpp: variables, arrays and aggregates
  Variable& variable(const std::string& name, Span span);
  bool is_place(const ast::Expr& expr) const;
  Place place(const ast::Expr& expr, bool allows_stars = false);
  Place element_of(const ast::Expr& array, const ast::Exprs& keys, bool allows_stars);
  Value read(const ast::Expr& expr);
  ast::ExprPtr reference(const Place& place, Builder at);
  ast::ExprPtr read_string(const Place& place, Builder at);
  std::vector<std::string> maps_of(const Place& place) const;
  ast::ExprPtr erase(const ast::Expr& expr);
  ast::ExprPtr foreach (const ast::For& loop, Builder at);
  ast::ExprPtr aggregate(const ast::Call& call, Builder at);
  Place aggregate_place(const ast::Expr& expr);
  ast::ExprPtr extract(const std::string& extractor, const Place& place, Builder at);
  ast::Exprs histogram(const ast::Call& call, Builder at);
  ast::ExprPtr foreach_bucket(const ast::For& loop, Builder at);
  ast::ExprPtr display(const std::string& name, Variable& global);
  std::string temporary() { return "__" + std::to_string(++temporaries_); }

  const Script& script_;
  const StapOptions& options_;
  Diagnostics& diagnostics_;
  std::vector<TypeId> types_ = {long_type, string_type};
  std::map<std::string, Variable> globals_;
  std::map<std::pair<std::string, size_t>, const Function*> functions_;  // by name and arity
  std::map<const void*, Scope> scopes_;  // of each Handler and Function
  std::vector<const Function*> called_;
  Scope* scope_ = nullptr;
  bool is_at_entry_ = false;
  bool passes_point_name_ = false;  // to every function, because one of them calls pn()
  size_t temporaries_ = 0;
  size_t steps_ = 0;
};

}  // namespace corescope::stap
