#include "frontend/check/options.h"

#include <fmt/core.h>

#include <cmath>

#include "frontend/program/build.h"
#include "system/base/diagnostics.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

std::optional<Node> parse_like(const Type& type, const std::string& text) {
  if (type.is(Kind::string)) return build::string(text);
  if (type.is(Kind::integer)) return integer_from_text(text);
  if (type.is(Kind::boolean)) {
    const bool is_true = text == "true" || text == "1";
    return is_true || text == "false" || text == "0" ? std::optional(build::boolean(is_true))
                                                     : std::nullopt;
  }
  const std::optional<double> number = parse_number<double>(text);
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return build::constant(Type::floating(), Value::of_float(*number));
}

}  // namespace

std::optional<Node> integer_from_text(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::string_view digits = text.substr(is_negative ? 1 : 0);
  const int base = digits.starts_with("0x") || digits.starts_with("0X") ? 16 : 10;
  if (is_negative) {
    const std::optional<int64_t> value = parse_number<int64_t>(text, base);
    if (value) return build::constant(Type::int64(), static_cast<uint64_t>(*value));
  } else if (const std::optional<uint64_t> value = parse_number<uint64_t>(text, base)) {
    return build::integer(*value);
  }
  return std::nullopt;
}

std::string constant_as_text(const Node& node) {
  const Value& value = *node.constant();
  if (node.type.is(Kind::string)) return value.bytes();
  if (node.type.is(Kind::floating)) return fmt::format("{}", value.number());
  if (node.type.is(Kind::boolean)) return value.bits() != 0 ? "true" : "false";
  if (!node.type.is_scalar())
    throw Error(fmt::format("{} cannot be written as text here", node.type.name()));
  return node.type.is_signed ? std::to_string(value.signed_bits()) : std::to_string(value.bits());
}

Node option_or_default(const std::string& flag, Node fallback, const std::string* given) {
  const Type& type = fallback.type;
  if (!type.is(Kind::string) && !type.is(Kind::integer) && !type.is(Kind::boolean) &&
      !type.is(Kind::floating)) {
    throw Error("an option is a boolean, an integer, a float or a string");
  }
  if (given == nullptr) return fallback;
  if (std::optional<Node> parsed = parse_like(type, *given)) return std::move(*parsed);
  const char* wanted = type.is(Kind::integer)   ? "a whole number"
                       : type.is(Kind::boolean) ? "true or false"
                                                : "a number";
  throw UsageError(fmt::format("{} takes {}, not `{}`", flag, wanted, *given));
}

}  // namespace corescope
