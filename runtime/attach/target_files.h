// Checks that the probed files are the ones that the target runs. They were chosen beforehand, and
// nobody can foresee what a shell will start or what a program will pass to dlopen.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "runtime/attach/attach.h"
#include "runtime/attach/probed_file.h"
#include "runtime/symbols/process_events.h"

namespace corescope {

class TargetFiles {
 public:
  TargetFiles(const ProbedFileList& files, const Target& target);

  // Takes a mapping that was there before the run.
  void found_at_start(const CodeMapping& mapping);
  void follow(const std::vector<ProcessEvent>& events);

  // Nothing if the process has ended, and may have been in the target's cgroup.
  std::optional<bool> includes(uint32_t pid) const;

  // One for each file that the target ran in the place of a probed one.
  std::vector<HookLoss> losses(bool has_ended) const;
  // A sentence for each binary of the script that the target had no use for.
  std::vector<std::string> never_mapped() const;

 private:
  // What is known of the files that one name in the script stands for.
  struct Use {
    const ProbedFile* first = nullptr;
    bool is_mapped = false;
    std::string namesake;   // a file of the same name that the target has mapped
    bool is_meant = false;  // the script's name stands for the namesake too
  };

  bool concerns_probes(const CodeMapping& mapping) const;
  void note(const CodeMapping& mapping, bool is_new);

  const ProbedFileList& files_;
  const Target& target_;
  std::set<uint32_t> members_;
  std::map<std::string, Use> uses_;  // by the script's name for the binary
  bool has_run_ = false;
  bool missed_events_ = false;
};

}  // namespace corescope
