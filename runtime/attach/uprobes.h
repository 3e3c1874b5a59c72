// Attaches the probes on programs and libraries. All are collected first, because probes that share
// an instruction must be attached in the right order.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "frontend/program/program.h"
#include "system/base/mapping.h"
#include "system/base/owned.h"

namespace corescope {

// The attach type that the program of a uprobe must be loaded with, or 0.
uint32_t uprobe_attach_type(const Target& target);

class Uprobes {
 public:
  // It is told of each hook that the kernel refuses, and may throw.
  using Refused = std::function<void(const Hook& hook, int error)>;

  Uprobes(const Target& target, Refused refused) : target_(target), refused_(std::move(refused)) {}

  // `code` is the descriptor of a loaded program, and `index` the hook's in Program::hooks.
  void add(int code, const Hook& hook, uint32_t index);
  void attach_all();
  const std::vector<Descriptor>& links() const { return links_; }

  // With -p the kernel confines the probes to the target, so that no other process pays for them.
  // But it knows the target by the first thread, which ends when another thread calls exec. This
  // descriptor then hangs up. It is -1 if no probe is confined.
  int first_thread() const { return first_thread_.get(); }
  // If the target lives on, puts the probes in every process. Their programs test the pid anyway.
  void outlive_first_thread();

 private:
  struct Probe {
    int code;
    const Hook* hook;
    hook::Breakpoint place;
    uint64_t semaphore;
    uint64_t cookie;
  };

  uint32_t watch_first_thread();
  void link_all(uint32_t pid);
  void link_together(std::span<const Probe> probes, uint32_t pid);

  const Target& target_;
  Refused refused_;
  std::vector<Probe> probes_;
  std::vector<Descriptor> links_;
  Descriptor first_thread_;
  std::optional<Mapping> first_thread_page_;
  bool has_multi_links_ = false;
  bool is_confined_ = false;
};

}  // namespace corescope
