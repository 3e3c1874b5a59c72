#include "runtime/recordings/stored_forms.h"

#include "frontend/check/members.h"
#include "frontend/types/btf_types.h"
#include "runtime/recordings/encoding.h"

namespace corescope::recording {
namespace {

constexpr uint32_t largest_stored_struct = 1024;

Node tuple_of(std::vector<Node> values, std::vector<std::string> names = {}) {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Node& value : values) types.push_back(value.type);
  return build::tuple(Type::tuple(std::move(types), std::move(names)), std::move(values));
}

}  // namespace

std::optional<Node> struct_as_tuple(Checker& checker, const Node& variable) {
  if (variable.type.size > largest_stored_struct) return std::nullopt;
  std::vector<Node> values;
  std::vector<std::string> names;
  for (const corescope::Field& field : fields_of(variable.type)) {
    if (field.type.is(Kind::floating) && field.type.size != sizeof(double)) return std::nullopt;
    std::optional<Node> value = read_field(checker, variable, field);
    if (value->type.is(Kind::record)) value = struct_as_tuple(checker, *value);
    if (!value || !is_storable(value->type)) return std::nullopt;
    values.push_back(std::move(*value));
    names.push_back(field.name);
  }
  if (values.empty()) return std::nullopt;
  return tuple_of(std::move(values), std::move(names));
}

bool is_join(const Node& code) {
  return code.as<op::Sequence>() != nullptr && !code.operands.empty() &&
         code.operands.back().calls(Builtin::join);
}

Node take_joined_words(Node& printing) {
  std::vector<Node>& operands = printing.operands;
  return tuple_of(nodes(std::move(operands[0]), std::move(operands[1]), std::move(operands[2])));
}

Node print_joined_words(Program& program, Node words, Node separator) {
  if (!words.type.is(Kind::tuple)) throw Damaged();
  const std::vector<Type> parts = words.type.elements();
  if (parts.size() != 3 || !parts[0].is(Kind::tuple) || !parts[1].is_scalar() ||
      !parts[2].is_scalar()) {
    throw Damaged();
  }
  std::vector<Node> statements;
  const Node kept = keep(program, std::move(words), statements);
  statements.push_back(build::node(op::Call{Builtin::join}, Type::nothing(),
                                   build::element(kept, 0), build::element(kept, 1),
                                   build::element(kept, 2), std::move(separator)));
  return build::sequence(std::move(statements));
}

}  // namespace corescope::recording
