// Strings and buffers, and the values that become text when they are printed.
#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "frontend/builtins/rows.h"
#include "frontend/syntax/limits.h"
#include "system/arch/processor.h"
#include "system/base/error_names.h"
#include "system/base/signal_names.h"

namespace corescope {
namespace {

Node unsigned_argument(const Call& call, size_t index) {
  return build::convert(call.integer(index), Type::uint64());
}

// The room that `length` bytes need. A length that is not constant gets the most there is.
uint32_t room_for(const Call& call, const Node& length, uint64_t extra) {
  if (length.constant() == nullptr) return call.settings().max_strlen;
  if (length.constant()->signed_bits() < 0)
    throw Error(call[1].span, "a length cannot be negative");
  return std::clamp<uint64_t>(length.constant()->bits() + extra, 1, call.settings().max_strlen);
}

Node substring(Node text, Node start, Node length) {
  if (text.constant() != nullptr && start.constant() != nullptr && length.constant() != nullptr) {
    const std::string& whole = text.constant()->bytes();
    return build::string(whole.substr(std::min<uint64_t>(start.constant()->bits(), whole.size()),
                                      length.constant()->bits()));
  }
  Type type = text.type;
  if (length.constant() != nullptr && length.constant()->bits() < type.size)
    type.size = length.constant()->bits() + 1;
  return builtin(Builtin::substring, type, std::move(text), std::move(start), std::move(length));
}

Node read_string(const Call& call) {
  Checker& checker = call.checker;
  Node start = build::constant(Type::uint64(), uint64_t{0});
  // An argument of the script counts as the address of its text: str($1 + 2).
  const auto* sum = std::get_if<ast::Binary>(&call[0].node);
  const bool is_offset =
      sum != nullptr && sum->op == BinaryOp::add && checker.names.positional_text(*sum->left);
  if (is_offset) start = build::convert(checker.integer(*sum->right), Type::uint64());
  const ast::Expr& subject = is_offset ? *sum->left : call[0];
  Node source =
      checker.names.positional_text(subject) ? checker.text(subject) : checker.value(subject);
  if (source.type.is(Kind::array) && source.type.size <= 1) {  // the open end of a struct
    source = cast(checker, std::move(source), Type::pointer(Type::nothing()));
  }
  source = as_string(checker, std::move(source));
  Node length = call.size() > 1 ? unsigned_argument(call, 1)
                                : build::constant(Type::uint64(), uint64_t{INT64_MAX});
  if (source.type.is(Kind::string)) {
    return call.size() == 1 && !is_offset
               ? source
               : substring(std::move(source), std::move(start), std::move(length));
  }
  if (!source.type.is_scalar()) {
    throw Error(call[0].span,
                fmt::format("expected an address, but this is {}", source.type.name()));
  }
  uint32_t size = room_for(call, length, 1);
  if (size == call.settings().max_strlen) size = call.settings().marked_text_size();
  Node text = builtin(Builtin::read_string, Type::string(size, true),
                      build::convert(std::move(source), Type::uint64()));
  if (call.size() > 1) text.operands.push_back(std::move(length));
  return text;
}

Node read_buffer(const Call& call) {
  Node source = as_memory(call.value(0));
  if (is_reference(source)) {
    source = Node(std::move(source.operands[0]));
    const Type bytes = Type::array(Type::integer(1, false), source.type.size);
    if (source.type.is_scalar()) source = cast(call.checker, std::move(source), bytes);
  }
  if (source.type.is(Kind::buffer) && call.size() == 1) return source;
  if (call.size() == 1 && source.type.is_scalar())
    throw Error("buf() of an address needs a length");
  Node length = call.size() > 1 ? unsigned_argument(call, 1)
                                : build::constant(Type::uint64(), uint64_t{source.type.size});
  const Type type = Type::buffer(room_for(call, length, 0));
  if (!source.type.is_scalar()) {
    if (std::optional<Node> address = build::address_of(source)) {
      source = std::move(*address);
    } else if (source.type.is(Kind::array) || source.type.is(Kind::string) ||
               source.type.is(Kind::buffer) || source.type.is(Kind::record)) {
      const Type kept = Type::buffer(std::min(type.size, source.type.size));
      return builtin(Builtin::bytes_of, kept, std::move(source), std::move(length));
    } else {
      throw Error(call[0].span, fmt::format("expected an address or an array, but this is {}",
                                            source.type.name()));
    }
  }
  return builtin(Builtin::read_buffer, type, build::convert(std::move(source), Type::uint64()),
                 std::move(length));
}

// A string, or in a kernel probe also deferred text, which cannot become a string there.
Node string_or_deferred(const Call& call, size_t index) {
  Checker& checker = call.checker;
  if (!checker.probe.in_kernel() || checker.names.positional_text(call[index])) {
    return call.text(index);
  }
  Node value = call.value(index);
  return value.type.is_deferred() ? value : require_string(checker, std::move(value), call[index]);
}

Node concat_two(const Call& call, Node left, Node right) {
  if (left.type.rendering == Rendering::packed) {
    return append_to_packed(call.checker, std::move(left), std::move(right));
  }
  if (left.type.is_deferred() || right.type.is_deferred()) {
    return rendered(Rendering::formatted,
                    nodes(build::string("%s%s"), std::move(left), std::move(right)));
  }
  if (left.constant() != nullptr && right.constant() != nullptr) {
    if (left.type.size + right.type.size > limits::value_bytes) {
      throw Error(fmt::format("this string passes the limit of {} bytes", limits::value_bytes));
    }
    return build::string(left.constant()->bytes() + right.constant()->bytes());
  }
  // The room has only two sizes, so that the type of `$s = concat($s, "x")` converges at once.
  constexpr uint32_t short_text = 64;
  Type type = common_type(call.checker, left.type, right.type).value_or(left.type);
  type.size = left.type.size + right.type.size <= short_text
                  ? short_text
                  : std::max<uint32_t>(type.size, call.settings().max_strlen);
  return builtin(Builtin::concat, type, std::move(left), std::move(right));
}

Node concat(const Call& call) {
  Node text = string_or_deferred(call, 0);
  for (size_t i = 1; i < call.size(); ++i) {
    text = concat_two(call, std::move(text), string_or_deferred(call, i));
  }
  return text;
}

// Up to `size` bytes of an array, or of the memory at an address, as an array of that size.
Node bytes(const Call& call, Node source, uint32_t size) {
  const Type byte = Type::integer(1, false);
  if (source.type.is(Kind::pointer)) return build::load(Type::array(byte, size), std::move(source));
  if (!source.type.is(Kind::array) || source.type.size > size) {
    throw Error(fmt::format("{}() takes an array of {} bytes, not {}", call.name, size,
                            source.type.name()));
  }
  return build::convert(std::move(source), Type::array(byte, size));
}

Node address_text(const Call& call) {
  Node address = as_memory(call.value(call.size() - 1));
  if (address.type.is(Kind::integer)) {
    address = build::convert(build::convert(std::move(address), Type::integer(4, false)),
                             Type::array(Type::integer(1, false), 4));
  }
  if (!address.type.is(Kind::array) || (address.type.size != 4 && address.type.size != 16)) {
    throw Error(fmt::format("an address is an integer or an array of 4 or 16 bytes, not {}",
                            address.type.name()));
  }
  Node family = call.size() > 1 ? call.integer(0)
                                : build::integer(address.type.size == 4 ? AF_INET : AF_INET6);
  return rendered(Rendering::address, nodes(build::convert(std::move(family), Type::int64()),
                                            bytes(call, std::move(address), 16)));
}

// The last argument is a constant: the room for the address, which its length must not pass.
Node socket_text(const Call& call) {
  Node address = builtin(Builtin::read_buffer, Type::buffer(call.integer(4).constant()->bits()),
                         unsigned_argument(call, 2), unsigned_argument(call, 3));
  return rendered(Rendering::socket, nodes(unsigned_argument(call, 0), unsigned_argument(call, 1),
                                           std::move(address)));
}

Node address_bytes(const Call& call) {
  const std::string text = call.constant_text(0);
  const bool is_long = text.find(':') != std::string::npos;
  std::string bytes(is_long ? 16 : 4, '\0');
  if (inet_pton(is_long ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) {
    throw Error(call[0].span, "this is no IPv4 or IPv6 address");
  }
  return build::constant(Type::array(Type::integer(1, false), bytes.size()), bytes);
}

Node timestamp(const Call& call) {
  Node format = call.text(0);
  Node time = call.integer(1);
  if (time.type.clock == Clock::several) {
    throw Error(call[1].span, "this may be a time on any of several clocks, so its date is unknown",
                "keep the times of each clock in a variable or a map of their own");
  }
  Node clock = build::integer(clock_id(time.type.clock));
  return rendered(
      Rendering::timestamp,
      nodes(std::move(format), build::convert(std::move(time), Type::uint64()), std::move(clock)));
}

template <std::string_view (*Describe)(int)>
Node error_text(const Call& call) {
  static const auto table = [] {
    // The last entry also serves all higher numbers.
    auto table = std::make_shared<std::vector<std::string>>();
    for (int number = 0; number <= highest_named_error + 1; ++number) {
      table->emplace_back(Describe(number));
    }
    return table;
  }();
  return build::lookup(table, unsigned_argument(call, 0));
}

Node signal_name(const Call& call) {
  static const auto table = [] {
    auto table = std::make_shared<std::vector<std::string>>(signal_names());
    table->emplace_back();
    return table;
  }();
  return build::lookup(table, unsigned_argument(call, 0));
}

Node system_call_name(const Call& call) {
  static std::map<std::string, std::shared_ptr<std::vector<std::string>>> by_processor;
  const std::string& processor = call.kernel().machine().processor;
  auto& table = by_processor[processor];
  if (!table) {
    table = std::make_shared<std::vector<std::string>>(system_call_names(processor));
    table->resize(table->size() + 1);
    std::ranges::replace(*table, std::string(), std::string("unknown syscall"));
  }
  return build::lookup(table, unsigned_argument(call, 0));
}

Node system_call_number(const Call& call) {
  const std::string name = call.constant_text(0);
  const std::vector<std::string> names = system_call_names(call.kernel().machine().processor);
  const auto found = std::ranges::find(names, name);
  if (name.empty() || found == names.end()) {
    throw Error(call[0].span, fmt::format("there is no system call `{}`", name),
                suggest(name, names));
  }
  return build::integer(found - names.begin());
}

constexpr FunctionRow text_rows[] = {
    {"str",
     {1, 2},
     "(address[, length]) -> string",
     read_string,
     "The string at an address, or its first `length` bytes. One that passes `max_strlen` ends in "
     "`..`, one that cannot be read is `<unreadable>`, and both are reported.",
     "tracepoint:syscalls:sys_enter_openat /pid == cpid/ { print(str(args.filename)); }"},
    {"buf",
     {1, 2},
     "(address[, length]) -> buffer",
     read_buffer,
     "The bytes at an address, or those of an array.",
     R"(tracepoint:syscalls:sys_enter_write /pid == cpid/ { printf("%r\n", buf(args.buf, args.count)); })"},
    {"concat",
     {1, Arity::any},
     "(strings...) -> string",
     concat,
     "The strings, one after another.",
     R"(begin { print(concat("<", comm, ">")); })"},
    {"substr",
     {3, 3},
     "(text, start, length) -> string",
     [](const Call& call) {
       Node text = call.text(0);
       Node start = unsigned_argument(call, 1);
       return substring(std::move(text), std::move(start), unsigned_argument(call, 2));
     },
     "Up to `length` bytes of a string, from `start` on.",
     R"(begin { print(substr("tracing", 0, 5)); })"},
    {"sprintf",
     {1, Arity::any},
     "(format[, values...]) -> text",
     [](const Call& call) { return rendered(Rendering::formatted, format_arguments(call)); },
     "What printf would print. A kernel probe can print it or keep it in a map, but not look "
     "inside it.",
     R"(begin { @[sprintf("%s/%d", comm, cpu)] = count(); })"},
    {"strftime",
     {2, 2},
     "(format, nanoseconds) -> text",
     timestamp,
     "A time from `nsecs` as the time of day, in a format of strftime(3); `%f` is the "
     "microseconds.",
     R"(begin { print(strftime("%H:%M:%S.%f", nsecs)); })"},
    {"strerror",
     {1, 1},
     "(number) -> string",
     error_text<error_meaning>,
     "What an error number means.",
     "begin { print(strerror(2)); }"},
    {"errno_name",
     {1, 1},
     "(number) -> string",
     error_text<error_name>,
     "The name of an error number, such as ENOENT, or ERESTARTSYS for one of the kernel's own.",
     "begin { print(errno_name(2)); }"},
    {"signal_name",
     {1, 1},
     "(number) -> string",
     signal_name,
     "The name of a signal, such as SIGKILL; empty if it has none.",
     "begin { print(signal_name(9)); }"},
    {"syscall_name",
     {1, 1},
     "(number) -> string",
     system_call_name,
     "The name of a system call.",
     "begin { print(syscall_name(0)); }"},
    {"syscall_number",
     {1, 1},
     "(name) -> integer",
     system_call_number,
     "The number of a system call on this processor. A constant.",
     R"(begin { print(syscall_number("execve")); })"},
    {"ntop",
     {1, 2},
     "(family_or_address[, address]) -> text",
     address_text,
     "An IPv4 or IPv6 address as text. With two arguments, the first is the address family.",
     "begin { print(ntop(0x0100007f)); }"},
    {"__socket_text", {5, 5}, "(family, port, address, length, room)", socket_text},
    {"pton",
     {1, 1},
     "(text) -> array",
     address_bytes,
     "The bytes of a constant IPv4 or IPv6 address.",
     R"(begin { print(ntop(pton("::1"))); })"},
    {"macaddr",
     {1, 1},
     "(bytes) -> text",
     [](const Call& call) {
       return rendered(Rendering::mac_address, nodes(bytes(call, as_memory(call.value(0)), 6)));
     },
     "Six bytes as an Ethernet address.",
     R"x(begin { print(macaddr((uint8[6])"abcdef")); })x"},
    {"username",
     {0, 1},
     "([uid]) -> text",
     [](const Call& call) {
       return rendered(Rendering::user_name,
                       nodes(call.size() > 0 ? unsigned_argument(call, 0)
                                             : builtin(Builtin::uid, Type::uint64())));
     },
     "The name of the current user, or of another.",
     "begin { print(username); }"},
    {"cgroup_path",
     {1, 2},
     "(id[, hierarchy]) -> text",
     [](const Call& call) {
       Node id = unsigned_argument(call, 0);
       return rendered(
           Rendering::cgroup_path,
           nodes(std::move(id), build::string(call.size() > 1 ? call.constant_text(1) : "*")));
     },
     "The path of a cgroup, in the hierarchies that match a glob.",
     "begin { print(cgroup_path(cgroup)); }"},
};

}  // namespace

std::span<const FunctionRow> text_functions() { return text_rows; }

}  // namespace corescope
