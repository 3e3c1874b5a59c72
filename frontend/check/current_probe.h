// The probe whose block is being checked.
//
// A block is checked once for each of its hooks, since `args` differs from hook to hook. If the
// block turns out to use nothing that is particular to the hook, the result is shared by all the
// hooks of that kind, so `kprobe:vfs_* { @[func] = count(); }` is checked only once.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "frontend/check/environment.h"
#include "frontend/check/scoped.h"
#include "frontend/program/program.h"

namespace corescope {

struct FiredEvent;

struct Firing {
  const Hook* hook = nullptr;
  FiredEvent* event = nullptr;  // in the block of an event, which runs in its firer's hook
  uint32_t end_label = 0;
  bool is_one_of_many = false;  // so `probe` is looked up when it fires, and is not a constant
  bool is_specific = false;     // set once the block has used something particular to the hook
  bool uses_target = false;     // set once the block has used `target`
};

class CurrentProbe {
 public:
  CurrentProbe(const CheckEnvironment& environment, const Program& program)
      : environment_(environment), program_(program) {}

  // Makes `firing` the current one for as long as the result lives. A constant has none.
  Scoped<Firing*> enter(Firing* firing) { return {firing_, firing}; }

  bool in_kernel() const;
  const Hook* hook_if_any() const { return firing_ != nullptr ? firing_->hook : nullptr; }
  FiredEvent* event() const { return firing_ != nullptr ? firing_->event : nullptr; }

  // These throw if there is no probe; `what` is the script's word that needs one. `hook` is for
  // what all hooks of a kind have in common. `tie_to_hook` ties the block to this one hook.
  Firing& firing(const char* what) const;
  const Hook& hook(const char* what) const;
  const Hook& tie_to_hook(const char* what);

  // The fields of `args`. Whoever uses one that is not uniform must tie the block to the hook.
  std::vector<Argument> arguments() const;
  std::vector<Argument> declared_arguments() const;  // also those that cannot be read
  // Hook::name or Hook::func of the hook that fired.
  Node text_of(std::string Hook::* part);
  // The statement that leaves the probe's block.
  Node leave() const;
  void note_target_use();

 private:
  const CheckEnvironment& environment_;
  const Program& program_;
  Firing* firing_ = nullptr;
  std::shared_ptr<std::vector<std::string>> names_, functions_;  // of every hook, by its index
};

}  // namespace corescope
