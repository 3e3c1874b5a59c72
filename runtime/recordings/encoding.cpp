#include "runtime/recordings/encoding.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "frontend/syntax/limits.h"
#include "frontend/types/layout.h"
#include "system/base/escape.h"

namespace corescope::recording {
namespace {

constexpr int deepest_type = 16;

// The parts that a kind of deferred text has, as `shape_of` spells them. The printer relies on
// them, so a file may not claim others.
struct StoredRendering {
  Rendering rendering;
  std::string_view name;
  std::string_view shape;
};
constexpr StoredRendering stored_renderings[] = {
    {Rendering::kernel_stack, "kstack", "(ai)"},
    {Rendering::user_stack, "ustack", "(ai(iii))"},
    {Rendering::kernel_symbol, "ksym", "(i)"},
    {Rendering::user_symbol, "usym", "(i(iii))"},
    {Rendering::kernel_module, "kmodule", "(i)"},
    {Rendering::user_module, "umodule", "(i(iii))"},
    {Rendering::address, "inet", "(ia)"},
    {Rendering::mac_address, "macaddr", "(a)"},
    {Rendering::timestamp, "timestamp", "(sii)"},
    {Rendering::event, "event", "(sbsiii)"},
    {Rendering::flags, "flags", "(si)"},
    {Rendering::system_call, "syscall", "(iiib)"},
    {Rendering::socket, "sockaddr", "(iib)"},
    {Rendering::user_name, "username", "(i)"},
    {Rendering::cgroup_path, "cgroup_path", "(is)"},
};

constexpr Clock stored_clocks[] = {Clock::none, Clock::boot, Clock::monotonic, Clock::tai};

enum TypeFlag : uint64_t {
  signed_flag = 1,
  literal_flag = 2,
  untyped_flag = 4,
  char_flag = 8,
};

std::string shape_of(const Type& type) {
  if (type.is(Kind::integer)) return "i";
  if (type.is(Kind::string)) return "s";
  if (type.is(Kind::buffer)) return "b";
  if (type.is(Kind::array)) return "a";
  if (!type.is(Kind::tuple)) return "?";
  std::string shape = "(";
  for (const Type& element : type.elements()) {
    // The record of a system call's tracepoint is a tuple of words, which prints as a buffer does.
    const bool is_record =
        type.rendering == Rendering::event && element.is(Kind::tuple) && layout_size(element) != 0;
    shape += is_record ? "b" : shape_of(element);
  }
  return shape + ")";
}

bool is_storable_at(const Type& type, int depth) {
  const auto is_inner = [&](const Type& part) { return is_storable_at(part, depth + 1); };
  if (depth >= deepest_type || type.size > limits::value_bytes) return false;
  if (type.is(Kind::integer)) return !type.is_sample();
  if (type.is(Kind::array)) return type.element().is_scalar() && is_inner(type.element());
  if (!type.is(Kind::tuple)) {
    return type.is_number() || type.is(Kind::string) || type.is(Kind::buffer);
  }
  const auto* row =
      std::ranges::find(stored_renderings, type.rendering, &StoredRendering::rendering);
  return std::ranges::all_of(type.elements(), is_inner) &&
         (!type.is_deferred() ||
          (row != std::end(stored_renderings) && row->shape == shape_of(type)));
}

void put_integer_type(std::string& out, const Type& type) {
  put_number(out, type.size);
  put_number(out, (type.is_signed ? signed_flag : 0U) | (type.is_literal ? literal_flag : 0U) |
                      (type.is_untyped ? untyped_flag : 0U) | (type.is_char ? char_flag : 0U));
  put_number(out, is_time(type) ? std::ranges::find(stored_clocks, type.clock) - stored_clocks : 0);
  const Enumeration names = type.enumeration() != nullptr ? *type.enumeration() : Enumeration();
  put_text(out, names.name);
  put_number(out, names.values.size());
  for (const auto& [name, number] : names.values) {
    put_text(out, name);
    put_number(out, number);
  }
}

Type take_integer_type(ByteReader& in) {
  const auto size = static_cast<uint32_t>(take_below(in, 9));
  if (!std::has_single_bit(size)) throw Damaged();
  const uint64_t flags = in.leb128();
  const Clock clock = stored_clocks[take_below(in, std::size(stored_clocks))];
  const auto names = std::make_shared<Enumeration>(Enumeration{escaped(take_text(in)), {}});
  for (uint64_t count = in.leb128(); count > 0; --count) {
    const std::string_view name = take_text(in);
    names->values.emplace_back(escaped(name), in.leb128());
  }
  const bool is_signed = (flags & signed_flag) != 0;
  Type type = names->values.empty() ? Type::integer(size, is_signed)
                                    : Type::enumerated(names, size, is_signed);
  type.is_literal = (flags & literal_flag) != 0;
  type.is_untyped = (flags & untyped_flag) != 0;
  type.is_char = (flags & char_flag) != 0;
  type.clock = clock;
  return type;
}

Type take_type_at(ByteReader& outer, int depth);

Type take_tuple_type(ByteReader& in, int depth) {
  const std::string_view rendering = take_text(in);
  std::vector<Type> elements;
  std::vector<std::string> names;
  uint64_t size = 0;
  for (uint64_t count = in.leb128(); count > 0; --count) {
    names.push_back(escaped(take_text(in)));
    size += std::max(layout_size(elements.emplace_back(take_type_at(in, depth + 1))), 1U);
    if (size > limits::value_bytes) throw Damaged();
  }
  if (std::ranges::all_of(names, &std::string::empty)) names.clear();
  if (rendering.empty()) return Type::tuple(std::move(elements), std::move(names));
  const auto* row = std::ranges::find(stored_renderings, rendering, &StoredRendering::name);
  if (row == std::end(stored_renderings)) return {};
  return Type::rendered(row->rendering, std::move(elements));
}

Type take_type_at(ByteReader& outer, int depth) {
  if (depth > deepest_type) throw Damaged();
  const std::string_view kind = take_text(outer);
  ByteReader in(take_text(outer));
  const auto size = [&] { return static_cast<uint32_t>(take_below(in, limits::value_bytes + 1)); };
  if (kind == "void") return Type::nothing();
  if (kind == "bool") return Type::boolean();
  if (kind == "float") return Type::floating();
  if (kind == "int") return take_integer_type(in);
  if (kind == "buffer") return Type::buffer(size());
  if (kind == "tuple") return take_tuple_type(in, depth);
  if (kind == "pointer") {
    Type pointee = take_type_at(in, depth + 1);
    return Type::pointer(pointee.is(Kind::unknown) ? Type::nothing() : std::move(pointee));
  }
  if (kind == "struct") {
    const std::string name = escaped(take_text(in));
    return Type::record(name, take_below(in, UINT32_MAX), nullptr, 0);
  }
  if (kind == "string") {
    const uint32_t room = std::max(size(), 1U);
    return Type::string(room, true);  // anyone may have written the file
  }
  if (kind == "array") {
    const uint32_t count = size();
    Type element = take_type_at(in, depth + 1);
    return element.is_scalar() ? Type::array(std::move(element), count) : Type();
  }
  return {};
}

// Appends what describes the type, and gives the name of its kind.
std::string_view put_description(std::string& out, const Type& type) {
  switch (type.kind) {
    case Kind::boolean:
      return "bool";
    case Kind::floating:
      return "float";
    case Kind::integer:
      put_integer_type(out, type);
      return "int";
    case Kind::pointer:
      put_type(out, type.element());
      return "pointer";
    case Kind::record:  // only as what a pointer points to
      put_text(out, type.details->name);
      put_number(out, type.size);
      return "struct";
    case Kind::string:
      put_number(out, type.size);
      return "string";
    case Kind::buffer:
      put_number(out, type.size);
      return "buffer";
    case Kind::array:
      put_number(out, type.count());
      put_type(out, type.element());
      return "array";
    case Kind::tuple: {
      const auto* row =
          std::ranges::find(stored_renderings, type.rendering, &StoredRendering::rendering);
      put_text(out, row != std::end(stored_renderings) ? row->name : "");
      put_number(out, type.elements().size());
      for (size_t i = 0; i < type.elements().size(); ++i) {
        put_text(out, type.details->names.empty() ? "" : type.details->names[i]);
        put_type(out, type.elements()[i]);
      }
      return "tuple";
    }
    case Kind::unknown:
    case Kind::nothing:
    case Kind::aggregation:
    case Kind::list:
      break;
  }
  return "void";
}

std::string take_bytes(ByteReader& in, size_t most) {
  const std::string_view bytes = take_text(in);
  if (bytes.size() > most) throw Damaged();
  return std::string(bytes);
}

}  // namespace

void put_number(std::string& out, uint64_t number) {
  put_spelled(out, longest_number, [&](char* at) { return spell_number(at, number); });
}

void put_text(std::string& out, std::string_view text) {
  put_number(out, text.size());
  out += text;
}

int64_t take_signed(ByteReader& in) {
  const uint64_t folded = in.leb128();
  return static_cast<int64_t>(folded >> 1 ^ (0 - (folded & 1)));
}

void throw_damaged() { throw Damaged(); }

bool is_storable(const Type& type) { return is_storable_at(type, 0); }

void put_type(std::string& out, const Type& type) {
  std::string description;
  put_text(out, put_description(description, type));
  put_text(out, description);
}

Type take_type(ByteReader& in) {
  Type type = take_type_at(in, 0);
  return is_storable(type) ? type : Type();
}

char* spell_laid_out(char* at, const Type& type, const char* bytes, uint64_t now) {
  const auto word = [&] { return ByteReader({bytes, sizeof(uint64_t)}).read<uint64_t>(); };
  if (type.is_scalar()) return spell_scalar(at, bytes, is_time(type) ? now : 0);
  if (type.is(Kind::string)) return spell_text(at, {bytes, strnlen(bytes, type.size)});
  if (type.is(Kind::floating)) return spell_number(at, word());
  if (type.is(Kind::buffer)) {
    return spell_text(at, {bytes + sizeof(uint64_t), std::min<size_t>(word(), type.size)});
  }
  if (type.is(Kind::tuple)) {
    for (const Type& element : type.elements()) {
      at = spell_laid_out(at, element, bytes, now);
      bytes += layout_size(element);
    }
    return at;
  }
  // The zeros that end an array are left out, and most of a stack is such zeros.
  const std::string_view array(bytes, type.size);
  return spell_text(at, array.substr(0, array.find_last_not_of('\0') + 1));
}

size_t longest_spelling(const Type& type) {
  if (!type.is(Kind::tuple)) return longest_number + type.size;
  size_t size = 0;
  for (const Type& element : type.elements()) size += longest_spelling(element);
  return size;
}

void put_value(std::string& out, const Type& type, const Value& value, uint64_t now) {
  put_spelled(out, longest_spelling(type),
              [&](char* at) { return spell_laid_out(at, type, encoded(type, value).data(), now); });
}

Value take_value(ByteReader& in, const Type& type, uint64_t now) {
  if (type.is_scalar()) return static_cast<uint64_t>(take_signed(in)) + (is_time(type) ? now : 0);
  if (type.is(Kind::floating)) return Value::of_float(std::bit_cast<double>(in.leb128()));
  if (type.is(Kind::tuple)) {
    Value::List parts;
    for (const Type& element : type.elements()) parts.push_back(take_value(in, element, now));
    return parts;
  }
  std::string bytes = take_bytes(in, type.size);
  if (type.is(Kind::array)) bytes.resize(type.size);
  return bytes;
}

}  // namespace corescope::recording
