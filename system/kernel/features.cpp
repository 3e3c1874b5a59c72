#include "system/kernel/features.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>

#include <cerrno>
#include <initializer_list>
#include <string>
#include <vector>

#include "system/base/owned.h"

namespace corescope {
namespace {

constexpr bpf_prog_type tested_type = BPF_PROG_TYPE_RAW_TRACEPOINT;
constexpr int16_t stack_word = -8;

constexpr bpf_insn set_register(uint8_t target, int32_t value) {
  return {.code = BPF_ALU64 | BPF_MOV | BPF_K, .dst_reg = target, .imm = value};
}

// Whether the verifier accepts `body`, followed by a return.
bool kernel_accepts(std::initializer_list<bpf_insn> body) {
  std::vector<bpf_insn> code = body;
  code.push_back(set_register(BPF_REG_0, 0));
  code.push_back({.code = BPF_JMP | BPF_EXIT});
  return static_cast<bool>(
      Descriptor(bpf_prog_load(tested_type, nullptr, "GPL", code.data(), code.size(), nullptr)));
}

// The program is `helper(&word, 8, NULL)`, which is valid for both helpers that read memory.
bool accepts_read_helper(bpf_func_id helper) {
  return kernel_accepts(
      {{.code = BPF_ALU64 | BPF_MOV | BPF_X, .dst_reg = BPF_REG_1, .src_reg = BPF_REG_10},
       {.code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = stack_word},
       set_register(BPF_REG_2, 8),
       set_register(BPF_REG_3, 0),
       {.code = BPF_JMP | BPF_CALL, .imm = helper}});
}

bool accepts_atomic_exchange() {
  return kernel_accepts(
      {{.code = BPF_ST | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_10, .off = stack_word},
       set_register(BPF_REG_2, 0),
       {.code = BPF_STX | BPF_ATOMIC | BPF_DW,
        .dst_reg = BPF_REG_10,
        .src_reg = BPF_REG_2,
        .off = stack_word,
        .imm = BPF_XCHG}});
}

bool lacks_helper(bpf_func_id helper) {
  return libbpf_probe_bpf_helper(BPF_PROG_TYPE_TRACEPOINT, helper, nullptr) == 0;
}

}  // namespace

// The file that states the mode is in securityfs, which may not be mounted. But the two helpers
// came together in Linux 5.5, and only lockdown takes away one without the other.
std::optional<Error> find_lockdown() {
  if (accepts_read_helper(BPF_FUNC_probe_read_kernel) || errno != EINVAL ||
      !accepts_read_helper(BPF_FUNC_probe_read_user)) {
    return std::nullopt;
  }
  return Error(
      "the kernel is in lockdown mode `confidentiality`, which forbids tracefs, kprobes and "
      "reading the kernel's memory",
      "boot with lockdown=integrity, which allows tracing; the mode cannot be lowered while the "
      "kernel runs");
}

std::optional<Error> find_missing_features() {
  if (!kernel_accepts({}))
    return std::nullopt;  // we lack privileges, so the tests would say nothing
  std::vector<std::string> missing;
  if (libbpf_probe_bpf_map_type(BPF_MAP_TYPE_RINGBUF, nullptr) == 0)
    missing.emplace_back("ring buffers");
  if (lacks_helper(BPF_FUNC_get_current_task_btf))
    missing.emplace_back("typed access to the current task");
  if (!accepts_atomic_exchange()) missing.emplace_back("atomic exchanges");
  if (lacks_helper(BPF_FUNC_get_attach_cookie)) missing.emplace_back("attach cookies");
  if (lacks_helper(BPF_FUNC_loop)) missing.emplace_back("bpf_loop");
  if (missing.empty()) return std::nullopt;
  std::string list = missing.front();
  for (size_t index = 1; index < missing.size(); index++) {
    list += (index + 1 < missing.size() ? ", " : " and ") + missing[index];
  }
  return Error(fmt::format("this kernel's BPF lacks {}, which corescope needs", list),
               "use Linux 6.1 or later, or a kernel to which its distribution has brought these");
}

}  // namespace corescope
