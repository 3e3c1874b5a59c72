#include "frontend/builtins/formats.h"

#include <fmt/core.h>

#include "frontend/builtins/rows.h"

namespace corescope {
namespace {

void check_argument(const Conversion& conversion, const Type& type) {
  if (type.is(Kind::unknown)) return;
  auto require = [&](bool fits, std::string_view wanted) {
    if (fits) return;
    const char* help = "`%s` prints it";
    if (type.is(Kind::nothing) || type.is(Kind::list)) help = "";
    if (type.is(Kind::integer)) help = "`%d` prints a number";
    if (type.is(Kind::pointer)) help = "`str()` reads the string at an address, and `%p` prints it";
    if (type.is(Kind::floating)) help = "`%f` prints a float";
    throw Error(
        fmt::format("`%{}` needs {}, but is given {}", conversion.letters, wanted, type.name()),
        help);
  };
  if (conversion.letters == "s") {
    bool is_plain_number = (type.is(Kind::integer) && type.enumeration() == nullptr) ||
                           type.is(Kind::pointer) || type.is(Kind::floating);
    require(!is_plain_number && !type.is(Kind::nothing) && !type.is(Kind::list), "a string");
  } else if (conversion.letters[0] == 'r') {
    require(type.is(Kind::buffer) || type.is(Kind::string) || type.is(Kind::array), "a buffer");
  } else if (conversion.is_float()) {
    require(type.is(Kind::floating) || type.is(Kind::integer), "a number");
  } else {
    require(type.is_scalar(), "an integer");
  }
}

// For each argument of a format, the conversion that takes it. A `*` takes one too.
std::vector<const Conversion*> argument_takers(const Format& format) {
  static const Conversion star{.letters = "*"};
  std::vector<const Conversion*> takers;
  for (const Conversion& conversion : format.conversions) {
    if (conversion.width == Conversion::from_argument) takers.push_back(&star);
    if (conversion.precision == Conversion::from_argument) takers.push_back(&star);
    takers.push_back(&conversion);
  }
  return takers;
}

// In C, "% d" is a conversion with a space for its flag. In "100% done" it is surely none. So a
// percent sign before a space is taken for text, if the format fits its arguments only that way.
std::string with_plain_percents(const std::string& text, size_t arguments) {
  std::string plain;
  for (size_t i = 0; i < text.size(); ++i) {
    plain += text[i];
    if (text[i] != '%' || i + 1 == text.size()) continue;
    if (text[i + 1] == '%' || text[i + 1] == ' ') plain += '%';
    if (text[i + 1] == '%') ++i;
  }
  return argument_takers(parse_format(plain)).size() == arguments ? plain : text;
}

}  // namespace

void check_format(const Format& format, const std::vector<Type>& arguments) {
  const std::vector<const Conversion*> takers = argument_takers(format);
  if (takers.size() != arguments.size()) {
    throw Error(fmt::format("the format takes {} argument{}, but is given {}", takers.size(),
                            takers.size() == 1 ? "" : "s", arguments.size()));
  }
  for (size_t i = 0; i < takers.size(); ++i) check_argument(*takers[i], arguments[i]);
}

std::vector<Node> format_arguments(const Call& call) {
  return format_arguments(
      call, with_plain_percents(call.checker.constant_text(call[0], "a format"), call.size() - 1),
      false);
}

std::vector<Node> format_arguments(const Call& call, const std::string& text,
                                   bool numbers_are_text) {
  const Format format = parse_format(text);
  const Conversion other;
  std::vector<const Conversion*> wanted = argument_takers(format);
  wanted.resize(call.size(), &other);
  std::vector<Node> operands = nodes(build::string(text));
  std::vector<Type> types;
  for (size_t i = 1; i < call.size(); ++i) {
    const bool is_text =
        wanted[i - 1]->letters == "s" && call.checker.names.positional_text(call[i]);
    Node value = is_text ? call.text(i) : call.value(i);
    if (container_of(value.type).text != nullptr) value = as_string(call.checker, std::move(value));
    types.push_back(operands.emplace_back(std::move(value)).type);
    if (numbers_are_text && wanted[i - 1]->letters == "s" && types.back().is_number()) {
      types.back() = Type::string(1, false);
    }
    const auto* binary = std::get_if<ast::Binary>(&call[i].node);
    if (binary != nullptr && binary->op == BinaryOp::divide && types.back().is(Kind::integer) &&
        wanted[i - 1]->is_float()) {
      call.checker.warn("this prints a fraction, but a division of integers has none",
                        "give one side a decimal point: 1000.0 is a float, and 1e3 is not");
    }
  }
  check_format(format, types);
  return operands;
}

}  // namespace corescope
