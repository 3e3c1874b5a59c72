// What a probe can ask about its hook: its name, its arguments and its registers.
#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "frontend/builtins/rows.h"
#include "frontend/check/events.h"
#include "frontend/probes/user/user_variables.h"
#include "system/arch/processor.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

// Registers are the same in every hook of a kind, so they do not tie a handler to one.
const Hook& register_hook(Checker& checker, const char* what) {
  const Hook& hook = checker.probe.hook(what);
  return has_uniform_arguments(hook) ? hook : checker.probe.tie_to_hook(what);
}

Node probe_name(const Call& call) {
  const FiredEvent* fired = call.checker.probe.event();
  return fired != nullptr ? build::string(fired->event.name)
                          : call.checker.probe.text_of(&Hook::name);
}

Node probe_type(const Call& call) {
  const Hook& hook = call.checker.probe.hook("`probetype`");
  const bool is_special = hook.is<hook::Begin>() || hook.is<hook::End>() || hook.is<hook::Signal>();
  return build::string(is_special ? "special" : hook.name.substr(0, hook.name.find(':')));
}

Node returned_value(const Call& call) {
  return return_value(call.checker.probe.tie_to_hook("`retval`"),
                      call.checker.environment.probes());
}

Node all_arguments(const Call& call) {
  std::vector<Node> values;
  std::vector<Type> types;
  std::vector<std::string> names;
  const auto add = [&](const std::string& name, Node value) {
    names.push_back(name);
    types.push_back(values.emplace_back(readable(call.checker, std::move(value))).type);
  };
  if (FiredEvent* fired = call.checker.probe.event()) {
    for (const auto& [name, type] : fired->event.parameters) {
      add(name, event_argument(call.checker, *fired, values.size()));
    }
  } else {
    call.checker.probe.tie_to_hook("`args`");
    for (Argument& argument : call.checker.probe.arguments()) {
      if (!argument.name.starts_with("common_")) add(argument.name, std::move(argument.value));
    }
  }
  return build::tuple(Type::tuple(std::move(types), std::move(names)), std::move(values));
}

Node user_address(const Call& call) {
  return user_variable_address(call.checker.probe.tie_to_hook("uaddr()"), call.constant_text(0));
}

// The kernel's bpf_d_path works only in probes on a few functions, so stdlib/ walks the dentries.
Node file_path(const Call& call) {
  Checker& checker = call.checker;
  Node path = call.value(0);
  if (path.type.is(Kind::record))
    path = build::address_of(std::move(path)).value_or(build::nothing());
  if (!path.type.is_scalar())
    throw Error(call[0].span, "expected a struct path in the kernel, or its address");
  Node room = build::integer(call.settings().max_strlen);
  if (call.size() > 1)
    room = build::integer(
        std::clamp<uint64_t>(call.constant_integer(1), 2, call.settings().max_strlen));
  return call_library(checker, "__path",
                      nodes(build::convert(std::move(path), Type::uint64()), std::move(room)));
}

Node socket_cookie(const Call& call) {
  Node socket = call.value(0);
  const bool has_typed_arguments =
      call.checker.probe.hook("socket_cookie()").kind().context == HookContext::arguments;
  if (!has_typed_arguments || socket.type.name() != "struct sock *") {
    throw Error(
        "socket_cookie() takes a `struct sock *` from the `args` of fentry, fexit or "
        "rawtracepoint");
  }
  return builtin(Builtin::pointer_helper, Type::uint64(),
                 build::integer(BPF_FUNC_get_socket_cookie), std::move(socket));
}

// The 2 of `arg2`.
uint32_t number_in_name(const Call& call) {
  const std::string_view digits = std::string_view(call.name).substr(call.row.name.size() - 1);
  return parse_number<uint32_t>(digits).value_or(UINT32_MAX);
}

Node argument_by_number(const Call& call) {
  Checker& checker = call.checker;
  if (FiredEvent* fired = checker.probe.event()) {
    return event_argument(checker, *fired, number_in_name(call));
  }
  return readable(checker, numbered_argument(register_hook(checker, "an argument"),
                                             number_in_name(call), checker.environment.probes()));
}

Node argument_on_stack(const Call& call) {
  return build::load(Type::untyped(), read_register(call.checker, "sp"),
                     native_processor.first_stack_argument + 8 * int64_t{number_in_name(call)});
}

constexpr FunctionRow probe_rows[] = {
    {"arg#",
     {},
     "",
     argument_by_number,
     "The first argument of a function, a USDT probe, a raw tracepoint or an event; `arg1` is the "
     "second, and so on. In a kprobe or a uprobe it is a 64-bit number, so cast it to its type, or "
     "read a string with `str`. A tracepoint has `args` instead.",
     "uprobe:libc:malloc { @bytes = hist(arg0); }"},
    {"sarg#",
     {},
     "",
     argument_on_stack,
     "The first of the arguments that a function gets on the stack; `sarg1` is the second, and so "
     "on. On x86-64, `sarg0` is the same as `arg6`.",
     "uprobe:libc:getnameinfo { @flags[(int32)sarg0] = count(); }"},
    {"probe",
     {0, 0},
     " -> string",
     probe_name,
     "The full name of the probe that fired, or of the event.",
     "tracepoint:sched:sched_process_* { @[probe] = count(); }"},
    {"probetype",
     {0, 0},
     " -> string",
     probe_type,
     "The kind of the probe that fired.",
     "interval:ms:10 { print(probetype); exit(); }"},
    {"args",
     {0, 0},
     " -> record",
     all_arguments,
     "The probe's arguments, by name and with their types; `-lv` lists them. `arg0`, `arg1` and so "
     "on give them by position.",
     "tracepoint:sched:sched_switch { @[args.prev_state] = count(); }"},
    {"retval",
     {0, 0},
     " -> value",
     returned_value,
     "What the probed function returned; typed where BTF or DWARF describe it.",
     "uretprobe:libc:getppid /pid == cpid/ { print(retval); }"},
    {"reg",
     {1, 1},
     "(name) -> integer",
     [](const Call& call) { return read_register(call.checker, call.constant_text(0)); },
     "A register of the CPU, as it was when the probe fired.",
     R"(profile:hz:99 { @[ksym(reg("ip"))] = count(); })"},
    {"ctx",
     {0, 0},
     " -> pointer",
     [](const Call& call) {
       return context_value(call.checker.probe.tie_to_hook("`ctx`"),
                            call.checker.environment.probes());
     },
     "What the kernel hands to the probe; in an iterator, the object at hand.",
     "iter:task { @[ctx.task.prio] = count(); }"},
    {"uaddr",
     {1, 1},
     "(name) -> pointer",
     user_address,
     "The address of a variable in the probed program or library.",
     R"(uprobe:libc:getppid /pid == cpid/ { print(*uaddr("optind")); })"},
    {"path",
     {1, 2},
     "(path[, size]) -> string",
     file_path,
     "The name of a `struct path`, from its task's root.",
     "iter:task_file /ctx.task.tgid == cpid/ { print(path(ctx.file.f_path)); }"},
    {"socket_cookie",
     {1, 1},
     "(socket) -> uint64",
     socket_cookie,
     "A number that names a socket for as long as it lives.",
     "rawtracepoint:tcp_probe { @[socket_cookie(args.sk)] = count(); }"},
    {"__argument_name",
     {1, 1},
     "(index)",
     [](const Call& call) {
       const std::vector<std::string> names = all_arguments(call).type.details->names;
       const uint64_t index = call.constant_integer(0);
       return build::string(index < names.size() ? names[index] : "");
     }},
};

}  // namespace

Node read_register(Checker& checker, const std::string& name) {
  return register_value(register_hook(checker, "reg()"), name);
}

std::span<const FunctionRow> probe_functions() { return probe_rows; }

}  // namespace corescope
