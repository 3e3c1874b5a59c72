// -f flamegraph: a profile as one self-contained SVG, with hover, zoom and search.
#pragma once

#include "runtime/profiles/stack_printer.h"

namespace corescope {

class FlameGraphPrinter : public StackPrinter {
 public:
  using StackPrinter::StackPrinter;

 private:
  void write(const Profile& profile) override;
};

}  // namespace corescope
