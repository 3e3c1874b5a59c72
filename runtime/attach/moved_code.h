// Finds processes that have moved probed code to anonymous memory, and takes the breakpoints out.
//
// To get huge pages, some programs copy their code and map the copy at the same address. The kernel
// knows a uprobe by its file, so the probes no longer fire there. Worse, the copy has their
// breakpoints, and the kernel answers a breakpoint that it does not know with SIGTRAP.
//
// Nothing can stop a process at that moment without ptrace. But the kernel tells us of each new
// piece of executable memory. We then look at the process, and again after growing pauses, and put
// the file's bytes back. If it reaches a breakpoint first, we can only say why it died.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "runtime/attach/attach.h"
#include "runtime/attach/probed_file.h"
#include "runtime/attach/trap_log.h"

namespace corescope {

class MovedCode {
 public:
  // `is_traced` says whether the script wants the firings of a process.
  MovedCode(const ProbedFileList& files, std::function<bool(uint32_t pid)> is_traced)
      : files_(files), is_traced_(std::move(is_traced)) {}

  // Takes all the mappings of a process that was there before the run.
  void found_at_start(const std::vector<CodeMapping>& mappings);
  void follow(const CodeMapping& mapping);
  // Takes the looks that are due, or all that are planned. Gives the nanoseconds until the next.
  uint64_t look_at_processes(bool even_if_early);

  std::vector<HookLoss> losses();

 private:
  struct Plan {
    uint64_t due = 0;
    uint64_t pause = 0;     // before the look after that
    uint64_t earliest = 0;  // so that a JIT compiler does not keep us busy
  };
  struct Findings {
    std::set<uint32_t> movers;
    bool has_mended = false;
    bool cannot_mend = false;
    uint64_t traps = 0;
  };

  void look_at(const std::vector<CodeMapping>& mappings);
  void examine(const ProbedFile& file, uint64_t offset, uint32_t pid, uint64_t address);
  void explain_trap(uint64_t address);

  const ProbedFileList& files_;
  std::function<bool(uint32_t pid)> is_traced_;
  TrapLog traps_;
  std::map<uint32_t, Plan> plans_;
  // Where processes have had the probed files, and which processes have made code of their own.
  std::vector<CodeMapping> first_places_;
  std::deque<CodeMapping> latest_places_;
  std::deque<uint32_t> latest_makers_;
  std::map<const ProbedFile*, Findings> findings_;
};

}  // namespace corescope
