// A routine is the form in which the evaluator runs a handler: a flat list of steps that work on
// registers. `if ($n + 1 != 5) { print($n); }` is:
//
//   0  r2 = r0 + r1             r0 is $n, and r1 and r3 hold the constants
//   1  if r2 == r3, jump to 3
//   2  print(r0)
//
// A register is a Value of one type, made before the first run. A step is a closure that points
// straight at its registers, so it decides nothing about types, and a string reuses its memory.
#pragma once

#include <deque>
#include <functional>

#include "runtime/evaluate/operations.h"

namespace corescope {

struct Routine {
  struct Step {
    std::function<bool()> work;  // true to jump. A step with no work always jumps
    uint32_t target = 0;
  };

  // Translates a tree. Both arguments must outlive the routine.
  Routine(const Node& body, Operations& operations);

  void run() const {
    const Step* const first = steps.data();
    for (const Step *step = first, *end = first + steps.size(); step != end;) {
      step = !step->work || step->work() ? first + step->target : step + 1;
    }
  }

  std::deque<Value> registers;  // a deque never moves its elements
  std::vector<Step> steps;
};

}  // namespace corescope
