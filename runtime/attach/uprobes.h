// Attaches the probes on programs and libraries. All are collected first, because probes that share
// an instruction must be attached in the right order.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "frontend/program/program.h"
#include "runtime/attach/attach.h"
#include "runtime/attach/mapping_watch.h"
#include "runtime/attach/overwrite_guard.h"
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
  Uprobes(const Uprobes&) = delete;
  Uprobes& operator=(const Uprobes&) = delete;
  ~Uprobes();

  // `code` is the descriptor of a loaded program, and `index` the hook's in Program::hooks.
  void add(int code, const Hook& hook, uint32_t index);
  void attach_all();
  std::vector<int> links();
  // These must stay open for as long as the links do.
  std::vector<int> guards() const { return guard_ ? guard_->descriptors() : std::vector<int>{}; }

  // What has happened to the probed files that kept probes from firing.
  std::vector<HookLoss> losses();
  // Call this when tracing has stopped. It gives the warnings that had to wait for the end.
  std::vector<std::string> conclude();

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
    const ProbedFile* file;
    hook::Breakpoint place;  // its path leads through the descriptor of `file`
    uint64_t semaphore;
    uint64_t cookie;
  };

  ProbedFile& file_at(const std::string& path);
  uint32_t watch_first_thread();
  void remove_all_links();
  void link_all(uint32_t pid);
  void link_together(std::span<const Probe> probes, uint32_t pid);
  int try_to_link(std::span<const Probe> probes, uint32_t pid);

  const Target& target_;
  Refused refused_;
  std::vector<Probe> probes_;
  ProbedFileList files_;
  std::map<std::string, ProbedFile*> files_by_path_;
  std::mutex links_mutex_;  // for the next two, which the guard's thread changes
  std::multimap<const ProbedFile*, Descriptor> links_;
  std::set<const ProbedFile*> overwritten_;
  Descriptor first_thread_;
  std::optional<Mapping> first_thread_page_;
  bool has_multi_links_ = false;
  bool is_confined_ = false;
  std::optional<OverwriteGuard> guard_;
  std::optional<MappingWatch> mappings_;
};

}  // namespace corescope
