// Operands as the GNU assembler spells them, which is how USDT notes say where arguments are:
//
//   x86-64   %edi   $5   -8(%rbp)   4(%rax,%rdx,8)   counter+4(%rip)
//   arm64    x0     5    [sp, 16]   [x1, x2]
//
// The reader of DWARF spells its locations in the same way, with three more forms:
//
//   &8(%di)        the address itself
//   *8(%sp)        what the pointer at that address points to
//   8@%ax;4@%bx    a value in pieces, each with its size
#include <fmt/core.h>

#include <bit>

#include "frontend/probes/registers.h"
#include "frontend/probes/user/binaries.h"
#include "frontend/probes/user/user_variables.h"
#include "frontend/program/build.h"
#include "system/base/numbers.h"
#include "system/base/text.h"

namespace corescope {
namespace {

std::optional<uint64_t> number(const std::string& text) {
  if (text.starts_with('-')) return parse_number<int64_t>(text, any_base);
  return parse_number<uint64_t>(text, any_base);
}

Node unsigned_constant(uint64_t value) { return build::constant(Type::uint64(), value); }

Node plus(Node left, Node right) {
  return build::binary(BinaryOp::add, std::move(left), std::move(right));
}

class OperandReader {
 public:
  OperandReader(const Hook& hook, const std::string& operand) : hook_(hook), operand_(operand) {}

  Node read(const Type& type) const {
    std::string text = operand_;
    std::erase(text, ' ');
    if (leading_number<uint32_t>(text) && text.find('@') == 1)
      return from_words(pieces(text), type);
    if (text.starts_with('*')) return build::load(type, word(text.substr(1), 8));
    if (is_memory(text)) return build::load(type, address(text));
    if (!type.is_scalar()) return from_words({word(text, 8)}, type);
    return build::convert(build::convert(word(text, 8), Type::integer(type.size, false)), type);
  }

 private:
  static bool is_memory(const std::string& text) {
    return !text.starts_with('&') && text.find_first_of("([") != std::string::npos;
  }

  // The low `size` bytes of an operand.
  Node word(const std::string& text, uint32_t size) const {
    Node value = text.starts_with('&') ? address(text.substr(1))
                 : is_memory(text)
                     ? build::load(Type::integer(std::bit_ceil(size), false), address(text))
                     : term(text);
    value = build::convert(std::move(value), Type::uint64());
    if (size >= 8) return value;
    return build::binary(BinaryOp::bit_and, std::move(value),
                         unsigned_constant((uint64_t{1} << 8 * size) - 1));
  }

  // No piece crosses from one word to the next.
  std::vector<Node> pieces(const std::string& text) const {
    std::vector<Node> words;
    uint64_t position = 0;
    for (const std::string& piece : split(text, ';')) {
      const uint32_t size = leading_number<uint32_t>(piece).value_or(8);
      Node value = word(piece.substr(piece.find('@') + 1), size);
      if (position % 8 == 0) {
        words.push_back(std::move(value));
      } else {
        value = build::binary(BinaryOp::shift_left, std::move(value),
                              unsigned_constant(position % 8 * 8));
        words.back() = build::binary(BinaryOp::bit_or, std::move(words.back()), std::move(value));
      }
      position += size;
    }
    return words;
  }

  static Node from_words(std::vector<Node> words, const Type& type) {
    words.resize(std::max<size_t>((type.size + 7) / 8, 1), unsigned_constant(0));
    const Type all = Type::tuple(std::vector(words.size(), Type::uint64()));
    return build::node(op::Extract{}, type, build::tuple(all, std::move(words)),
                       unsigned_constant(0));
  }

  Error unreadable() const {
    return Error(
        fmt::format("cannot read an argument of {} that is at `{}`", hook_.name, operand_));
  }

  // A constant, or the whole register that a name such as %eax, %r9d or w3 is a part of.
  Node term(const std::string& text) const {
    if (const auto value = number(text.substr(text.starts_with('$') ? 1 : 0)))
      return unsigned_constant(*value);
    if (text.size() < 2) throw unreadable();
    const std::string name = text.substr(text.starts_with('%') ? 1 : 0);
    const std::string stem = name.substr(0, name.size() - 1);
    const bool is_high_byte = name.size() == 2 && name[1] == 'h';
    for (const std::string& whole : {name, name.starts_with('w') ? "x" + name.substr(1) : "",
                                     name.starts_with('e') ? name.substr(1) : "",
                                     isdigit(name.back()) == 0 ? stem : "", stem + "x"}) {
      const std::optional<uint32_t> offset = register_offset(whole);
      if (!offset) continue;
      Node value = build::context(Type::uint64(), *offset);
      return is_high_byte
                 ? build::binary(BinaryOp::shift_right, std::move(value), unsigned_constant(8))
                 : value;
    }
    throw unreadable();
  }

  Node address(const std::string& text) const {
    const size_t open = text.find_first_of("([");
    const std::vector<std::string> parts =
        split(text.substr(open + 1, text.size() - open - 2), ',');
    const hook::UserCode& site = *hook_.as<hook::UserCode>();
    uint64_t offset = 0;
    bool has_symbol = false;
    for (const std::string& part : split(text.substr(0, open), '+')) {
      if (const auto value = number(part)) {
        offset += *value;
      } else if (!part.empty()) {
        const size_t minus = std::min(part.find('-'), part.size());
        const auto variable = find_user_symbol(site, part.substr(0, minus));
        if (!variable) throw unreadable();
        offset += variable->address + number(part.substr(minus)).value_or(0);
        has_symbol = true;
      }
    }
    if (parts[0] == "%rip") {
      if (!has_symbol) throw unreadable();
      return loaded_address(site, offset);
    }
    Node sum = parts[0].empty() ? unsigned_constant(offset)
                                : plus(term(parts[0]), unsigned_constant(offset));
    if (parts.size() == 1) return sum;
    Node scale = parts.size() > 2 ? term(parts[2]) : unsigned_constant(1);
    return plus(std::move(sum),
                build::binary(BinaryOp::multiply, term(parts[1]), std::move(scale)));
  }

  const Hook& hook_;
  const std::string& operand_;
};

}  // namespace

Node operand_value(const Hook& hook, const std::string& operand, const Type& type) {
  return OperandReader(hook, operand).read(type);
}

}  // namespace corescope
