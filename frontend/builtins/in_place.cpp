// Lets stdlib/ assemble bytes in a variable, piece by piece. Joining strings would copy the whole
// for each piece.
//
//   $bytes = __zeros(64);
//   __read_into($bytes, 8, $address, $length, 32);   // at most 32 bytes, to $bytes[8] and on
#include "frontend/builtins/rows.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

// A conversion writes its zeros with one call, where a constant would have to be copied.
Node zeros(const Call& call) {
  const uint64_t size = std::clamp<uint64_t>(call.constant_integer(0), 8, 4 * limits::value_bytes);
  return build::node(op::Convert{}, Type::array(Type::integer(1, false), size),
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

constexpr FunctionRow in_place_rows[] = {
    {"__in_kernel",
     {0, 0},
     "",
     [](const Call& call) { return build::boolean(call.checker.probe.in_kernel()); }},
    {"__zeros", {1, 1}, "", zeros},
    {"__string_at", {2, 2}, "", string_at},
    {"__read_into", {5, 5}, "", read_into<false>},
    {"__read_string_into", {5, 5}, "", read_into<true>},
};

}  // namespace

std::span<const FunctionRow> in_place_functions() { return in_place_rows; }

}  // namespace corescope
