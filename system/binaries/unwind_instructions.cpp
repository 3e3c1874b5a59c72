// Derives rules from the instructions of x86-64 code that has no unwind information, such as musl.
//
// A function starts with its return address on top of the stack. From there we follow each way
// through it, and keep track of how deep the stack is and where registers are saved:
//
//   push %rbx         depth 8
//   sub $32,%rsp      depth 16, rbx saved
//   call work         depth 48
//   add $32,%rsp
//   pop %rbx          depth 16
//   ret               depth 8, as it must be
//
// If two ways disagree about an instruction, or a `ret` comes at another depth, the whole function
// gets no rules. A stripped file does not say where its functions start. The target of a call is a
// start for certain. Any other code that no way has reached is tried as a function, and then as a
// case of the `switch` before it. Such a try counts only if the code bears it out: it returns,
// joins code that has rules, or makes a call with the stack aligned as the ABI demands.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "system/arch/stack_effect.h"
#include "system/binaries/function_flow.h"
#include "system/binaries/unwind_table.h"

namespace corescope {
namespace {

constexpr int32_t word_size = 8;
constexpr SavedRegister on_top_of_frame{place_near_cfa, -1};

bool is_same_place(SavedRegister one, SavedRegister other) {
  return one.place == other.place && one.where == other.where;
}

// A function's frame just before one of its instructions. Depths are in bytes below the CFA.
class FrameShape {
 public:
  // False if the caller can no longer be found, as after a switch to another stack.
  bool is_known() const { return is_outermost_ || depth_ || frame_depth_; }
  bool is_outermost() const { return is_outermost_; }
  bool can_return() const { return depth_ == word_size && has_return_address(); }
  bool can_call() const { return depth_ && *depth_ % 16 == 0 && has_return_address(); }

  bool is_misaligned() const { return depth_ && *depth_ % 16 != 0; }

  // The ABI has the first function of a thread set the frame pointer to zero. A function that was
  // called would have saved it first.
  bool starts_thread(const StackEffect& effect) const {
    return effect.kind == StackEffect::Kind::clear_frame_pointer && depth_ == word_size &&
           frame_pointer_.place == place_unchanged;
  }
  void become_outermost() { is_outermost_ = true; }

  void apply(const StackEffect& effect) {
    using Kind = StackEffect::Kind;
    const std::optional<int32_t> frame_depth = frame_depth_;
    overwrite(effect.written);
    switch (effect.kind) {
      case Kind::push:
        return push(effect.moved);
      case Kind::pop:
        return pop(effect.moved);
      case Kind::add:
        return move_to(depth_, -int64_t{effect.amount});
      case Kind::set_frame_pointer:
        // Optimised code also uses rbp as a pointer to a local variable.
        if (depth_ && frame_pointer_.place == place_near_cfa &&
            int64_t{*depth_} - effect.amount == -word_size * frame_pointer_.where) {
          frame_depth_ = *depth_ - effect.amount;
        }
        return;
      case Kind::use_frame_pointer:
        return move_to(frame_depth, -int64_t{effect.amount});
      case Kind::leave:
        move_to(frame_depth, 0);
        return pop(frame_pointer_register);
      case Kind::other:
        return depth_.reset();
      case Kind::none:
      case Kind::clear_frame_pointer:
        return;
    }
  }

  bool agrees_with(const FrameShape& other) const {
    if (is_outermost_ || other.is_outermost_) return is_outermost_ == other.is_outermost_;
    return is_same_place(return_address_, other.return_address_) &&
           ((depth_ && depth_ == other.depth_) ||
            (frame_depth_ && frame_depth_ == other.frame_depth_));
  }

  // Keeps only what holds on the other way too. True if that changes anything.
  bool meet(const FrameShape& other) {
    bool has_changed = false;
    for (const auto depth : {&FrameShape::depth_, &FrameShape::frame_depth_}) {
      if (!(this->*depth) || this->*depth == other.*depth) continue;
      (this->*depth).reset();
      has_changed = true;
    }
    for (const auto saved : {&FrameShape::frame_pointer_, &FrameShape::second_base_}) {
      if ((this->*saved).place == place_lost || is_same_place(this->*saved, other.*saved)) continue;
      this->*saved = {place_lost, 0};
      has_changed = true;
    }
    return has_changed;
  }

  FrameRule rule() const {
    if (is_outermost_) return {.kind = frame_outermost};
    if (!is_known()) return {};
    return {.kind = frame_plain,
            .base = frame_depth_ ? frame_pointer_register : stack_pointer_register,
            .offset = frame_depth_.value_or(depth_.value_or(0)),
            .return_address = return_address_,
            .frame_pointer = frame_pointer_,
            .second_base = second_base_};
  }

 private:
  bool has_return_address() const { return is_same_place(return_address_, on_top_of_frame); }

  bool holds_return_address(int number) const {
    return return_address_.place == place_register && return_address_.where == number;
  }

  // Null for a register that no walk needs.
  SavedRegister* saved(int number) {
    if (number == frame_pointer_register) return &frame_pointer_;
    return number == second_base_register ? &second_base_ : nullptr;
  }

  SavedRegister top() const {
    if (!depth_ || *depth_ / word_size > INT16_MAX) return {place_lost, 0};
    return {place_near_cfa, static_cast<int16_t>(-*depth_ / word_size)};
  }

  void move_to(std::optional<int32_t> from, int64_t distance) {
    constexpr int64_t deepest = 1 << 30;
    const int64_t depth = from.value_or(0) + distance;
    depth_.reset();
    if (from && depth >= 0 && depth < deepest && depth % word_size == 0) depth_ = depth;
    if (depth_ == 0 && has_return_address()) return_address_ = {place_lost, 0};
  }

  void overwrite(uint32_t registers) {
    const auto has = [&](int number) { return (registers >> number & 1) != 0; };
    if (has(frame_pointer_register)) frame_depth_.reset();
    for (const int number : {frame_pointer_register, second_base_register}) {
      if (has(number) && saved(number)->place == place_unchanged) *saved(number) = {place_lost, 0};
    }
    if (return_address_.place == place_register && has(return_address_.where)) {
      return_address_ = {place_lost, 0};
    }
  }

  void push(int number) {
    move_to(depth_, word_size);
    if (holds_return_address(number)) return_address_ = top();
    SavedRegister* place = saved(number);
    if (place != nullptr && place->place == place_unchanged) *place = top();
  }

  // `vfork` keeps its return address in a register, since the child overwrites the stack.
  void pop(int number) {
    if (depth_ == word_size) return_address_ = {place_register, static_cast<int16_t>(number)};
    SavedRegister* place = saved(number);
    if (place != nullptr && place->place == place_near_cfa && is_same_place(*place, top())) {
      *place = {};
    }
    move_to(depth_, -word_size);
  }

  std::optional<int32_t> depth_ = word_size;  // of the stack pointer
  std::optional<int32_t> frame_depth_;        // of the frame pointer, if it is in use as one
  SavedRegister return_address_ = on_top_of_frame;
  SavedRegister frame_pointer_{}, second_base_{};
  bool is_outermost_ = false;
};

// The PLT stubs, and the slots of the global offset table, that lead to the likes of `abort`.
std::set<uint64_t> imports_that_never_return(const ElfFile& file) {
  std::set<uint64_t> places;
  for (const auto& [address, slot] : DynamicLinking(file).slots) {
    if (is_import_that_never_returns(slot.symbol)) places.insert(address);
  }
  for (const char* name : {".plt", ".plt.sec", ".plt.got"}) {
    const GElf_Shdr section = file.section(name).value_or(GElf_Shdr{});
    const std::string stubs = file.read(section.sh_offset, section.sh_size);
    for (size_t at = 0; at < stubs.size(); at += section.sh_entsize == 8 ? 8 : 16) {
      const std::optional<uint64_t> slot = x86_64_instructions.slot_of_stub(
          std::string_view(stubs).substr(at, longest_stub), section.sh_addr + at);
      if (slot && places.contains(*slot)) places.insert(section.sh_addr + at);
    }
  }
  return places;
}

class RuleDeriver {
 public:
  RuleDeriver(const std::vector<CodeBytes>& code, std::set<uint64_t> dead_ends)
      : dead_ends_(std::move(dead_ends)) {
    for (const CodeBytes& piece : code) decode(piece);
    link_steps();
    // A try that fails is made again from each later block, which odd code could make quadratic.
    visits_left_ = 32 * steps_.size();
    find_which_calls_return();
    find_functions_after_calls();
    find_which_calls_return();
  }

  UnwindTable run() {
    for (size_t index = 0; index < steps_.size(); ++index) {
      if (steps_[index].starts_function) try_from(index, FrameShape(), true);
    }
    std::optional<FrameShape> at_switch;
    for (size_t index = 0; index < steps_.size(); ++index) {
      const Step& step = steps_[index];
      if (step.starts_function) at_switch.reset();
      if (!step.shape && step.starts_block) {
        if (try_from(index, FrameShape(), false)) {
          if (steps_[index].effect.kind == StackEffect::Kind::push) at_switch.reset();
        } else if (at_switch) {
          try_from(index, *at_switch, false);
        }
      }
      // A jump with no frame is a tail call, or its cases pass for functions.
      if (step.flow == Flow::indirect_jump && step.shape && !step.shape->can_return()) {
        at_switch = step.shape;
      }
    }
    UnwindTable table;
    for (const Step& step : steps_) {
      table.add(step.address, step.shape ? step.shape->rule() : FrameRule{});
      table.add(step.address + step.size, {});
    }
    return table;
  }

 private:
  using Flow = Instruction::Flow;
  static constexpr uint32_t elsewhere = UINT32_MAX;  // in code that we were not given

  // One instruction. `next` and `target` are places in `steps_`.
  struct Step {
    uint64_t address, target_address;
    StackEffect effect;
    uint8_t size;
    Flow flow;
    bool is_padding;
    bool leads_to_dead_end;
    bool starts_function = false;
    bool starts_block = false;  // the instruction before it does not lead to it
    bool may_return = false;    // some way leads from it to the function's caller
    uint32_t next = elsewhere, target = elsewhere;
    std::optional<FrameShape> shape;
  };

  // Assembly keeps tables among its code, and those soon give themselves away.
  void decode(const CodeBytes& code) {
    constexpr size_t instructions_per_error = 256;
    constexpr size_t errors_in_any_code = 16;
    const size_t first = steps_.size();
    size_t errors = 0;
    for (size_t at = 0; at < code.bytes.size();) {
      const std::string_view rest = std::string_view(code.bytes).substr(at);
      const std::optional<Instruction> one = x86_64_instructions.decode(rest, code.address + at);
      if (!one) {
        if (++errors > errors_in_any_code + (steps_.size() - first) / instructions_per_error)
          return;
        ++at;
        continue;
      }
      steps_.push_back(
          {.address = one->address,
           .target_address = one->target,
           .effect = x86_64_stack_effect(*one, rest.substr(0, one->size)),
           .size = one->size,
           .flow = one->flow,
           .is_padding = one->is_padding,
           .leads_to_dead_end = dead_ends_.contains(one->target != 0 ? one->target : one->data)});
      at += one->size;
    }
  }

  void link_steps() {
    for (uint32_t index = 0; index < steps_.size(); ++index) {
      Step& step = steps_[index];
      if (index + 1 < steps_.size() && steps_[index + 1].address == step.address + step.size) {
        step.next = index + 1;
      }
      if (step.target_address == 0) continue;
      const auto target = std::ranges::lower_bound(steps_, step.target_address, {}, &Step::address);
      if (target == steps_.end() || target->address != step.target_address) continue;
      step.target = target - steps_.begin();
      target->starts_function |= step.flow == Flow::call;
    }
  }

  bool may_return(uint32_t index) const { return index == elsewhere || steps_[index].may_return; }

  // What follows a call that never returns is other code, with another frame. Each round learns of
  // one more level of calls.
  void find_which_calls_return() {
    constexpr int most_rounds = 64;
    for (Step& step : steps_) step.may_return = false;
    bool has_changed = true;
    for (int round = 0; has_changed && round < most_rounds; ++round) {
      has_changed = false;
      for (size_t index = steps_.size(); index-- > 0;) {
        Step& step = steps_[index];
        if (step.may_return) continue;
        const bool leaves = step.flow == Flow::returns || step.flow == Flow::indirect_jump;
        step.may_return = leaves || (jumps(step) && may_return(step.target)) ||
                          (goes_on(step) && may_return(step.next));
        has_changed |= step.may_return;
      }
    }
    bool is_cut_off = true;
    for (Step& step : steps_) {
      step.starts_block = is_cut_off && !step.is_padding;
      is_cut_off = (is_cut_off && step.is_padding) || !goes_on(step) || step.next == elsewhere;
    }
  }

  // A callee that is elsewhere may never return, though we do not know its name. Code that really
  // follows a call has a frame to take down, so if it passes for a function, it is one.
  void find_functions_after_calls() {
    for (size_t index = steps_.size(); index-- > 0;) {
      if (steps_[index].flow != Flow::call || !goes_on(steps_[index])) continue;
      const uint32_t code = past_padding(steps_[index].next);
      if (code != elsewhere && explore(code, FrameShape(), false)) {
        steps_[code].starts_function = true;
      }
    }
  }

  uint32_t past_padding(uint32_t index) const {
    while (index != elsewhere && steps_[index].is_padding) index = steps_[index].next;
    return index;
  }

  static bool jumps(const Step& step) {
    return step.flow == Flow::jump || step.flow == Flow::branch;
  }

  bool goes_on(const Step& step) const {
    if (step.flow != Flow::call) return step.flow == Flow::next || step.flow == Flow::branch;
    if (step.leads_to_dead_end) return false;
    const uint32_t code = past_padding(step.next);
    return may_return(step.target) && (code == elsewhere || !steps_[code].starts_function);
  }

  // One attempt to give shapes to all the code that a start leads to.
  struct Attempt {
    std::map<uint32_t, FrameShape> shapes;
    std::vector<uint32_t> pending;
    // A callee that is elsewhere may never return, so what follows a call is visited last, and
    // yields to any other way that has reached it.
    std::vector<uint32_t> calls;
    bool is_borne_out = false;
    bool has_failed = false;
  };

  void arrive(Attempt& attempt, uint32_t index, const FrameShape& shape, bool after_call) const {
    if (index == elsewhere || !shape.is_known()) return;
    const Step& step = steps_[index];
    bool agrees = true;
    if (step.shape) {
      agrees = step.shape->agrees_with(shape);
      attempt.is_borne_out |= agrees && !after_call;
    } else if (step.starts_function && !shape.can_return()) {
      agrees = false;
    } else if (const auto [known, is_new] = attempt.shapes.try_emplace(index, shape); is_new) {
      attempt.pending.push_back(index);
    } else {
      agrees = known->second.agrees_with(shape);
      if (agrees && known->second.meet(shape)) attempt.pending.push_back(index);
    }
    attempt.has_failed |= !agrees && !after_call && !shape.is_outermost();
  }

  void visit(Attempt& attempt, uint32_t index, bool is_certain) const {
    const Step& step = steps_[index];
    FrameShape shape = attempt.shapes.at(index);
    if (is_certain && shape.starts_thread(step.effect)) {
      shape.become_outermost();
      attempt.shapes[index] = shape;
    }
    shape.apply(step.effect);
    attempt.has_failed |= !is_certain && !shape.is_known();
    if (step.flow == Flow::returns) {
      (shape.can_return() ? attempt.is_borne_out : attempt.has_failed) = true;
    } else if (step.flow == Flow::call) {
      attempt.is_borne_out |= shape.can_call();
      attempt.has_failed |= !is_certain && shape.is_misaligned();
      if (goes_on(step)) attempt.calls.push_back(index);
    } else {
      if (jumps(step)) arrive(attempt, step.target, shape, false);
      if (goes_on(step)) arrive(attempt, step.next, shape, false);
      attempt.is_borne_out |= jumps(step) && step.target == elsewhere && shape.can_return();
    }
  }

  void return_from_call(Attempt& attempt, uint32_t call) const {
    FrameShape shape = attempt.shapes.at(call);
    shape.apply(steps_[call].effect);
    const uint32_t code = past_padding(steps_[call].next);
    if (code == elsewhere) return;
    const bool is_taken = steps_[code].shape || attempt.shapes.contains(code);
    arrive(attempt, is_taken ? code : steps_[call].next, shape, true);
  }

  std::optional<Attempt> explore(uint32_t start, const FrameShape& shape, bool is_certain) {
    Attempt attempt{.is_borne_out = is_certain};
    arrive(attempt, start, shape, false);
    while (!attempt.pending.empty() || !attempt.calls.empty()) {
      if (visits_left_ == 0) return std::nullopt;
      --visits_left_;
      const bool is_call = attempt.pending.empty();
      std::vector<uint32_t>& list = is_call ? attempt.calls : attempt.pending;
      const uint32_t index = list.back();
      list.pop_back();
      is_call ? return_from_call(attempt, index) : visit(attempt, index, is_certain);
      if (attempt.has_failed) return std::nullopt;
    }
    return attempt.is_borne_out ? std::optional(std::move(attempt)) : std::nullopt;
  }

  bool try_from(uint32_t start, const FrameShape& shape, bool is_certain) {
    const std::optional<Attempt> attempt = explore(start, shape, is_certain);
    if (!attempt) return false;
    for (const auto& [index, found] : attempt->shapes) steps_[index].shape = found;
    return true;
  }

  std::set<uint64_t> dead_ends_;  // callees that never return
  std::vector<Step> steps_;       // by address
  size_t visits_left_ = 0;
};

}  // namespace

UnwindTable rows_of_instructions(const ElfFile& file, const std::vector<CodeBytes>& code) {
  if (native_processor.elf_machine != EM_X86_64) return {};
  // Nearly every file has a few hundred bytes of start-up code without rules. That is not worth
  // reading all of its imports for.
  constexpr size_t start_up_code = 1024;
  size_t bytes = 0;
  for (const CodeBytes& piece : code) bytes += piece.bytes.size();
  return RuleDeriver(code,
                     bytes > start_up_code ? imports_that_never_return(file) : std::set<uint64_t>())
      .run();
}

}  // namespace corescope
