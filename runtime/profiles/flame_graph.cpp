#include "runtime/profiles/flame_graph.h"

#include <algorithm>

#include "runtime/profiles/flame_picture.h"
#include "runtime/symbols/symbols.h"

namespace corescope {

void FlameGraphPrinter::loss(const LossRecord& record) {
  StackPrinter::loss(record);
  caption_.add_loss(record);
}

void FlameGraphPrinter::look_at(const std::vector<Symbol>& frames) {
  if (std::ranges::none_of(frames, &Symbol::is_interpreted)) return;
  bool runs_interpreted_frame = false;
  for (const Symbol& frame : frames) {
    if (!frame.is_interpreted && !frame.module.empty()) {
      if (runs_interpreted_frame) interpreter_files_.insert(frame.module);
      functions_by_file_[frame.module].insert(Renderer::function_name(frame));
    }
    runs_interpreted_frame = frame.is_interpreted;
  }
}

Comparison FlameGraphPrinter::compared(const Profile& profile) {
  Comparison stacks;
  if (!base_) {
    for (const auto& [path, weight] : profile)
      stacks.emplace_hint(stacks.end(), path, Weights{weight});
    return stacks;
  }
  stacks = compare_profiles(profile, *base_);
  const auto is_in_both = [](const auto& stack) {
    return stack.second.now > 0 && stack.second.before > 0;
  };
  if (!stacks.empty() && std::ranges::none_of(stacks, is_in_both)) {
    message(Severity::warning, {},
            "no stack is also in " + base_->name + "; was it made by the same script?");
  }
  return stacks;
}

void FlameGraphPrinter::write(const Profile& profile) {
  FlameGraph graph{.title = caption_.title(clock_->elapsed()),
                   .unit = unit(),
                   .losses = caption_.losses(),
                   .base_name = base_ ? base_->name : "",
                   .stacks = compared(profile)};
  for (const std::string& file : interpreter_files_) {
    graph.interpreter_functions.merge(functions_by_file_[file]);
  }
  write_flame_graph(graph, sink());
}

}  // namespace corescope
