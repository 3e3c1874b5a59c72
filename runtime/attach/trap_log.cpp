#include "runtime/attach/trap_log.h"

#include <bpf/bpf.h>

#include <csignal>
#include <iterator>

namespace corescope {
namespace {

constexpr uint32_t most_traps = 256;

}  // namespace

TrapLog::TrapLog()
    : queue_(
          bpf_map_create(BPF_MAP_TYPE_QUEUE, "traps", 0, sizeof(uint64_t), most_traps, nullptr)) {
  constexpr uint8_t set = BPF_ALU64 | BPF_MOV | BPF_K, copy = BPF_ALU64 | BPF_MOV | BPF_X;
  constexpr uint8_t add = BPF_ALU64 | BPF_ADD, call = BPF_JMP | BPF_CALL;
  // The fields are: operation, destination register, source register, offset, constant.
  const bpf_insn code[] = {
      // if (signal != SIGTRAP) return 0;
      {BPF_LDX | BPF_MEM | BPF_DW, 2, 1, 0, 0},
      {BPF_JMP32 | BPF_JNE | BPF_K, 2, 0, 11, SIGTRAP},
      // bpf_get_stack(context, &address, 8, BPF_F_USER_STACK);
      {copy, 2, 10, 0, 0},
      {add, 2, 0, 0, -8},
      {set, 3, 0, 0, 8},
      {set, 4, 0, 0, BPF_F_USER_STACK},
      {call, 0, 0, 0, BPF_FUNC_get_stack},
      // bpf_map_push_elem(queue, &address, BPF_EXIST), which drops the oldest if it is full
      {BPF_LD | BPF_IMM | BPF_DW, 1, BPF_PSEUDO_MAP_FD, 0, queue_.get()},
      {},
      {copy, 2, 10, 0, 0},
      {add, 2, 0, 0, -8},
      {set, 3, 0, 0, BPF_EXIST},
      {call, 0, 0, 0, BPF_FUNC_map_push_elem},
      // return 0;
      {set, 0, 0, 0, 0},
      {BPF_JMP | BPF_EXIT, 0, 0, 0, 0}};
  const Descriptor program(
      bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "traps", "GPL", code, std::size(code), nullptr));
  if (program) link_ = Descriptor(bpf_raw_tracepoint_open("signal_generate", program.get()));
}

std::vector<uint64_t> TrapLog::take() {
  std::vector<uint64_t> addresses;
  uint64_t address = 0;
  while (addresses.size() < most_traps &&
         bpf_map_lookup_and_delete_elem(queue_.get(), nullptr, &address) == 0) {
    addresses.push_back(address);
  }
  return addresses;
}

}  // namespace corescope
