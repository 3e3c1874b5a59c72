// Functions on numbers and stacks that stdlib/ cannot write by itself.
#include <algorithm>

#include "frontend/builtins/rows.h"
#include "frontend/types/operators.h"

namespace corescope {
namespace {

Node float_square_root(const Call& call) {
  Node number = call.value(0);
  const Type type = number.type;
  if (number.constant() != nullptr) {
    return build::constant(type, apply(UnaryOp::square_root, type, *number.constant()));
  }
  return build::node(op::Unary{UnaryOp::square_root}, type, std::move(number));
}

// A stack is a tuple that starts with its frames, and they are zero after the last one. So a slice
// is a window on the frames, after enough zeros have been added for any window to fit.
Node slice_of_stack(const Call& call) {
  Checker& checker = call.checker;
  std::vector<Node> statements;
  const Node stack = keep(checker.program, call.value(0), statements);
  if (!stack.type.is_stack()) {
    throw Error(call[0].span, fmt::format("expected a stack, but this is {}", stack.type.name()),
                "substr() takes a part of a string");
  }
  const uint64_t depth = stack.type.element().count();
  const uint64_t count = call.size() > 2 ? std::min(call.constant_integer(2), depth) : depth;
  if (count == 0) throw Error(call[2].span, "a slice has at least one frame");
  Node start = build::convert(call.integer(1), Type::uint64());
  start = call_library(checker, "min", nodes(std::move(start), build::integer(depth)));
  Node padded =
      build::convert(build::element(stack, 0), Type::array(Type::uint64(), depth + count));
  std::vector<Node> parts = nodes(
      build::node(op::Extract{}, Type::array(Type::uint64(), count), std::move(padded),
                  arithmetic(checker, BinaryOp::multiply, std::move(start), build::integer(8))));
  for (uint32_t i = 1; i < stack.type.elements().size(); ++i) {
    parts.push_back(build::element(stack, i));
  }
  statements.push_back(rendered(stack.type.rendering, std::move(parts)));
  return build::sequence(std::move(statements));
}

// `__module_of(ksym(x))` prints as the module that holds x, and `__module_of(usym(x))` as the file.
Node module_of(const Call& call) {
  Node symbol = call.value(0);
  const bool is_user = symbol.type.rendering == Rendering::user_symbol;
  return rendered(is_user ? Rendering::user_module : Rendering::kernel_module,
                  std::move(symbol.operands));
}

Node unlikely(const Call& call) {
  return builtin(Builtin::unlikely, Type::boolean(),
                 build::convert(call.value(0), Type::boolean()));
}

constexpr FunctionRow value_rows[] = {
    {"__unlikely", {1, 1}, "(condition)", unlikely},
    {"__module_of", {1, 1}, "", module_of},
    {"__float_square_root", {1, 1}, "(number)", float_square_root},
    {"slice",
     {2, 3},
     "(stack, start[, count]) -> stack",
     slice_of_stack,
     "A stack without its first `start` frames, which are the innermost ones, and with at most "
     "`count` frames. The count is a constant.",
     "profile:hz:99 /pid == cpid/ { @[slice(ustack, 1, 3)] = count(); }"},
};

}  // namespace

std::span<const FunctionRow> value_functions() { return value_rows; }

}  // namespace corescope
