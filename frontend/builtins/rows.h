// What the files of this folder share. Each holds the builtins of one subject, and ends in their
// rows. A builtin is a function that checks the arguments of a Call and builds nodes from them.
#pragma once

#include <fmt/core.h>

#include <span>

#include "frontend/check/calls.h"
#include "frontend/check/conversions.h"
#include "frontend/check/function_table.h"
#include "frontend/check/members.h"
#include "frontend/check/operators.h"

namespace corescope {

std::span<const FunctionRow> aggregation_functions();
std::span<const FunctionRow> timeline_functions();
std::span<const FunctionRow> map_functions();
std::span<const FunctionRow> value_functions();
std::span<const FunctionRow> output_functions();
std::span<const FunctionRow> table_functions();
std::span<const FunctionRow> text_functions();
std::span<const FunctionRow> regex_functions();
std::span<const FunctionRow> probe_functions();
std::span<const FunctionRow> task_functions();
std::span<const FunctionRow> stack_functions();
std::span<const FunctionRow> ftrace_functions();
std::span<const FunctionRow> user_probe_functions();
std::span<const FunctionRow> goroutine_functions();
std::span<const FunctionRow> machine_functions();
std::span<const FunctionRow> target_functions();
std::span<const FunctionRow> compile_time_functions();
std::span<const FunctionRow> try_functions();
std::span<const FunctionRow> event_functions();
std::span<const FunctionRow> system_call_functions();
std::span<const FunctionRow> in_place_functions();

Container container_of(const Type& type);

// A primitive, which the back ends implement.
template <typename... Nodes>
Node builtin(Builtin which, Type type, Nodes... operands) {
  return build::node(op::Call{which}, std::move(type), std::move(operands)...);
}

// `pid` or `tid`, in corescope's PID namespace or in the initial one.
Node task_number(Checker& checker, Builtin which, bool is_initial);
Node time_on(Clock clock);
Node read_register(Checker& checker, const std::string& name);

// Deferred text that is made of these parts.
Node rendered(Rendering rendering, std::vector<Node> parts);

// A constant printf format and the arguments after it, checked against each other.
std::vector<Node> format_arguments(const Call& call);
// The same for a format that was made from the first argument. `%s` may be allowed numbers too.
std::vector<Node> format_arguments(const Call& call, const std::string& text,
                                   bool numbers_are_text);

// A bare word that a builtin takes as an argument, such as `perf` in `kstack(perf)`.
template <typename Meaning>
struct Word {
  std::string_view spelling;
  Meaning meaning;
};

template <typename Meaning, size_t Count>
std::optional<Meaning> meaning_if_word(const Call& call, size_t index,
                                       const Word<Meaning> (&words)[Count]) {
  for (const Word<Meaning>& word : words) {
    if (call.word(index) == word.spelling) return word.meaning;
  }
  return std::nullopt;
}

template <typename Meaning, size_t Count>
Meaning meaning_of_word(const Call& call, size_t index, const Word<Meaning> (&words)[Count]) {
  if (const std::optional<Meaning> meaning = meaning_if_word(call, index, words)) return *meaning;
  std::string listing;
  for (const Word<Meaning>& word : words) listing += fmt::format(" {}", word.spelling);
  throw Error(call[index].span, "expected one of these words:" + listing);
}

}  // namespace corescope
