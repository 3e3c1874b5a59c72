// Facts about the machine and the command line, and the counters.
#include <bpf/btf.h>
#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <span>

#include "frontend/builtins/rows.h"

namespace corescope {
namespace {

Node number(uint64_t value) { return build::constant(Type::integer(4, false), value); }

Type names() { return Type::list(Type::string(256, false)); }

Node counter(const Call& call) {
  const std::string name = call.constant_text(0);
  std::vector<Counter>& counters = call.checker.program.counters;
  const auto index =
      static_cast<size_t>(std::ranges::find(counters, name, &Counter::name) - counters.begin());
  if (index == counters.size()) {
    const std::optional<PerfEvent> event = call.kernel().counter(name);
    if (!event) {
      const std::string near = suggest(name, call.kernel().counters());
      throw Error(
          call[0].span, fmt::format("this machine has no counter `{}`", name),
          near.empty() ? "counters() gives those that it has, and has_counter() tests one" : near);
    }
    counters.push_back({name, *event});
  }
  return builtin(Builtin::counter, Type::uint64(), build::integer(index));
}

Node kernel_address(const Call& call) {
  const std::string name = call.constant_text(0);
  const std::optional<uint64_t> address = call.kernel().symbol_address(name);
  if (!address)
    throw Error(call[0].span, fmt::format("the kernel has no symbol `{}`", name),
                "/proc/kallsyms lists them");
  return build::constant(Type::uint64(), *address);
}

Node cgroup_id(const Call& call) {
  const std::string path = call.constant_text(0);
  return build::constant(Type::uint64(), call.kernel().cgroup_id(path));
}

Node online_cpus(const Call& call) {
  Value::List cpus;
  for (const uint64_t cpu : call.kernel().online_cpus()) cpus.emplace_back(cpu);
  if (call.checker.probe.in_kernel())
    throw Error("this works only in user space", "loop over 0..ncpus");
  return build::constant(Type::list(Type::integer(4, false)), std::move(cpus));
}

Node helper(const Call& call) {
  Node node = builtin(Builtin::helper, Type::uint64());
  for (size_t i = 0; i < call.size(); ++i) node.operands.push_back(call.integer(i));
  return node;
}

// The address of the registers that a task saved when it entered the kernel.
Node task_registers(const Call& call) {
  return builtin(Builtin::pointer_helper, Type::uint64(), build::integer(BPF_FUNC_task_pt_regs),
                 call.value(0));
}

Node has_kernel_function(const Call& call) {
  return build::boolean(
      find_btf_id(kernel_types(call.kernel()), call.constant_text(0), BTF_KIND_FUNC) != 0);
}

// Where a per-CPU variable lies in each CPU's area, according to the kernel's BTF.
Node per_cpu_offset(const Call& call) {
  const std::string name = call.constant_text(0);
  const std::shared_ptr<btf> types = kernel_types(call.kernel());
  const uint32_t section_id = find_btf_id(types, ".data..percpu", BTF_KIND_DATASEC);
  const btf_type* section = btf__type_by_id(types.get(), section_id);
  for (const btf_var_secinfo& place : std::span(btf_var_secinfos(section), btf_vlen(section))) {
    const btf_type* variable = btf__type_by_id(types.get(), place.type);
    if (name == btf__name_by_offset(types.get(), variable->name_off)) {
      return build::constant(Type::uint64(), uint64_t{place.offset});
    }
  }
  throw Error(fmt::format("the kernel's BTF has no per-CPU variable `{}`", name));
}

constexpr FunctionRow machine_rows[] = {
    {"replaying",
     {0, 0},
     " -> bool",
     [](const Call& call) { return build::boolean(call.kernel().is_recording()); },
     "Whether the events come from a recording. A constant.",
     "begin { print(replaying); }"},
    {"ncpus",
     {0, 0},
     " -> uint32",
     [](const Call& call) { return number(call.kernel().possible_cpus()); },
     "One more than the highest number that a CPU can have.",
     "begin { print(ncpus); }"},
    {"cpus",
     {0, 0},
     "() -> list",
     online_cpus,
     "The numbers of the CPUs that were online at the start, to loop over in user space.",
     "begin { for ($cpu : cpus()) { print($cpu); } }"},
    {"tsc_ghz",
     {0, 0},
     " -> float",
     [](const Call& call) {
       return build::constant(Type::floating(), Value::of_float(call.kernel().tsc_ghz()));
     },
     "The frequency of the time stamp counter, or 0 if it cannot be learned. A constant.",
     "begin { print(tsc_ghz); }"},
    {"base_ghz",
     {0, 0},
     " -> float",
     [](const Call& call) {
       return build::constant(Type::floating(), Value::of_float(call.kernel().base_ghz()));
     },
     "The processor's base frequency, at which the counter `msr/mperf/` ticks. It is `tsc_ghz` "
     "unless the processor states another. A constant.",
     "begin { print(base_ghz); }"},
    {"counter",
     {1, 1},
     "(name) -> uint64",
     counter,
     "This CPU's count of an event, by any name that `perf list` shows.",
     R"(profile:hz:99 { @[cpu] = counter("cpu-clock"); })"},
    {"has_counter",
     {1, 1},
     "(name) -> bool",
     [](const Call& call) {
       return build::boolean(call.kernel().counter(call.constant_text(0)).has_value());
     },
     "Whether this machine has the counter. A constant.",
     R"(begin { print(has_counter("cycles")); })"},
    {"counters",
     {0, 0},
     "() -> list",
     [](const Call&) { return builtin(Builtin::counters, names()); },
     "The names of this machine's counters, to loop over in user space.",
     "begin { for ($name : counters()) { print($name); } }"},
    {"tracepoints",
     {1, 1},
     "(pattern) -> list",
     [](const Call& call) { return builtin(Builtin::tracepoints, names(), call.text(0)); },
     "The tracepoints that match a glob, as category:name, to loop over in user space.",
     R"(begin { for ($name : tracepoints("sched:*")) { print($name); } })"},
    {"tracepoint_format",
     {1, 1},
     "(name) -> string",
     [](const Call& call) {
       return builtin(Builtin::tracepoint_format, Type::string(64 << 10, false), call.text(0));
     },
     "The kernel's description of a tracepoint's fields.",
     R"(begin { print(tracepoint_format("sched:sched_switch")); })"},
    {"kaddr",
     {1, 1},
     "(name) -> uint64",
     kernel_address,
     "The address of a kernel symbol. A constant.",
     R"(begin { printf("%x\n", kaddr("schedule")); })"},
    {"has_symbol",
     {1, 1},
     "(name) -> bool",
     [](const Call& call) {
       return build::boolean(call.kernel().symbol_address(call.constant_text(0)).has_value());
     },
     "Whether kaddr() would find the symbol; some kernels list only their functions. A constant.",
     R"(begin { print(has_symbol("jiffies")); })"},
    {"kfunc_exist",
     {1, 1},
     "(name) -> bool",
     has_kernel_function,
     "Whether the kernel's BTF has the function. A constant.",
     R"(begin { print(kfunc_exist("schedule")); })"},
    {"cgroupid",
     {1, 1},
     "(path) -> uint64",
     cgroup_id,
     "The id of the cgroup at a path. A constant.",
     R"(begin { print(cgroupid("/sys/fs/cgroup")); })"},
    {"default_str_length",
     {0, 0},
     " -> integer",
     [](const Call& call) { return build::integer(call.settings().max_strlen); },
     "The setting `max_strlen`.",
     "begin { print(default_str_length); }"},
    {"__helper", {1, Arity::any}, "(number[, arguments...])", helper},
    {"__task_registers", {1, 1}, "(task)", task_registers},
    {"__percpu_offset", {1, 1}, "(name)", per_cpu_offset},
    {"__pid_namespace",
     {0, 0},
     "",
     [](const Call& call) { return build::integer(call.kernel().pid_namespace()); }},
};

}  // namespace

std::span<const FunctionRow> machine_functions() { return machine_rows; }

}  // namespace corescope
