// Writes the BPF program of each entry: the part that decides whether the handlers run, and then
// the handlers. For a script that traces the system calls read and write, the program is:
//
//   if (number is neither read nor write) return;   // all system calls share one tracepoint
//   if (the gate is closed) return;                 // `begin` has not finished, or the run is over
//   if (number is read) { handlers of read } else { handlers of write }
#include "codegen/programs.h"

#include <algorithm>
#include <ranges>

#include "codegen/emitter.h"
#include "codegen/stacks.h"
#include "frontend/probes/registers.h"
#include "frontend/types/layout.h"

namespace corescope {
namespace {

using Bodies = std::vector<std::vector<const Node*>>;  // for each case

constexpr size_t large_map_operations = 32;
// Where a firing costs an interrupt, or comes only once, a few more calls do not show.
constexpr size_t large_map_operations_of_slow_hook = 6;
constexpr size_t most_frequent_map_operations = 400;  // past this, the start would suffer too much
constexpr size_t branchy_decisions = 10;

bool needs_types(const Node& node) {
  const auto* load = node.as<op::Load>();
  bool takes_pointer = (load && load->direct) || node.calls(Builtin::pointer_helper);
  return takes_pointer &&
         any_node(node, [](const Node& part) { return part.as<op::Context>() != nullptr; });
}

// A branch that is seldom taken gets short code in any case, so its size does not count.
size_t usual_map_operations(const Node& node) {
  const bool has_rare_branch = node.as<op::If>() && node.operands[0].calls(Builtin::unlikely);
  size_t count = node.as<op::Map>() ? 1 : 0;
  for (size_t i = 0; i < node.operands.size(); ++i) {
    if (i != 1 || !has_rare_branch) count += usual_map_operations(node.operands[i]);
  }
  return count;
}

ProgramFacts survey(const HookKind& kind, const Bodies& bodies) {
  size_t map_operations = 0;
  size_t decisions = 0;
  // A plain raw tracepoint spares libbpf the time and memory of reading the kernel's BTF.
  bool is_typed = kind.is_always_typed();
  for (const std::vector<const Node*>& of_case : bodies) {
    for (const Node* body : of_case) {
      map_operations += usual_map_operations(*body);
      any_node(*body, [&](const Node& node) {
        if (node.as<op::If>() ||
            (node.as<op::Convert>() && node.operands[0].type.is(Kind::boolean))) {
          ++decisions;
        }
        is_typed |= needs_types(node);
        return false;
      });
    }
  }
  const bool is_slow = kind.interrupts || !kind.recurs;
  return {.kind = kind,
          .has_typed_context = is_typed,
          .is_large =
              map_operations > (is_slow ? large_map_operations_of_slow_hook : large_map_operations),
          .is_frequent = !is_slow && map_operations <= most_frequent_map_operations,
          .is_branchy = decisions > branchy_decisions};
}

// libbpf learns that from the section's name, as in "iter.s/task".
bool may_sleep(const Bodies& bodies, const Settings& settings) {
  return std::ranges::any_of(bodies | std::views::join, [&](const Node* body) {
    return any_node(*body, [&](const Node& node) { return sleeps_for_stack(node, settings); });
  });
}

class EntryWriter {
 public:
  EntryWriter(Unit& unit, const Entry& entry, const Bodies& bodies, Reg context)
      : unit_(unit),
        ir_(unit.ir),
        program_(unit.program),
        entry_(entry),
        system_call_(program_.hooks[entry.cases[0].hooks[0]].as<hook::SystemCall>()),
        frame_(unit, context),
        outputs_(frame_, bodies) {}

  void write(const ProgramFacts& facts) {
    Block done = ir_.block();
    if (system_call_ != nullptr) skip_other_system_calls(done);
    if (!entry_.is_library) {
      ir_.jump_if(ir_.load_afresh(unit_.shared(offsetof(Control, gate_open))) == 0, done);
    }
    if (entry_.is<hook::Iterator>()) {  // an iterator's last call has no object
      ir_.jump_if(ir_.load_field(frame_.context(), hook::Iterator::object_offset, 8) == 0, done);
    }
    const Handler& first = program_.handlers[entry_.cases[0].handlers[0]];
    if (unit_.frugal) {
      // As a loop that stops after one turn, the handlers share its callback with all their loops.
      frame_.loop(first.body.site, [&](Block stop) { run_handlers(facts, stop); });
    } else {
      run_handlers(facts, done);
    }
    ir_.resume(done);
    ir_.at(first.span);
    frame_.close(first.body.site, [&] { outputs_.flush(); });
  }

 private:
  void run_handlers(ProgramFacts facts, Block done) {
    std::vector<Block> cases;
    for (size_t i = 0; i < entry_.cases.size(); ++i) cases.push_back(ir_.block());
    if (cases.size() > 1) ir_.dispatch(system_call_number(), targets(cases), done);

    for (size_t i = 0; i < cases.size(); ++i) {
      const Case& current = entry_.cases[i];
      facts.hook_index = [&] { return hook_index(current); };
      ir_.resume(cases[i]);
      for (uint32_t index : current.handlers) {
        Frame::Mark mark(frame_);
        ir_.at(program_.handlers[index].span);
        Emitter(frame_, outputs_, facts).run_body(program_.handlers[index].body);
      }
      ir_.jump(done);
    }
  }

  Reg system_call_number() {
    if (entry_.is<hook::SystemCallEnter>()) return ir_.load_field(frame_.context(), 8, 8);
    return ir_.load_field(ir_.load_field(frame_.context(), 0, 8), system_call_number_offset(), 4);
  }

  std::vector<std::pair<uint64_t, Block>> targets(const std::vector<Block>& cases) const {
    std::vector<std::pair<uint64_t, Block>> result;
    for (size_t i = 0; i < cases.size(); ++i) {
      for (uint32_t hook : entry_.cases[i].hooks) {
        result.emplace_back(program_.hooks[hook].as<hook::SystemCall>()->number, cases[i]);
      }
    }
    return result;
  }

  // Every system call on the machine runs this test, so it comes first and returns at once.
  void skip_other_system_calls(Block done) {
    Block traced = ir_.block();
    ir_.dispatch(system_call_number(), targets(std::vector(entry_.cases.size(), traced)), done);
    ir_.resume(traced);
    if (system_call_->compat_mask == 0) return;
    Reg task = ir_.pure_helper(BPF_FUNC_get_current_task_btf);
    Reg status = ir_.load_field(task, system_call_->compat_offset, 4);
    ir_.jump_if((status & system_call_->compat_mask) != 0, done);
  }

  Reg hook_index(const Case& current) {
    if (current.hooks.size() == 1) return current.hooks[0];
    if (system_call_ == nullptr) {
      return ir_.helper(BPF_FUNC_get_attach_cookie, {frame_.context()});
    }
    std::vector<uint32_t> by_number;
    for (uint32_t hook : current.hooks) {
      uint64_t number = program_.hooks[hook].as<hook::SystemCall>()->number;
      by_number.resize(std::max(by_number.size(), number + 1));
      by_number[number] = hook;
    }
    Reg table =
        unit_.constant({reinterpret_cast<const char*>(by_number.data()), 4 * by_number.size()});
    return ir_.load(table + (ir_.clamp(system_call_number(), by_number.size() - 1) << 2), 4);
  }

  Unit& unit_;
  Ir& ir_;
  const Program& program_;
  const Entry& entry_;
  const hook::SystemCall* system_call_;  // the first hook, if it is one
  Frame frame_;
  Outputs outputs_;
};

BpfProgram define_entry(Unit& unit, size_t index) {
  const Program& program = unit.program;
  const Entry& entry = program.kernel_entries[index];
  Bodies bodies;
  for (const Case& current : entry.cases) {
    bodies.emplace_back();
    for (uint32_t handler : current.handlers) {
      bodies.back().push_back(&program.handlers[handler].body);
    }
  }
  ProgramFacts facts = survey(entry.kind(), bodies);
  const Hook& first = program.hooks[entry.cases[0].hooks[0]];
  const auto* raw = first.as<hook::RawTracepoint>();
  facts.never_passes_null = entry.kind().context == HookContext::system_call ||
                            (raw != nullptr && raw->never_passes_null);
  BpfProgram result{"entry_" + std::to_string(index), first.section(facts.has_typed_context),
                    program.handlers[entry.cases[0].handlers[0]].span};
  if (may_sleep(bodies, program.settings)) {
    result.section.insert(result.section.find('/'), ".s");
    // The runtime cannot wait for a program that sleeps, which a write without a pin relies on.
    // Only the long code has such writes.
    facts.is_large = true;
  }
  unit.ir.at(result.span);
  unit.ir.define_function({result.name, {Signature::integer}, result.section, true},
                          [&](const std::vector<Reg>& arguments) {
                            EntryWriter(unit, entry, bodies, arguments[0]).write(facts);
                            return entry.kind().program_result;
                          });
  return result;
}

BpfProgram define_service(Unit& unit, size_t index) {
  const Handoff& service = unit.program.services[index];
  const Node& body = service.body;
  Bodies bodies{{&body}};
  ProgramFacts facts = survey(hook::RawTracepoint::kind, bodies);
  facts.inputs = &service.inputs;
  BpfProgram result{"service_" + std::to_string(index), "raw_tp", body.span};
  unit.ir.at(result.span);
  auto write = [&](const std::vector<Reg>& arguments) {
    Frame frame(unit, arguments[0]);
    Outputs outputs(frame, bodies);
    Reg value = Emitter(frame, outputs, facts).run_body(body);
    store_value(unit, body.type, unit.shared(unit.program.mailbox_offset), value);
    frame.close(body.site, [&] { outputs.flush(); });
    return 0;
  };
  unit.ir.define_function({result.name, {Signature::integer}, result.section, true}, write);
  return result;
}

}  // namespace

std::vector<BpfProgram> define_programs(Unit& unit) {
  std::vector<BpfProgram> programs;
  for (const uint32_t index : unit.part.entries) programs.push_back(define_entry(unit, index));
  for (const uint32_t index : unit.part.services) programs.push_back(define_service(unit, index));
  return programs;
}

}  // namespace corescope
