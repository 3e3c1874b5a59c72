#include "runtime/cli/target_notes.h"

#include <elf.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>
#include <vector>

#include "system/kernel/process_tree.h"

namespace corescope {
namespace {

// `-p $$` names the shell that started corescope, perhaps through sudo. Those children, and
// corescope's own, are not the ones that the user is missing.
bool has_other_descendants(const std::vector<uint32_t>& pids) {
  std::vector<uint32_t> family = pids;
  add_descendants(family);
  if (family.size() == pids.size()) return false;
  std::vector<uint32_t> ours{static_cast<uint32_t>(getpid())};
  add_descendants(ours);
  for (uint32_t pid = getppid(); pid != 0; pid = status_field(pid, "PPid")) ours.push_back(pid);
  family.erase(family.begin(), family.begin() + std::ssize(pids));
  return std::ranges::any_of(family,
                             [&](uint32_t pid) { return std::ranges::count(ours, pid) == 0; });
}

bool is_32_bit_program(const std::string& path) {
  std::array<char, EI_NIDENT> start{};
  std::ifstream(path).read(start.data(), start.size());
  return std::string_view(start.data(), SELFMAG) == ELFMAG && start[EI_CLASS] == ELFCLASS32;
}

bool names_system_call(const Hook& hook) { return hook.name.starts_with("tracepoint:syscalls:"); }

bool sees_32_bit_calls(const Hook& hook) {
  return hook.name.starts_with("tracepoint:raw_syscalls:") || hook.name.ends_with(":sys_enter");
}

void warn_of_32_bit_target(const Program& program) {
  if (std::ranges::none_of(program.hooks, names_system_call) ||
      std::ranges::any_of(program.hooks, sees_32_bit_calls)) {
    return;
  }
  const Target& target = program.target;
  for (const uint32_t pid : target.processes) {
    if (!is_32_bit_program(target.is_child ? target.command.front()
                                           : fmt::format("/proc/{}/exe", pid))) {
      continue;
    }
    fmt::print(stderr,
               "corescope: warning: process {} is a 32-bit program, for which the `syscalls` "
               "tracepoints do not fire; `raw_syscalls` sees its calls\n",
               pid);
    return;
  }
}

class TargetNotes : public Observer {
 public:
  ~TargetNotes() override {
    if (pids_.empty()) return;
    try {
      if (ended_children() > ended_before_ || has_other_descendants(pids_)) note_children();
    } catch (const std::exception& error) {
      fprintf(stderr, "corescope: warning: cannot look for children: %s\n", error.what());
    }
  }

  void observe(Runner& run) override {
    const Program& program = run.program();
    if (!run.options().warnings || program.kernel_entries.empty()) return;
    warn_of_32_bit_target(program);
    const Target& target = program.target;
    if (!target.limits_probes || target.is_child || target.follow_forks || target.tid != 0) return;
    if (target.pids.empty()) return;
    if (has_other_descendants(target.pids)) return note_children();
    pids_ = target.pids;
    ended_before_ = ended_children();
  }

 private:
  static void note_children() {
    fputs(
        "corescope: note: -p leaves out the target's child processes; add --follow-forks to trace "
        "them too\n",
        stderr);
  }

  uint64_t ended_children() const {
    uint64_t total = 0;
    for (const uint32_t pid : pids_) total += faults_of_ended_children(pid);
    return total;
  }

  std::vector<uint32_t> pids_;  // empty unless there is a need to look again at the end
  uint64_t ended_before_ = 0;
};

}  // namespace

std::unique_ptr<Observer> target_notes() { return std::make_unique<TargetNotes>(); }

}  // namespace corescope
