// Stacks, and the names of addresses. All are deferred text, since only user space has the symbols.
#include "frontend/builtins/rows.h"
#include "frontend/syntax/limits.h"

namespace corescope {
namespace {

// The part of a user address that says whose it is. Without `pid`, that is the current process.
Node process(Checker& checker, std::optional<Node> pid = std::nullopt) {
  const bool has_task = checker.probe.in_kernel();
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

constexpr FunctionRow stack_rows[] = {
    {"func",
     {0, 0},
     " -> string or text",
     function_name,
     "The function that the probe is in, as a string. In a sample or a watchpoint it is the one "
     "that was running, in the kernel or in a process, as deferred text.",
     "profile:hz:99 { @[func] = count(); }"},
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
};

}  // namespace

std::span<const FunctionRow> stack_functions() { return stack_rows; }

}  // namespace corescope
