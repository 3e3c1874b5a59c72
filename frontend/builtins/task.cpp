// Which task a probe has fired in, on which CPU, and when.
#include "frontend/builtins/rows.h"

namespace corescope {
namespace {

template <Builtin Which, uint32_t Size>
Node plain(const Call& /*call*/) {
  return builtin(Which, Type::integer(Size, false));
}

Node task_name(const Call& /*call*/) { return builtin(Builtin::comm, Type::string(16, true)); }

template <Builtin Which>
Node own_number(const Call& call) {
  constexpr Word<bool> namespaces[] = {{"curr_ns", false}, {"init", true}};
  return task_number(call.checker, Which, call.size() > 0 && meaning_of_word(call, 0, namespaces));
}

Node nsecs(const Call& call) {
  constexpr Word<Clock> clocks[] = {{"boot", Clock::boot},
                                    {"monotonic", Clock::monotonic},
                                    {"tai", Clock::tai},
                                    {"sw_tai", Clock::tai}};
  return time_on(call.size() > 0 ? meaning_of_word(call, 0, clocks) : Clock::boot);
}

Node current_task(const Call& call) {
  if (call.kernel().is_recording()) throw Error("a recording has no `curtask`");
  kernel_types(call.kernel());
  const Type task =
      call.checker.environment.c_names.kernel_type("struct task_struct").value_or(Type::nothing());
  return builtin(Builtin::curtask, Type::pointer(task));
}

constexpr FunctionRow task_rows[] = {
    {"pid",
     {0, 1},
     "([namespace]) -> uint32",
     own_number<Builtin::pid>,
     "The current process's id in corescope's PID namespace, 0 if it has none there; `pid(init)` "
     "in the machine's.",
     "begin { print(pid); }"},
    {"tid",
     {0, 1},
     "([namespace]) -> uint32",
     own_number<Builtin::tid>,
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
    {"__recorded_process",
     {1, 1},
     "(tid)",
     [](const Call& call) {
       return builtin(Builtin::process_of, Type::integer(4, false), call.integer(0));
     }},
};

}  // namespace

// A kernel probe sees the numbers of the initial PID namespace, and user space those of its own.
// The others have to be looked up in the task.
Node task_number(Checker& checker, Builtin which, bool is_initial) {
  if (checker.environment.kernel.pid_namespace() == 0 || checker.probe.in_kernel() == is_initial) {
    return builtin(which, Type::integer(4, false));
  }
  const bool is_thread = which == Builtin::tid;
  return call_library(checker, "__current_number",
                      nodes(build::boolean(is_thread), build::boolean(is_initial)));
}

Node time_on(Clock clock) {
  Type time = Type::uint64();
  time.clock = clock;
  return builtin(Builtin::clock, time, build::integer(clock_id(clock)));
}

std::span<const FunctionRow> task_functions() { return task_rows; }

}  // namespace corescope
