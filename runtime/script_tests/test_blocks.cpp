#include "runtime/script_tests/test_blocks.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "frontend/imports/script_files.h"
#include "frontend/probes/provider.h"
#include "system/base/diagnostics.h"
#include "system/base/overloaded.h"

namespace corescope {
namespace {

constexpr std::string_view test_prefix = "test:";

const Source& marker_source() {
  static const Source& source = add_source("--test", "marker");
  return source;
}

ast::Probe at_end(Span span, ast::ExprPtr predicate, ast::ExprPtr body) {
  return {{{span, "end"}}, std::move(predicate), std::move(body)};
}

ast::Probe marker(const std::string& name) {
  const Span span{&marker_source(), 0, 1};
  const ast::ExprPtr call = ast::make(
      span,
      ast::Call{"warnf", {ast::make(span, ast::String{"%s"}), ast::make(span, ast::String{name})}});
  return at_end(span, nullptr, ast::make(span, ast::Block{{call}}));
}

// `return value`, with an error message first if the value is not zero.
ast::ExprPtr checked_return(Span span, const ast::ExprPtr& value) {
  const auto make = [&](auto node) { return ast::make(span, std::move(node)); };
  const ast::ExprPtr result = make(ast::Variable{"$test_result_"});
  const ast::ExprPtr complaint =
      make(ast::Call{"errorf", {make(ast::String{"the test returned %d"}), result}});
  return make(ast::Block{{make(ast::Let{"$test_result_", {}, value}),
                          make(ast::If{result, make(ast::Block{{complaint}})}),
                          make(ast::Jump{ast::JumpKind::leave_function})}});
}

// An ordinary probe ignores the value of a `return`, so each one in a test has to be replaced.
ast::ExprPtr with_checked_returns(const ast::ExprPtr& code) {
  if (!code) return code;
  const auto* jump = std::get_if<ast::Jump>(&code->node);
  if (jump != nullptr && jump->value) return checked_return(code->span, jump->value);
  const auto replace = [](ast::ExprPtr& part) { part = with_checked_returns(part); };
  auto node = code->node;
  std::visit(Overloaded{[&](ast::Block& block) {
                          std::ranges::for_each(block.statements, replace);
                          replace(block.value);
                        },
                        [&](ast::If& branch) {
                          replace(branch.then);
                          replace(branch.otherwise);
                        },
                        [&](ast::Let& declaration) { replace(declaration.value); },
                        [&](ast::Assign& assignment) { replace(assignment.value); },
                        [&](ast::While& loop) { replace(loop.body); },
                        [&](ast::For& loop) { replace(loop.body); },
                        [&](ast::Unroll& loop) { replace(loop.body); }, [](auto&) {}},
             node);
  return ast::make(code->span, std::move(node));
}

// A test can fire the script's own events, so their blocks stay. Those of stdlib/ need the kernel.
bool needs_no_events(const ast::ProbeName& name) {
  const Provider* provider = parse_pattern(name.text).provider;
  if (provider != nullptr) return provider->help.name == "begin" || provider->help.name == "end";
  const std::string family = name.text.substr(0, name.text.find(':') + 1);
  const auto is_of_family = [&](const ast::Event& event) { return event.name.starts_with(family); };
  return ignored_kind(family) == nullptr &&
         std::ranges::none_of(standard_library(), [&](const Ast& file) {
           return std::ranges::any_of(file.events, is_of_family);
         });
}

}  // namespace

void turn_tests_into_probes(Ast& ast, bool has_recording) {
  std::vector<ast::Probe> probes;
  for (ast::Probe& probe : ast.probes) {
    for (const ast::ProbeName& name : probe.names) {
      if (!name.text.starts_with(test_prefix)) continue;
      if (name.text == test_prefix)
        throw Error(name.span, "a test needs a name, as in `test:adds`");
      probes.push_back(marker(name.text.substr(test_prefix.size())));
      probes.push_back(at_end(name.span, probe.predicate, with_checked_returns(probe.body)));
    }
    std::erase_if(probe.names, [&](const ast::ProbeName& name) {
      return name.text.starts_with(test_prefix) || !(has_recording || needs_no_events(name));
    });
  }
  if (probes.empty()) {
    throw Error(ast.source->name + " has no tests", "write one as `test:NAME { assert(...); }`");
  }
  probes.push_back(marker(""));
  for (ast::Probe& probe : ast.probes) {
    if (!probe.names.empty()) probes.push_back(std::move(probe));
  }
  ast.probes = std::move(probes);
}

bool is_test_marker(Span place) { return place.source == &marker_source(); }

}  // namespace corescope
