// Functions that print, or that act outside the script.
#include <fmt/core.h>
#include <linux/bpf.h>

#include <csignal>
#include <cstring>

#include <algorithm>

#include "frontend/check/functions.h"
#include "frontend/program/format.h"
#include "system/base/signal_names.h"

namespace corescope {
namespace {

template <Builtin Which>
Node formatted(const Call& call) {
  return {op::Call{Which}, Type::nothing(), format_arguments(call)};
}

// A warning that covers no text of the script is printed bare.
Node plain_note(const Call& call) {
  Node warning = formatted<Builtin::warnf>(call);
  warning.span = {call[0].span.source, call[0].span.begin, call[0].span.begin};
  return warning;
}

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
  const std::optional<std::string> map = call.checker.map_name(call[0]);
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
  return call.checker.map_access(MapOp::print, *map, Type::nothing(), nodes(number(1), number(2)));
}

Node request_exit(const Call& call) {
  Node status = build::convert(call.size() > 0 ? call.integer(0) : build::integer(0),
                               Type::integer(1, false));
  return builtin(Builtin::exit, Type::nothing(), call.checker.as_integer(std::move(status)));
}

Node leave_run(const Call& call) {
  return build::sequence(nodes(request_exit(call), call.checker.leave_probe()));
}

Node join(const Call& call) {
  Checker& checker = call.checker;
  std::vector<Node> statements;
  Node vector = Checker::as_memory(call.value(0));
  // An array may end without a null pointer.
  const uint64_t elements =
      vector.type.is(Kind::array) && vector.type.count() > 1 ? vector.type.count() : UINT64_MAX;
  if (vector.type.is(Kind::array))
    vector = checker.cast(std::move(vector), Type::pointer(Type::uint64()));
  if (!vector.type.is_scalar())
    throw Error(call[0].span, "expected the address of an array of strings");
  vector = checker.keep(build::convert(std::move(vector), Type::uint64()), statements);
  const auto variable = [&] {
    checker.program.variables.push_back(Type::uint64());
    return static_cast<uint32_t>(checker.program.variables.size() - 1);
  };
  const auto get = [](uint32_t index) { return build::node(op::Variable{index}, Type::uint64()); };
  const auto set = [](uint32_t index, Node value) {
    return build::node(op::Assign{index}, Type::nothing(), std::move(value));
  };
  const auto word = [](uint64_t value) { return build::constant(Type::uint64(), value); };

  // One pointer more than is printed says whether others followed.
  const uint64_t limit = std::min(call.settings().max_join_arguments, elements);
  const uint32_t count = variable();
  std::vector<uint32_t> pointers(limit + 1);
  std::generate(pointers.begin(), pointers.end(), variable);
  // Each read lies inside the test of the one before. Side by side, they would give the verifier a
  // path for every choice of null pointers.
  Node reads = build::nothing();
  for (uint64_t i = limit + 1; i-- > 0;) {
    statements.push_back(set(pointers[i], word(0)));
    reads = build::node(
        op::Sequence{}, Type::nothing(), set(count, word(i)),
        set(pointers[i], i == elements
                             ? word(0)
                             : build::load(Type::uint64(), vector, static_cast<int64_t>(8 * i))),
        build::branch(Type::nothing(), build::convert(get(pointers[i]), Type::boolean()),
                      std::move(reads), build::nothing()));
  }
  statements.push_back(std::move(reads));

  const Type text = Type::string(call.settings().marked_text_size(), true);
  std::vector<Node> texts;
  for (uint64_t i = 0; i < limit; ++i) {
    texts.push_back(builtin(Builtin::read_string, text, get(pointers[i])));
  }
  const Type tuple = Type::tuple(std::vector<Type>(texts.size(), text));
  statements.push_back(builtin(Builtin::join, Type::nothing(),
                               build::tuple(tuple, std::move(texts)), get(count),
                               build::convert(get(pointers.back()), Type::boolean()),
                               call.size() > 1 ? call.text(1) : build::string(" ")));
  return build::sequence(std::move(statements));
}

template <int Helper>
Node send_signal(const Call& call) {
  call.require_unsafe();
  if (!call.checker.in_kernel())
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
  if (!call.checker.any_hook("override()").is<hook::Kprobe>())
    throw Error("override() needs a kprobe");
  return builtin(Builtin::pointer_helper, Type::int64(), build::integer(BPF_FUNC_override_return),
                 build::node(op::ContextAddress{}, Type::pointer(Type::nothing())),
                 call.integer(0));
}

Node left_out(const Call& call) {
  throw Error(fmt::format("{}() is not supported", call.row.name()), std::string(call.row.example));
}

constexpr FunctionRow output_rows[] = {
    {"printf(format[, values...])", formatted<Builtin::printf>,
     "Prints as C does. `%d` prints a typed value whole, `%s` also takes enums, stacks, symbols "
     "and tuples, and "
     "`%r`, `%rx` and `%rh` print a buffer.",
     R"(begin { printf("%-8s %5.1f\n", "share", 100.0 / 3); })"},
    {"print(value[, top, divisor])", print,
     "Prints any value on a line, or a map: its `top` greatest entries, each divided by `divisor`.",
     R"(begin { print((1, "one")); })"},
    {"warnf(format[, values...])", formatted<Builtin::warnf>,
     "Prints a warning on stderr, with its place in the script.",
     R"(begin { warnf("only %d CPUs", ncpus); })"},
    {"errorf(format[, values...])", formatted<Builtin::errorf>,
     "Prints an error on stderr, with its place in the script.",
     R"(begin { errorf("no disk named %s", "sdz"); })"},
    {"notef(format[, values...])", plain_note,
     "Prints a line on stderr with nothing in front of it, for a tool to speak to its user.",
     R"(begin { notef("no disk is named %s", "sdz"); })"},
    {"usage(format[, values...])", formatted<Builtin::usage>,
     "Refuses the command line: prints the message and the script's usage, and exits with status "
     "2.",
     R"(option(-n) top = 10; begin { if (top < 1) { usage("-n must be at least 1"); } })"},
    {"time([format])",
     [](const Call& call) {
       return builtin(Builtin::time, Type::nothing(),
                      call.size() > 0 ? call.text(0) : build::string("%H:%M:%S\n"));
     },
     "Prints the time of day, in a format of strftime(3).", R"(begin { time("%H:%M\n"); })"},
    {"cat(format[, values...])", formatted<Builtin::cat>,
     "Prints the file that the format names, up to `max_cat_bytes`.",
     R"(begin { cat("/proc/%d/comm", pid); })"},
    {"join(strings[, separator])", join,
     "Prints a null-terminated array of strings on one line, up to `max_join_arguments` of them.",
     "tracepoint:syscalls:sys_enter_execve /pid == cpid/ { join(args.argv); }"},
    {"exit([status])", leave_run,
     "Ends this probe, and then the run: `end` runs and the maps are printed.",
     "interval:ms:10 { exit(); }"},
    {"__request_exit()", request_exit},
    {"system(format[, values...])", run_command,
     "Runs a shell command, in which each traced string stays one word. Needs --unsafe.",
     R"(begin { system("echo %s", comm); })"},
    {"signal(signal)", send_signal<BPF_FUNC_send_signal>,
     "Sends a signal, by name or number, to the traced process. Needs --unsafe.",
     R"(tracepoint:syscalls:sys_enter_sync /pid == cpid/ { signal("SIGTERM"); })"},
    {"signal_thread(signal)", send_signal<BPF_FUNC_send_signal_thread>,
     "Sends a signal to the traced thread. Needs --unsafe.",
     R"(tracepoint:syscalls:sys_enter_sync /pid == cpid/ { signal_thread("SIGTERM"); })"},
    {"override(result)", override_return,
     "Skips a function that allows error injection, and returns `result` from it. Needs --unsafe.",
     "kprobe:__x64_sys_getuid /pid == cpid/ { override(1000); }"},
    {"skboutput(values...)", left_out, "",
     "print packets with buf() and `%rh`, or capture them with tcpdump"},
    {"kfunc_allowed(values...)", left_out, "", "scripts cannot call the kernel's functions"},
    {"unwatch(values...)", left_out, "",
     "a watchpoint stays for the whole run; filter it with a predicate"},
    {"debugf(values...)", left_out, "",
     "it writes to the machine's shared trace buffer; use warnf()"},
};

}  // namespace

std::span<const FunctionRow> output_functions() { return output_rows; }

std::vector<Node> format_arguments(const Call& call) {
  const std::string text = call.checker.constant_text(call[0], "a format");
  const Format format = parse_format(text);
  const Conversion other;
  std::vector<const Conversion*> wanted;
  for (const Conversion& conversion : format.conversions) {
    if (conversion.width == Conversion::from_argument) wanted.push_back(&other);
    if (conversion.precision == Conversion::from_argument) wanted.push_back(&other);
    wanted.push_back(&conversion);
  }
  wanted.resize(call.size(), &other);
  std::vector<Node> operands = nodes(build::string(text));
  std::vector<Type> types;
  for (size_t i = 1; i < call.size(); ++i) {
    const bool is_text = wanted[i - 1]->letters == "s" && call.checker.positional_text(call[i]);
    types.push_back(operands.emplace_back(is_text ? call.text(i) : call.value(i)).type);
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
