// The code that --stats adds to a script. Each block gets up to four marks:
//
//   entered;
//   { if (not in the target) leave;  tested;  if (!predicate) leave;  held;  the body }
//   left;
//
// The checker puts in `tested` and `held`, as notices. Lowering adds the other two, once it has
// chosen the hooks and the maps' storage, so the script is measured as it would run without them.
// In user space the marks stay notices, which the observer counts. In the kernel each becomes an
// addition to a word that its CPU has in the shared memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frontend/interposer/interposer.h"
#include "frontend/program/program.h"

namespace corescope {

// The count of `left` is of the nanoseconds since `entered`.
enum class Mark : uint8_t { entered, tested, held, left };
constexpr size_t mark_kinds = 4;

// A mark's notice has the operands (this, its row, its Mark).
constexpr uint64_t stats_notice = 0x7374617473;

// Nothing unless the node is the notice of a mark.
std::optional<size_t> marked_row(const Node& node);

// The name of the map in which the kernel counts a mark.
std::string counter_name(size_t row, Mark mark);

// One line of the report: a block under one of its probes, or under all if it has many.
struct StatsRow {
  std::string probe;
  Span place;  // of the block; in stdlib/ if it is a library's
  bool is_event = false;
};

class BlockMarker : public Interposer {
 public:
  explicit BlockMarker(Interposer* inner) : inner_(or_none(inner)) {}

  std::vector<Hook> hooks(Checker& checker, const ast::Probe& block, const ast::ProbeName& name,
                          const Resolve& usual) override {
    return inner_.hooks(checker, block, name, usual);
  }
  Node predicate(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node body(Checker& checker, const ast::Probe& block, const Check& usual) override;
  Node expression(Checker& checker, const ast::Expr& expr, const Check& usual) override {
    return inner_.expression(checker, expr, usual);
  }
  void finish(CheckedScript& script) override { inner_.finish(script); }
  std::optional<Error> cause_of_errors() override { return inner_.cause_of_errors(); }

  std::vector<StatsRow> rows;

 private:
  size_t row_of(Checker& checker, const ast::Probe& block);

  Interposer& inner_;
  bool is_tested_ = false;  // the last predicate has got a mark
  std::map<std::pair<const ast::Probe*, std::string>, size_t> numbers_;
};

extern const Extension count_marks;

}  // namespace corescope
