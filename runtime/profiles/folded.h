// -f folded: a profile as one line for each stack, such as `main;parse;read 42`. Most tools that
// draw flame graphs read this format.
#pragma once

#include <algorithm>
#include <string>

#include "runtime/profiles/stack_printer.h"

namespace corescope {

class FoldedPrinter : public StackPrinter {
 public:
  using StackPrinter::StackPrinter;

 private:
  void write(const Profile& profile) override {
    for (const auto& [path, weight] : profile) {
      std::string line;
      for (PathStep frame : path) {
        std::ranges::replace(frame.name, ';', ':');  // the format has no way to escape it
        line += frame.name + ';';
      }
      line.back() = ' ';
      sink().write(line + std::to_string(weight) + '\n');
    }
  }
};

}  // namespace corescope
