// Operands as the GNU assembler spells them, which is how USDT notes say where arguments are:
//
//   x86-64   %edi   $5   -8(%rbp)   4(%rax,%rdx,8)   counter+4(%rip)
//   arm64    x0     5    [sp, 16]   [x1, x2]
#include <fmt/core.h>

#include "frontend/probes/binaries.h"
#include "frontend/probes/registers.h"
#include "frontend/program/build.h"
#include "system/base/system.h"
#include "system/binaries/elf_symbol.h"

namespace corescope {
namespace {

std::optional<uint64_t> number(const std::string& text) {
  char* end = nullptr;
  const uint64_t value = strtoull(text.c_str(), &end, 0);
  return !text.empty() && *end == '\0' ? std::optional(value) : std::nullopt;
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
    if (const size_t open = text.find_first_of("(["); open != std::string::npos) {
      const std::string inside = text.substr(open + 1, text.size() - open - 2);
      return build::load(type, address(text.substr(0, open), split(inside, ',')));
    }
    Node value = term(text);
    if (type.is_scalar()) {
      return build::convert(build::convert(std::move(value), Type::integer(type.size, false)),
                            type);
    }
    const Type bytes = Type::array(Type::integer(1, false), 8);
    return build::node(op::Extract{}, type, build::convert(std::move(value), bytes),
                       unsigned_constant(0));
  }

 private:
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

  Node address(const std::string& displacement, const std::vector<std::string>& parts) const {
    uint64_t offset = 0;
    bool has_symbol = false;
    for (const std::string& part : split(displacement, '+')) {
      if (const auto value = number(part)) {
        offset += *value;
      } else if (!part.empty()) {
        const size_t minus = std::min(part.find('-'), part.size());
        const auto variable =
            find_elf_variable(hook_.as<hook::UserCode>()->path, part.substr(0, minus));
        if (!variable) throw unreadable();
        offset += variable->address + number(part.substr(minus)).value_or(0);
        has_symbol = true;
      }
    }
    // The instruction pointer is at the probe, wherever the file was loaded.
    if (parts[0] == "%rip") {
      if (!has_symbol) throw unreadable();
      offset -= elf_address_of_offset(hook_.as<hook::UserCode>()->path,
                                      hook_.as<hook::UserCode>()->offset);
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
