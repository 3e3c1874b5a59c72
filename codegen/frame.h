// Allocates the memory that one firing needs for its variables and temporary values.
//
// Small values go on the BPF stack, but that has only 512 bytes, less than one traced string.
// Larger values go in a "scratch area", an element of an array map. Each CPU has several areas,
// because one probe can interrupt another. A firing claims an area just before it first needs one,
// so a firing that its predicate rejects usually pays nothing.
//
// The state of loops is kept in the area too. The verifier tracks the values on the stack but not
// those in a map, so every iteration then looks the same to it, and it checks the loop's body only
// once.
//
// A loop's body is a callback, so each nested loop takes one of the kernel's 8 levels of calls and
// some of its stack. In frugal mode, all the loops inside another share its callback instead, and
// the whole probe is put inside one. An inner loop ends each round by noting where to go on, and
// returning:
//
//   while (a) { A; while (b) { B; } C; }      callback: switch (take(resume_at)) {
//                                               case 0: if (!a) return STOP; A;
//                                               case 1: if (b) { B; resume_at = 1; return AGAIN; }
//                                                       C; return AGAIN; }
//
// No register survives that return, but frugal mode keeps every value in the area anyway.
#pragma once

#include <optional>

#include "codegen/unit.h"

namespace corescope {

// The start of a scratch area.
struct ScratchHeader {
  uint64_t claimed;
  uint64_t stream;  // a number that no other area has, in any part of the script
  // The fields from here on are set to zero when the area is claimed.
  uint64_t iterations;     // of all the firing's loops together
  uint64_t pending_label;  // 1 + the label of a Leave that is exiting callbacks, or 0
  uint64_t staged_bytes;
  uint64_t staged_outputs;
  uint64_t sent_part;
};

class Frame {
 public:
  // All memory that is allocated while a Mark exists is freed when the Mark is destroyed.
  class Mark {
   public:
    explicit Mark(Frame& frame);
    Mark(const Mark&) = delete;
    Mark& operator=(const Mark&) = delete;
    ~Mark();

   private:
    Frame& frame_;
    uint32_t stack_used_;
    uint32_t scratch_used_;
  };

  // How many bytes of stack a function may allocate. The rest of the 512 is left for the registers
  // that LLVM spills, and for the functions that this one calls.
  static constexpr uint32_t program_stack_budget = 256;
  static constexpr uint32_t small_stack_budget = 24;

  // Creates the frame of the function that is being built.
  Frame(Unit& unit, Reg context, uint32_t stack_budget);
  Frame(Unit& unit, Reg context)
      : Frame(unit, context, unit.frugal ? small_stack_budget : program_stack_budget) {}

  Reg context() const { return functions_.back().context; }
  size_t depth() const { return functions_.size() - 1; }  // of nested loop callbacks

  // Every `size` must be a multiple of 8. `temporary` uses the stack if it has room, and otherwise
  // the scratch area.
  Reg temporary(uint32_t size);
  Reg stack(uint32_t size);
  bool stack_has_room(uint32_t size) const;
  // Returns an offset to pass to `scratch`. Unlike an address, the offset is valid in every
  // callback.
  uint32_t reserve_scratch(uint32_t size);
  Reg scratch(uint32_t offset) const { return functions_.back().scratch + offset; }
  Reg word(Reg value);  // stores it in a temporary, and returns the address

  // A local that holds the element of this map that the current function read last, or zero. Only
  // the first few maps get one, since each doubles the paths that the verifier follows.
  std::optional<Reg> last_found(uint32_t map);

  // The time since the run began. The clock is read once in each function, so that the `dwell` of
  // one thread ends at the very instant at which that of the next begins.
  Reg instant(bool wants_short_code = false);

  // Defines a callback for bpf_loop (1 argument) or bpf_for_each_map_elem (3 arguments), which
  // shares this frame's context and scratch area. Pass `environment()` to the helper along with it.
  // The loop continues unless `body` returns 1, with `ir.finish(1)`.
  Reg callback(uint32_t arguments, const std::function<void(const std::vector<Reg>&)>& body);
  Reg environment();

  // Runs `round` again and again, until it jumps to `stop`. A loop that the kernel cuts off, after
  // `most_rounds`, is counted as a loss at `site`.
  static constexpr uint32_t most_rounds = 1 << 23;
  void loop(Reg site, const std::function<void(Block stop)>& round);

  // Emits the end of the function. If the firing claimed a scratch area, this runs `last` and then
  // releases the area.
  void close(Reg site, const Ir::Action& last = {});

  bool is_frequent = true;  // as in ProgramFacts, but not in a branch that is seldom taken
  Unit& unit;
  Ir& ir;

 private:
  struct Function {
    Reg context;
    Reg scratch;
    Reg environment;  // of a callback
    Reg stack;
    uint32_t stack_budget = 0;
    uint32_t stack_used = 0;
    uint32_t stack_peak = 0;
    std::map<uint32_t, Reg> last_found;
    std::optional<Reg> instant;  // a local, which is zero until the clock has been read
    // In a callback that inner loops share: the scratch offset of the number of the loop that is to
    // go on, and where the round of each starts.
    std::optional<uint32_t> resume_at;
    std::vector<std::pair<uint64_t, Block>> inner_loops;
  };

  void inner_loop(const std::function<void(Block stop)>& round);
  void share_with_inner_loops(uint32_t resume_at, const Ir::Action& body);

  Reg claim_scratch(Reg site, Block failed);

  std::vector<Function> functions_;
  uint32_t scratch_used_ = sizeof(ScratchHeader);
  uint32_t scratch_peak_ = sizeof(ScratchHeader);
};

void define_scratch_map(Unit& unit);

}  // namespace corescope
