// Lets stdlib/ assemble bytes in a variable, piece by piece. Joining strings would copy the whole
// for each piece.
//
//   $bytes = __zeros(64);
//   __read_into($bytes, 8, $address, $length, 32);   // at most 32 bytes, to $bytes[8] and on
#include "frontend/builtins/rows.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

// (count[, width]) -> an array of unsigned integers, which are bytes unless the width is 8.
// A conversion writes its zeros with one call, where a constant would have to be copied.
Node zeros(const Call& call) {
  const uint64_t count = std::clamp<uint64_t>(call.constant_integer(0), 1, 4 * limits::value_bytes);
  const bool is_wide = call.size() > 1 && call.constant_integer(1) == 8;
  return build::node(op::Convert{}, Type::array(Type::integer(is_wide ? 8 : 1, false), count),
                     build::constant(Type::uint64(), uint64_t{0}));
}

// The source is an address, or a value such as a string, whose bytes are meant.
template <bool IsString>
Node read_into(const Call& call) {
  Node variable = call.value(0);
  const uint64_t most = call.constant_integer(4);
  if (!call.checker.probe.in_kernel() || variable.as<op::Variable>() == nullptr ||
      !variable.type.is(Kind::array) || variable.type.size < most) {
    throw Error(call[0].span, "expected a kernel probe's variable that holds a large enough array");
  }
  const auto word = [](Node value) { return build::convert(std::move(value), Type::uint64()); };
  Node offset = word(call.integer(1));
  Node source = call.value(2);
  if (source.type.is_scalar()) source = word(std::move(source));
  return builtin(Builtin::read_into, Type::int64(), std::move(variable), std::move(offset),
                 std::move(source), word(call.integer(3)), build::integer(most),
                 build::boolean(IsString));
}

// (array, offset) -> the string that starts there.
Node string_at(const Call& call) {
  Node array = call.value(0);
  if (!array.type.is(Kind::array)) throw Error(call[0].span, "expected an array");
  return builtin(Builtin::substring, Type::string(call.settings().max_strlen, true),
                 std::move(array), build::convert(call.integer(1), Type::uint64()),
                 build::integer(call.settings().max_strlen));
}

// (array, length, room) -> its first bytes, as a buffer whose room does not depend on max_strlen.
Node front(const Call& call) {
  Node array = call.value(0);
  if (!array.type.is(Kind::array)) throw Error(call[0].span, "expected an array");
  const Type type = Type::buffer(std::min<uint64_t>(call.constant_integer(2), array.type.size));
  return builtin(Builtin::bytes_of, type, std::move(array),
                 build::convert(call.integer(1), Type::uint64()));
}

// (string, index) -> the eight bytes from 8 * index on, which are zeros past its end.
Node word_at(const Call& call) {
  Node text = call.text(0);
  Node offset = build::node(op::Binary{BinaryOp::multiply}, Type::uint64(),
                            build::convert(call.integer(1), Type::uint64()),
                            build::constant(Type::uint64(), uint64_t{8}));
  return build::node(op::Extract{}, Type::uint64(), std::move(text), std::move(offset));
}

constexpr FunctionRow in_place_rows[] = {
    {"__in_kernel",
     {0, 0},
     "",
     [](const Call& call) { return build::boolean(call.checker.probe.in_kernel()); }},
    {"__front", {3, 3}, "", front},
    {"__zeros", {1, 2}, "", zeros},
    {"__string_at", {2, 2}, "", string_at},
    {"__word_at", {2, 2}, "", word_at},
    {"__read_into", {5, 5}, "", read_into<false>},
    {"__read_string_into", {5, 5}, "", read_into<true>},
};

}  // namespace

std::span<const FunctionRow> in_place_functions() { return in_place_rows; }

}  // namespace corescope
