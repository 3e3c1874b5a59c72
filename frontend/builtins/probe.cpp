// What a probe can ask about its own firing: the task, the time, the arguments and the stack.
#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "frontend/builtins/rows.h"
#include "frontend/check/events.h"
#include "frontend/probes/user_variables.h"
#include "frontend/syntax/limits.h"
#include "frontend/syntax/parse.h"
#include "system/arch/processor.h"
#include "system/base/numbers.h"

namespace corescope {
namespace {

template <Builtin Which, uint32_t Size>
Node plain(const Call& /*call*/) {
  return builtin(Which, Type::integer(Size, false));
}

Node task_name(const Call& /*call*/) { return builtin(Builtin::comm, Type::string(16, true)); }

// A kernel probe sees the numbers of the initial PID namespace, and user space those of its own.
// The others have to be looked up in the task.
Node task_number(Checker& checker, Builtin which, bool is_initial) {
  if (checker.environment.invocation.replaying || checker.environment.kernel.pid_namespace() == 0 ||
      checker.probe.in_kernel() == is_initial) {
    return builtin(which, Type::integer(4, false));
  }
  const bool is_thread = which == Builtin::tid;
  return call_library(checker, "__current_number",
                      nodes(build::boolean(is_thread), build::boolean(is_initial)));
}

template <Builtin Which>
Node task_number(const Call& call) {
  constexpr Word<bool> namespaces[] = {{"curr_ns", false}, {"init", true}};
  return task_number(call.checker, Which, call.size() > 0 && meaning_of_word(call, 0, namespaces));
}

Node nsecs(const Call& call) {
  constexpr Word<Clock> clocks[] = {{"boot", Clock::boot},
                                    {"monotonic", Clock::monotonic},
                                    {"tai", Clock::tai},
                                    {"sw_tai", Clock::tai}};
  Type time = Type::uint64();
  time.clock = call.size() > 0 ? meaning_of_word(call, 0, clocks) : Clock::boot;
  return builtin(Builtin::clock, time, build::integer(clock_id(time.clock)));
}

Node current_task(const Call& call) {
  if (call.invocation().replaying) throw Error("a recording has no `curtask`");
  kernel_types(call.kernel());
  const Type task =
      call.checker.environment.c_names.kernel_type("struct task_struct").value_or(Type::nothing());
  return builtin(Builtin::curtask, Type::pointer(task));
}

// Registers are the same in every hook of a kind, so they do not tie a handler to one.
const Hook& register_hook(Checker& checker, const char* what) {
  const Hook& hook = checker.probe.hook(what);
  return has_uniform_arguments(hook) ? hook : checker.probe.tie_to_hook(what);
}

Node read_register(Checker& checker, const std::string& name) {
  return register_value(register_hook(checker, "reg()"), name);
}

// The part of a user address that says whose it is. Without `pid`, that is the current process.
Node process(Checker& checker, std::optional<Node> pid = std::nullopt) {
  const bool has_task = checker.probe.in_kernel() && !checker.environment.invocation.replaying;
  if (has_task && !pid) return call_library(checker, "__current_process", {});
  return call_library(checker, has_task ? "__process_in_probe" : "__process",
                      nodes(pid ? std::move(*pid) : task_number(checker, Builtin::pid, false)));
}

Node user_symbol(Node address, Node process) {
  return rendered(Rendering::user_symbol,
                  nodes(build::convert(std::move(address), Type::uint64()), std::move(process)));
}

Node kernel_symbol(Node address) {
  return rendered(Rendering::kernel_symbol,
                  nodes(build::convert(std::move(address), Type::uint64())));
}

Node function_name(const Call& call) {
  if (call.checker.probe.hook("`func`").kind().knows_function)
    return call.checker.probe.text_of(&Hook::func);
  const Node address = read_register(call.checker, "ip");
  return user_symbol(address, call_library(call.checker, "__process_at", nodes(Node(address))));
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

Node event(const Call& call) {
  Checker& checker = call.checker;
  const Hook& hook = checker.probe.tie_to_hook("`event`");
  Node record = tracepoint_record(hook, checker.environment.probes());
  return rendered(Rendering::event,
                  nodes(build::string(hook.as<hook::TraceEvent>()->full_name()), std::move(record),
                        task_name(call), task_number(checker, Builtin::tid, false),
                        plain<Builtin::cpu, 4>(call), nsecs(call)));
}

Node matches(const Call& call) {
  const std::string filter = call.constant_text(0);
  if (filter.find_first_not_of(" \t") == std::string::npos) return build::boolean(true);
  std::vector<std::string> fields;
  const Hook& hook = call.checker.probe.tie_to_hook("a filter");
  for (const Argument& argument : call.checker.probe.arguments()) fields.push_back(argument.name);
  // The tree is kept, since each round must meet the same one: inference knows it by its address.
  static std::map<std::pair<std::string, std::vector<std::string>>, ast::ExprPtr> parsed;
  ast::ExprPtr& expr = parsed[{filter, fields}];
  // One source for all events, so that a slip in the filter is reported once.
  static std::map<std::string, const Source*> sources;
  const Source*& source = sources[filter];
  if (source == nullptr) source = &add_source("filter", filter);
  if (!expr) expr = parse_filter(*source, fields, hook.name);
  return call.checker.condition(*expr);
}

// In an iterator whose objects belong to tasks, the task at hand.
std::optional<Node> iterated_task(Checker& checker) {
  if (!checker.probe.in_kernel() || !checker.probe.hook("a stack").is<hook::Iterator>()) {
    return std::nullopt;
  }
  checker.probe.tie_to_hook("a stack");
  for (Argument& argument : checker.probe.arguments()) {
    if (argument.name == "task") return std::move(argument.value);
  }
  return std::nullopt;
}

template <bool IsUser>
Node stack(const Call& call) {
  constexpr Word<StackMode> modes[] = {{"bpftrace", StackMode::bpftrace},
                                       {"perf", StackMode::perf},
                                       {"raw", StackMode::raw},
                                       {"build_id", StackMode::build_id}};
  auto mode = call.settings().stack_mode;
  uint64_t depth = limits::stack_frames;
  for (size_t i = 0; i < call.size(); ++i) {
    if (const auto word = meaning_if_word(call, i, modes)) {
      mode = *word;
    } else if (depth = call.constant_integer(i); depth == 0 || depth > limits::stack_frames) {
      throw Error(call[i].span,
                  fmt::format("a stack has from 1 to {} frames", limits::stack_frames));
    }
  }
  // These two modes print addresses, which the frames of interpreted code do not have.
  const bool is_native = mode == StackMode::raw || mode == StackMode::build_id;
  const Builtin user_frames = is_native ? Builtin::native_user_frames : Builtin::user_frames;
  Node frames =
      builtin(IsUser ? user_frames : Builtin::kernel_frames, Type::array(Type::uint64(), depth));
  const std::optional<Node> task = iterated_task(call.checker);
  if (task) {
    frames.operands.push_back(*task);
    frames = build::sequence(nodes(
        call_library(call.checker, "__count_if_running", nodes(Node(*task))), std::move(frames)));
  }
  std::vector<Node> parts = nodes(std::move(frames), build::integer(static_cast<uint64_t>(mode)));
  if (IsUser) {
    parts.push_back(task ? call_library(call.checker, "__process_of", nodes(Node(*task)))
                         : process(call.checker));
  }
  return rendered(IsUser ? Rendering::user_stack : Rendering::kernel_stack, std::move(parts));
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
    {"arg#", {}, "", argument_by_number},
    {"sarg#", {}, "", argument_on_stack},
    {"pid",
     {0, 1},
     "([namespace]) -> uint32",
     task_number<Builtin::pid>,
     "The current process's id in corescope's PID namespace, 0 if it has none there; `pid(init)` "
     "in the machine's.",
     "begin { print(pid); }"},
    {"tid",
     {0, 1},
     "([namespace]) -> uint32",
     task_number<Builtin::tid>,
     "The current thread's id, in the same way as `pid`.",
     "begin { print(tid); }"},
    {"uid",
     {0, 0},
     " -> uint32",
     plain<Builtin::uid, 4>,
     "The current task's user id.",
     "begin { print(uid); }"},
    {"gid",
     {0, 0},
     " -> uint32",
     plain<Builtin::gid, 4>,
     "The current task's group id.",
     "begin { print(gid); }"},
    {"comm",
     {0, 0},
     " -> string",
     task_name,
     "The current thread's name; `comm(id)` is another's.",
     "profile:hz:99 { @[comm] = count(); }"},
    {"cpu",
     {0, 0},
     " -> uint32",
     plain<Builtin::cpu, 4>,
     "The number of the CPU that this probe is running on.",
     "profile:hz:99 { @[cpu] = count(); }"},
    {"rand",
     {0, 0},
     " -> uint32",
     plain<Builtin::rand, 4>,
     "A pseudo-random number.",
     "begin { print(rand % 6 + 1); }"},
    {"nsecs",
     {0, 1},
     "([clock]) -> uint64",
     nsecs,
     "Nanoseconds on a clock: `boot` (the default), `monotonic` or `tai`.",
     "begin { print(nsecs); }"},
    {"elapsed",
     {0, 0},
     " -> uint64",
     plain<Builtin::elapsed, 8>,
     "Nanoseconds since tracing started.",
     "interval:ms:10 { print(elapsed); exit(); }"},
    {"curtask",
     {0, 0},
     " -> struct task_struct *",
     current_task,
     "The kernel's record of the current thread.",
     "profile:hz:99 { @[curtask.prio] = count(); }"},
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
    {"func",
     {0, 0},
     " -> string",
     function_name,
     "The function that the probe is in; in a sample or a watchpoint, the one that was running, "
     "in the kernel or in a process.",
     "profile:hz:99 { @[func] = count(); }"},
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
    {"event",
     {0, 0},
     " -> text",
     event,
     "The current tracepoint as an ftrace line, through the kernel's own print format.",
     "tracepoint:sched:sched_process_exit /pid == cpid/ { print(event); }"},
    {"matches",
     {1, 1},
     "(filter) -> bool",
     matches,
     "Whether the current tracepoint passes a constant filter in ftrace's syntax.",
     R"(tracepoint:sched:sched_switch /matches("prev_state & 1 && next_pid != 0")/ { @ = count(); })"},
    {"kstack",
     {0, 2},
     "([mode, depth]) -> stack",
     stack<false>,
     "The kernel's call stack, printed in the mode `bpftrace`, `perf` or `raw`.",
     "profile:hz:99 /pid == cpid/ { @[kstack(5)] = count(); }"},
    {"ustack",
     {0, 2},
     "([mode, depth]) -> stack",
     stack<true>,
     "The thread's user call stack, with any Python functions among its frames. It needs no frame "
     "pointers, and ends in `[incomplete]` if it could not be finished. In `iter:task`, both this "
     "and `kstack` are the stacks of `ctx.task`.",
     "profile:hz:99 /pid == cpid/ { @[ustack] = count(); }"},
    {"dw_ustack",
     {0, 2},
     "([mode, depth]) -> stack",
     stack<true>,
     "Another name for `ustack`, for bpftrace's scripts.",
     "profile:hz:99 /pid == cpid/ { @[dw_ustack] = count(); }"},
    {"ksym",
     {1, 1},
     "(address) -> text",
     [](const Call& call) { return kernel_symbol(call.integer(0)); },
     "The name of the kernel's symbol at an address.",
     R"(begin { print(ksym(kaddr("schedule"))); })"},
    {"usym",
     {1, 2},
     "(address[, pid]) -> text",
     [](const Call& call) {
       Node address = call.integer(0);
       if (call.size() == 1) return user_symbol(std::move(address), process(call.checker));
       return user_symbol(std::move(address), process(call.checker, call.integer(1)));
     },
     "The name of the symbol at an address of the current process, or of another. Give the pid "
     "for an address that was stored earlier, as in `end`.",
     R"(uprobe:libc:getppid /pid == cpid/ { print(usym(reg("ip"))); })"},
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
    {"__recorded_process",
     {1, 1},
     "(tid)",
     [](const Call& call) {
       return builtin(Builtin::process_of, Type::integer(4, false), call.integer(0));
     }},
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

std::span<const FunctionRow> probe_functions() { return probe_rows; }

}  // namespace corescope
