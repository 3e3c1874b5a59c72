#include "runtime/attach/blind_spots.h"

#include <bpf/bpf.h>
#include <fmt/core.h>
#include <linux/btf.h>

#include <array>

#include "system/arch/processor.h"
#include "system/kernel/kernel.h"

namespace corescope {
namespace {

// A kprobe goes through ftrace if it sits on the call to ftrace that opens a function. That call
// may follow an `endbr64`, which has four bytes.
bool goes_through_ftrace(const Hook& hook, uint32_t attach_type) {
  const auto* code = hook.as<hook::KernelCode>();
  if (code == nullptr) return hook.is<hook::Fentry>() || hook.is<hook::Fexit>();
  return attach_type == BPF_TRACE_KPROBE_MULTI ||
         (native_processor.kprobes_use_ftrace && code->offset <= 4);
}

// The kernel skips a classic tracepoint's programs while this CPU's `bpf_prog_active` is set, but
// it does run those of the raw tracepoint. So this program for the raw one counts the skips:
//
//   if (*this_cpu_ptr(&bpf_prog_active) != 0) atomic_add(&map[0], 1);
Descriptor load_skip_counter(uint32_t busy_flag, const Descriptor& map) {
  // NOLINTNEXTLINE(misc-redundant-expression): two of the three happen to be 0.
  constexpr uint8_t load_address = BPF_LD | BPF_DW | BPF_IMM;  // it takes two places
  const std::array<bpf_insn, 11> code{{
      {.code = load_address,
       .dst_reg = BPF_REG_1,
       .src_reg = BPF_PSEUDO_BTF_ID,
       .imm = static_cast<int32_t>(busy_flag)},
      {},
      {.code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_this_cpu_ptr},
      {.code = BPF_LDX | BPF_MEM | BPF_W, .dst_reg = BPF_REG_0, .src_reg = BPF_REG_0},
      {.code = BPF_JMP | BPF_JEQ, .dst_reg = BPF_REG_0, .off = 5},
      {.code = load_address,
       .dst_reg = BPF_REG_1,
       .src_reg = BPF_PSEUDO_MAP_VALUE,
       .imm = map.get()},
      {},
      {.code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_2, .imm = 1},
      {.code = BPF_STX | BPF_ATOMIC | BPF_DW,
       .dst_reg = BPF_REG_1,
       .src_reg = BPF_REG_2,
       .imm = BPF_ADD},
      {.code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0, .imm = 0},
      {.code = BPF_JMP | BPF_EXIT},
  }};
  return Descriptor(bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "count_skips", "GPL", code.data(),
                                  code.size(), nullptr));
}

}  // namespace

void BlindSpots::watch(const Entry& entry, uint32_t attach_type) {
  const Hook& first = program_.hooks[entry.cases.front().hooks.front()];
  for (const uint32_t index : entry.cases.front().hooks) {
    const Hook& hook = program_.hooks[index];
    if (goes_through_ftrace(hook, attach_type)) need_ftrace(hook);
    // In the kernel's own code, the step over the instruction leaves interrupts on. One that is
    // pending takes the step for itself, and the instruction then traps again, with the very same
    // registers as a second access from that place would have.
    const auto* watchpoint = hook.as<hook::Watchpoint>();
    if (watchpoint && !watchpoint->is_in_process() && native_processor.watches_before_access) {
      warn_(
          fmt::format("`{}` may fire too often: on {}, the kernel reports an access twice if an "
                      "interrupt comes just before it",
                      hook.name, native_processor.name));
    }
  }
  if (is_linux_at_least(6, 7)) return;  // it counts the rest by itself
  if (entry.is<hook::Tracepoint>()) count_skips(entry);
  if (entry.is<hook::Kretprobe>()) {
    warn_(
        fmt::format("`{}` follows only about two calls for each CPU at once, and this kernel does "
                    "not count the returns that it misses; fexit misses none",
                    first.name));
  }
}

void BlindSpots::need_ftrace(const Hook& hook) {
  if (ftrace_) return;
  ftrace_.emplace();
  hook_on_ftrace_ = &hook;
  if (!is_ftrace_switched_off()) return;
  throw Error(
      fmt::format("`{}` would never fire, since the sysctl kernel.ftrace_enabled is 0", hook.name),
      "run `sysctl kernel.ftrace_enabled=1`, or use a tracepoint");
}

const Hook* BlindSpots::blinded_hook() {
  return ftrace_ && ftrace_->has_been_off() ? hook_on_ftrace_ : nullptr;
}

void BlindSpots::count_skips(const Entry& entry) {
  const std::vector<uint32_t>& hooks = entry.cases.front().hooks;
  const Hook& first = program_.hooks[hooks.front()];
  // A system call does not start inside a probe, and has no raw tracepoint of its own.
  if (first.as<hook::Tracepoint>()->category == "syscalls") return;
  if (!busy_flag_) {
    const std::shared_ptr<btf> types = running_kernel()->types("");
    busy_flag_ = types ? find_btf_id(types, "bpf_prog_active", BTF_KIND_VAR) : 0;
  }
  Descriptor map(bpf_map_create(BPF_MAP_TYPE_ARRAY, "skips", 4, 8, 1, nullptr));
  const Descriptor code = load_skip_counter(*busy_flag_, map);
  const Hook* uncounted = nullptr;
  for (const uint32_t index : hooks) {
    const Hook& hook = program_.hooks[index];
    const std::string& name = hook.as<hook::Tracepoint>()->name;
    if (!links_.emplace_back(bpf_raw_tracepoint_open(name.c_str(), code.get()))) uncounted = &hook;
  }
  if (uncounted != nullptr) {
    warn_(fmt::format("this kernel does not count the firings of `{}` that it skips",
                      uncounted->name));
  }
  skip_maps_[&entry] = std::move(map);
}

uint64_t BlindSpots::skipped(const Entry& entry) const {
  const auto found = skip_maps_.find(&entry);
  const uint32_t key = 0;
  uint64_t count = 0;
  if (found != skip_maps_.end()) bpf_map_lookup_elem(found->second.get(), &key, &count);
  return count;
}

}  // namespace corescope
