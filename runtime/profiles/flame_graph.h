// -f flamegraph: a profile as one self-contained SVG, with hover, zoom and search.
#pragma once

#include <optional>
#include <set>

#include "runtime/output/caption.h"
#include "runtime/profiles/base_profile.h"

namespace corescope {

class FlameGraphPrinter : public StackPrinter {
 public:
  using StackPrinter::StackPrinter;

  void compare_with(BaseProfile base) { base_ = std::move(base); }

  void use_clock(RunClock& clock) override { clock_ = &clock; }
  void use_subject(const std::string& subject) override { caption_.set_subject(subject); }
  void loss(const LossRecord& record) override;

 private:
  void look_at(const std::vector<Symbol>& frames) override;
  void write(const Profile& profile) override;

  Comparison compared(const Profile& profile);

  RunClock* clock_ = nullptr;
  Caption caption_;
  std::optional<BaseProfile> base_;
  // An interpreter is known by its file: the one whose code runs the interpreted frames.
  std::set<std::string> interpreter_files_;
  std::map<std::string, std::set<std::string>> functions_by_file_;
};

}  // namespace corescope
