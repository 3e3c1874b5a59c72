// The Emitter's builtins, as frontend/program/builtin.h defines them.
#include <ctime>

#include "codegen/emitter.h"
#include "codegen/stacks.h"
#include "frontend/types/layout.h"
#include "system/base/diagnostics.h"

namespace corescope {
namespace {

constexpr uint32_t comm_bytes = 16;
constexpr uint64_t highest_errno = 4095;

uint32_t clock_helper(uint64_t clock) {
  if (clock == CLOCK_MONOTONIC) return BPF_FUNC_ktime_get_ns;
  return clock == CLOCK_TAI ? BPF_FUNC_ktime_get_tai_ns : BPF_FUNC_ktime_get_boot_ns;
}

Reg task_field(Ir& ir, uint32_t offset, uint32_t bytes) {
  return ir.load_field(ir.pure_helper(BPF_FUNC_get_current_task_btf), offset, bytes);
}

[[noreturn]] void refuse(const Node& node) {
  throw Error(node.span, "a probe in the kernel cannot call this",
              "call it in `begin`, `end` or `interval`");
}

}  // namespace

Reg Emitter::call_helper(const Node& node, bool takes_pointer) {
  std::vector<Reg> arguments;
  for (size_t i = 1; i < node.operands.size(); ++i) {
    const Node& operand = node.operands[i];
    arguments.push_back(takes_pointer && i == 1 ? known_pointer(operand) : evaluate(operand));
  }
  Reg result = ir_.local();
  ir_.store(result, 0);
  auto call = [&] {
    ir_.store(result, ir_.launder(ir_.helper(node.operands[0].constant()->bits(), arguments)));
  };
  if (takes_pointer) {
    unless_null(node.operands[1], arguments[0], call);
  } else {
    call();
  }
  return is_word(node.type) ? word_from_c(node.type, ir_.load(result)) : 0;
}

// The builtins whose result fits in a register, or that have none.
Reg Emitter::word_builtin(Builtin builtin, const Node& node) {
  const std::optional<TaskFields>& task = unit_.program.task_fields;
  switch (builtin) {
    case Builtin::pid:
      if (task) return task_field(ir_, task->tgid, 4);
      return ir_.pure_helper(BPF_FUNC_get_current_pid_tgid) >> 32;
    case Builtin::tid:
      if (task) return task_field(ir_, task->pid, 4);
      return extend(ir_.pure_helper(BPF_FUNC_get_current_pid_tgid), 4, false);
    case Builtin::uid:
      return extend(ir_.pure_helper(BPF_FUNC_get_current_uid_gid), 4, false);
    case Builtin::gid:
      return ir_.pure_helper(BPF_FUNC_get_current_uid_gid) >> 32;
    case Builtin::cpu:
      return extend(ir_.pure_helper(BPF_FUNC_get_smp_processor_id), 4, false);
    case Builtin::rand:
      return extend(ir_.helper(BPF_FUNC_get_prandom_u32), 4, false);
    case Builtin::clock:
      return ir_.helper(clock_helper(node.operands[0].constant()->bits()));
    case Builtin::elapsed:
      return unit_.elapsed();
    case Builtin::firing_time:
      return frame_.instant(wants_short_code_);
    case Builtin::unlikely:
      return evaluate(node.operands[0]);
    case Builtin::exit:
      outputs_.request_exit(evaluate(node.operands[0]));
      return 0;
    case Builtin::curtask:
      return ir_.pure_helper(BPF_FUNC_get_current_task);
    case Builtin::counter: {
      // Some kernels refuse bpf_perf_event_read_value. This one gives an errno in place of the
      // count.
      Reg map = ir_.symbol("counter_" + std::to_string(node.operands[0].constant()->bits()));
      Reg count = ir_.helper(BPF_FUNC_perf_event_read, {map, uint64_t{BPF_F_CURRENT_CPU}});
      Reg failed = -highest_errno <= count;
      ir_.rarely(failed, [&] { unit_.lose(node.site, Loss::counter_lost); });
      return ir_.select(failed, 0, count);
    }
    case Builtin::lose:
      unit_.lose(node.site, static_cast<Loss>(node.operands[0].constant()->bits()));
      return 0;
    case Builtin::script_loss: {
      const size_t offset =
          script_loss_offset(unit_.program.sites.size(), node.operands[0].constant()->bits());
      Reg doubt = evaluate(node.operands[1]);
      ir_.atomic_add(unit_.shared(offset), 1);
      ir_.atomic_add(unit_.shared(offset + 8), doubt);
      return 0;
    }
    case Builtin::helper:
    case Builtin::pointer_helper:
      return call_helper(node, builtin == Builtin::pointer_helper);
    case Builtin::read_into: {
      const std::vector<Reg> operands = evaluate_operands(node);
      const uint64_t most = node.operands[4].constant()->bits();
      Reg to = operands[0] + ir_.clamp(operands[1], node.operands[0].type.size - most);
      const Type& source = node.operands[2].type;
      const uint32_t length_word = source.is(Kind::buffer) ? 8 : 0;
      Reg from = is_word(source) ? operands[2] : ir_.launder(operands[2]) + length_word;
      return read_bytes(ir_, to, ir_.clamp(operands[3], most), from,
                        node.operands[5].constant()->bits() != 0);
    }
    case Builtin::comm:
    case Builtin::concat:
    case Builtin::substring:
    case Builtin::bytes_of:
    case Builtin::context_string:
    case Builtin::context_buffer:
    case Builtin::read_string:
    case Builtin::read_buffer:
    case Builtin::kernel_frames:
    case Builtin::user_frames:
    case Builtin::native_user_frames:
    case USER_BUILTINS:
      break;
  }
  refuse(node);
}

void Emitter::concat(const Node& node, const std::vector<Reg>& operands, Reg to) {
  uint32_t first_size = node.operands[0].type.size;
  uint32_t second_size = node.operands[1].type.size;
  Reg whole = frame_.scratch(frame_.reserve_scratch(whole_words(first_size + second_size)));
  Reg length = ir_.helper(BPF_FUNC_probe_read_kernel_str, {whole, first_size, operands[0]}) - 1;
  ir_.helper(BPF_FUNC_probe_read_kernel_str,
             {whole + ir_.clamp(length, first_size - 1), second_size, operands[1]});
  read_string(frame_, to, node.type, {whole}, node.site);
}

// The builtins whose result is a string, a buffer or an array, which they write at `to`.
void Emitter::memory_builtin(Builtin builtin, const Node& node, Reg to) {
  const Type& type = node.type;
  std::vector<Reg> operands = evaluate_operands(node);
  auto origin = [&](Reg address, Memory memory) -> Origin {
    if (operands.size() == 1) return {address, memory};
    return {address, memory, operands.back()};
  };
  const uint32_t longest = unit_.program.settings.max_strlen - 1;
  auto in_context = [&] {
    return origin(ir_.launder(frame_.context()) + operands[0], Memory::kernel);
  };
  switch (builtin) {
    case Builtin::comm:
      if (const std::optional<TaskFields>& task = unit_.program.task_fields) {
        Reg name = frame_.temporary(comm_bytes);
        for (uint32_t at : {0, 8}) ir_.store(name + at, task_field(ir_, task->comm + at, 8));
        return convert_into(frame_, Type::array(Type::integer(1, false), comm_bytes), type, name,
                            to);
      }
      unit_.zero(to, layout_size(type));  // not every kernel pads it
      ir_.helper(BPF_FUNC_get_current_comm, {to, std::min(type.size, comm_bytes)});
      return;
    case Builtin::concat:
      return concat(node, operands, to);
    case Builtin::substring: {
      // Past the end of the text there are only zeros.
      Reg start = ir_.clamp(operands[1], node.operands[0].type.size - 1);
      return read_string(frame_, to, type, origin(ir_.launder(operands[0]) + start, Memory::kernel),
                         node.site);
    }
    case Builtin::bytes_of: {
      Reg length = ir_.clamp(operands[1], type.size);
      if (!node.operands[0].type.is(Kind::buffer)) {
        return read_buffer(frame_, to, type, {operands[0], Memory::kernel, length}, node.site);
      }
      Reg held = ir_.load(operands[0]);
      length = ir_.select(held < length, held, length);
      return read_buffer(frame_, to, type, {operands[0] + 8, Memory::kernel, length}, node.site);
    }
    case Builtin::context_string:
      return read_string(frame_, to, type, in_context(), node.site, longest);
    case Builtin::context_buffer:
      return read_buffer(frame_, to, type, in_context(), node.site);
    case Builtin::read_string:
      return read_string(frame_, to, type, origin(operands[0], Memory::by_address), node.site,
                         longest);
    case Builtin::read_buffer:
      return read_buffer(frame_, to, type, origin(operands[0], Memory::by_address), node.site);
    case Builtin::kernel_frames:
    case Builtin::user_frames:
    case Builtin::native_user_frames: {
      if (node.operands.empty()) return collect_stack(frame_, node, facts_.kind, std::nullopt, to);
      Reg task = known_pointer(node.operands[0]);
      unit_.zero(to, type.size);
      return ir_.when(task != 0, [&] { collect_stack(frame_, node, facts_.kind, task, to); });
    }
    case Builtin::pid:
    case Builtin::tid:
    case Builtin::uid:
    case Builtin::gid:
    case Builtin::cpu:
    case Builtin::rand:
    case Builtin::clock:
    case Builtin::elapsed:
    case Builtin::unlikely:
    case Builtin::exit:
    case Builtin::curtask:
    case Builtin::counter:
    case Builtin::helper:
    case Builtin::pointer_helper:
    case Builtin::read_into:
    case Builtin::lose:
    case Builtin::script_loss:
    case Builtin::firing_time:
    case USER_BUILTINS:
      refuse(node);
  }
}

Reg Emitter::emit(const op::Call& call, const Node& node, const Into& into) {
  if (is_word(node.type) || node.type.is(Kind::nothing)) return word_builtin(call.builtin, node);
  Reg to = destination(node, into);
  Frame::Mark mark(frame_);
  memory_builtin(call.builtin, node, to);
  return to;
}

}  // namespace corescope
