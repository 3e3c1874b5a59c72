// Functions that print, or that act outside the script.
#include <fmt/core.h>
#include <linux/bpf.h>

#include <csignal>
#include <cstring>

#include <algorithm>

#include "frontend/builtins/rows.h"
#include "system/base/signal_names.h"

namespace corescope {
namespace {

template <Builtin Which>
Node formatted(const Call& call) {
  return {op::Call{Which}, Type::nothing(), format_arguments(call)};
}

// A warning whose span is empty is printed with no place and no prefix.
Node plain_note(const Call& call) {
  Node warning = formatted<Builtin::warnf>(call);
  warning.span = {call[0].span.source, call[0].span.begin, call[0].span.begin};
  return warning;
}

// Traced text is quoted for the shell. So is a string that was made from deferred text, since parts
// of it may be traced.
Node run_command(const Call& call) {
  call.require_unsafe();
  Node command = formatted<Builtin::system>(call);
  for (Node& argument : command.operands) {
    if (!argument.type.is_escaped) continue;
    Type quoted = argument.type;
    quoted.is_traced = true;
    argument = build::convert(std::move(argument), quoted);
  }
  return command;
}

Node print(const Call& call) {
  const std::optional<std::string> map = call.checker.maps.name_of(call[0]);
  if (!map) {
    if (call.size() > 1)
      throw Error(call[1].span, "only a map is printed with a top and a divisor",
                  "for a format and its values, use printf()");
    return builtin(Builtin::print, Type::nothing(), call.value(0));
  }
  const auto number = [&](size_t index) {
    return build::convert(index < call.size() ? call.integer(index) : build::integer(0),
                          Type::uint64());
  };
  return call.checker.maps.access(MapOp::print, *map, Type::nothing(), nodes(number(1), number(2)));
}

Node request_exit(const Call& call) {
  Node status = call.size() > 0
                    ? call_library(call.checker, "__exit_status", nodes(call.integer(0)))
                    : build::integer(0);
  return builtin(Builtin::exit, Type::nothing(), as_integer(std::move(status)));
}

Node leave_run(const Call& call) {
  return build::sequence(nodes(request_exit(call), call.checker.probe.leave()));
}

Node join(const Call& call) {
  Checker& checker = call.checker;
  std::vector<Node> statements;
  Node vector = as_memory(call.value(0));
  // An array may end without a null pointer.
  const uint64_t elements =
      vector.type.is(Kind::array) && vector.type.count() > 1 ? vector.type.count() : UINT64_MAX;
  if (vector.type.is(Kind::array))
    vector = cast(checker, std::move(vector), Type::pointer(Type::uint64()));
  if (!vector.type.is_scalar())
    throw Error(call[0].span, "expected the address of an array of strings");
  vector = keep(checker.program, build::convert(std::move(vector), Type::uint64()), statements);
  const auto variable = [&] { return new_variable(checker.program, Type::uint64()); };
  const auto word = [](uint64_t value) { return build::constant(Type::uint64(), value); };

  // One pointer more than is printed says whether others followed.
  const uint64_t limit = std::min(call.settings().max_join_arguments, elements);
  const Node count = variable();
  std::vector<Node> pointers(limit + 1);
  std::generate(pointers.begin(), pointers.end(), variable);
  // Each pointer is read only if the one before it was not null.
  Node reads = build::nothing();
  for (uint64_t i = limit + 1; i-- > 0;) {
    statements.push_back(assignment(pointers[i], word(0)));
    reads = build::node(
        op::Sequence{}, Type::nothing(), assignment(count, word(i)),
        assignment(pointers[i], i == elements ? word(0)
                                              : build::load(Type::uint64(), vector,
                                                            static_cast<int64_t>(8 * i))),
        build::branch(Type::nothing(), build::convert(pointers[i], Type::boolean()),
                      std::move(reads), build::nothing()));
  }
  statements.push_back(std::move(reads));

  const Type text = Type::string(call.settings().marked_text_size(), true);
  std::vector<Node> texts;
  for (uint64_t i = 0; i < limit; ++i) {
    texts.push_back(builtin(Builtin::read_string, text, pointers[i]));
  }
  const Type tuple = Type::tuple(std::vector<Type>(texts.size(), text));
  statements.push_back(builtin(Builtin::join, Type::nothing(),
                               build::tuple(tuple, std::move(texts)), count,
                               build::convert(pointers.back(), Type::boolean()),
                               call.size() > 1 ? call.text(1) : build::string(" ")));
  return build::sequence(std::move(statements));
}

template <int Helper>
Node send_signal(const Call& call) {
  call.require_unsafe();
  if (!call.checker.probe.in_kernel())
    throw Error("a signal goes to the traced task, so it needs a kernel probe");
  Node signal = call.value(0);
  if (signal.type.is(Kind::string)) {
    std::string name = call.constant_text(0);
    if (!name.starts_with("SIG")) name.insert(0, "SIG");
    std::ranges::transform(name, name.begin(), [](unsigned char c) { return toupper(c); });
    signal = build::integer(signal_number(name).value_or(0));
  } else {
    signal = call.integer(0);
  }
  if (signal.constant() != nullptr && signal.constant()->bits() - 1 >= NSIG - 1) {
    throw Error(call[0].span, "this is no signal",
                R"(give a name such as "SIGTERM", or a number from 1 to 64)");
  }
  return builtin(Builtin::helper, Type::int64(), build::integer(Helper), std::move(signal));
}

Node override_return(const Call& call) {
  call.require_unsafe();
  if (!call.checker.probe.hook("override()").is<hook::Kprobe>())
    throw Error("override() needs a kprobe");
  return builtin(Builtin::pointer_helper, Type::int64(), build::integer(BPF_FUNC_override_return),
                 build::node(op::ContextAddress{}, Type::pointer(Type::nothing())),
                 call.integer(0));
}

Node write_to_process(const Call& call) {
  call.require_unsafe();
  Checker& checker = call.checker;
  if (!checker.probe.in_kernel()) {
    throw Error("this writes to the traced process, so it needs a kernel probe");
  }
  Node destination = build::convert(call.integer(0), Type::uint64());
  Node source = as_memory(call.value(1));
  const uint64_t length = call.constant_integer(2);
  if (length == 0 || length > call.settings().max_strlen) {
    throw Error(call[2].span,
                fmt::format("the length is from 1 to {}", call.settings().max_strlen));
  }
  const Type bytes = Type::array(Type::integer(1, false), length);
  if (is_reference(source)) {
    source = Node(std::move(source.operands[0]));
  } else if (source.type.is(Kind::pointer)) {
    source = build::load(bytes, std::move(source));
  }
  if (source.type.is(Kind::tuple) || source.type.is(Kind::buffer) || length > source.type.size) {
    throw Error(call[1].span,
                fmt::format("{} has no {} bytes to write", source.type.name(), length));
  }
  Node status = builtin(Builtin::helper, Type::int64(), build::integer(BPF_FUNC_probe_write_user),
                        std::move(destination), build::convert(std::move(source), bytes),
                        build::integer(length));
  return comparison(checker, BinaryOp::equal, std::move(status), build::integer(0));
}

// A function of bpftrace's that corescope lacks. The row's example says what to do instead.
Node left_out(const Call& call) {
  throw Error(fmt::format("{}() is not supported", call.name), std::string(call.row.example));
}

constexpr FunctionRow output_rows[] = {
    {"printf",
     {1, Arity::any},
     "(format[, values...])",
     formatted<Builtin::printf>,
     "Prints as C does. `%d` prints a typed value whole, `%s` also takes enums, stacks, symbols "
     "and tuples, and "
     "`%r`, `%rx` and `%rh` print a buffer.",
     R"(begin { printf("%-8s %5.1f\n", "share", 100.0 / 3); })"},
    {"print",
     {1, 3},
     "(value[, top, divisor])",
     print,
     "Prints any value on a line, or a map: its `top` greatest entries, each divided by `divisor`.",
     R"(begin { print((1, "one")); })"},
    {"warnf",
     {1, Arity::any},
     "(format[, values...])",
     formatted<Builtin::warnf>,
     "Prints a warning on stderr, with its place in the script.",
     R"(begin { warnf("only %d CPUs", ncpus); })"},
    {"errorf",
     {1, Arity::any},
     "(format[, values...])",
     formatted<Builtin::errorf>,
     "Prints an error on stderr, with its place in the script.",
     R"(begin { errorf("no disk named %s", "sdz"); })"},
    {"notef",
     {1, Arity::any},
     "(format[, values...])",
     plain_note,
     "Prints a line on stderr with nothing in front of it, for a tool to speak to its user.",
     R"(begin { notef("no disk is named %s", "sdz"); })"},
    {"usage",
     {1, Arity::any},
     "(format[, values...])",
     formatted<Builtin::usage>,
     "Refuses the command line: prints the message and the script's usage, and exits with status "
     "2.",
     R"(option(-n) top = 10; begin { if (top < 1) { usage("-n must be at least 1"); } })"},
    {"time",
     {0, 1},
     "([format])",
     [](const Call& call) {
       return builtin(Builtin::time, Type::nothing(),
                      call.size() > 0 ? call.text(0) : build::string("%H:%M:%S\n"));
     },
     "Prints the time of day, in a format of strftime(3).",
     R"(begin { time("%H:%M\n"); })"},
    {"cat",
     {1, Arity::any},
     "(format[, values...])",
     formatted<Builtin::cat>,
     "Prints the file that the format names, up to `max_cat_bytes`.",
     R"(begin { cat("/proc/%d/comm", pid); })"},
    {"join",
     {1, 2},
     "(strings[, separator])",
     join,
     "Prints a null-terminated array of strings on one line, up to `max_join_arguments` of them.",
     "tracepoint:syscalls:sys_enter_execve /pid == cpid/ { join(args.argv); }"},
    {"exit",
     {0, 1},
     "([status])",
     leave_run,
     "Ends this probe, and then the run: `end` runs and the maps are printed.",
     "interval:ms:10 { exit(); }"},
    {"__request_exit", {0, 0}, "()", request_exit},
    {"system",
     {1, Arity::any},
     "(format[, values...])",
     run_command,
     "Runs a shell command, in which each traced string stays one word. Needs --unsafe.",
     R"(begin { system("echo %s", comm); })"},
    {"signal",
     {1, 1},
     "(signal)",
     send_signal<BPF_FUNC_send_signal>,
     "Sends a signal, by name or number, to the traced process. Needs --unsafe.",
     R"(tracepoint:syscalls:sys_enter_sync /pid == cpid/ { signal("SIGTERM"); })"},
    {"signal_thread",
     {1, 1},
     "(signal)",
     send_signal<BPF_FUNC_send_signal_thread>,
     "Sends a signal to the traced thread. Needs --unsafe.",
     R"(tracepoint:syscalls:sys_enter_sync /pid == cpid/ { signal_thread("SIGTERM"); })"},
    {"override",
     {1, 1},
     "(result)",
     override_return,
     "Skips a function that allows error injection, and returns `result` from it. Needs --unsafe.",
     "kprobe:__x64_sys_getuid /pid == cpid/ { override(1000); }"},
    {"write_user",
     {3, 3},
     "(destination, source, length) -> bool",
     write_to_process,
     "Writes bytes of a string, an array or `&$variable` to the traced process, and says whether "
     "that worked. The length is a constant. Needs --unsafe.",
     R"(tracepoint:syscalls:sys_enter_unlinkat /pid == cpid/ { write_user(args.pathname, "x", 2); })"},
    {"skboutput",
     {1, Arity::any},
     "(values...)",
     left_out,
     "",
     "print packets with buf() and `%rh`, or capture them with tcpdump"},
    {"kfunc_allowed",
     {1, Arity::any},
     "(values...)",
     left_out,
     "",
     "scripts cannot call the kernel's functions"},
    {"unwatch",
     {1, Arity::any},
     "(values...)",
     left_out,
     "",
     "a watchpoint stays for the whole run; filter it with a predicate"},
    {"debugf",
     {1, Arity::any},
     "(values...)",
     left_out,
     "",
     "it writes to the machine's shared trace buffer; use warnf()"},
};

}  // namespace

std::span<const FunctionRow> output_functions() { return output_rows; }

}  // namespace corescope
