// A file of --record, which stands in for the kernel and for the files that name addresses. Opening
// it reads it through once, and keeps all but the firings. Everything here throws Error.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "runtime/recordings/firings.h"
#include "runtime/replay/recorded_kernel.h"
#include "system/base/owned.h"

namespace corescope {

class StoredRun : public RecordedKernel, public RecordedNames {
 public:
  StoredRun(Descriptor file, std::string path);

  const std::string& path() const { return path_; }
  const recording::Contents& contents() const { return contents_; }
  const recording::Event* find_event(const std::string& name) const;
  const std::vector<uint64_t>& counts() const { return counts_; }  // of records, by event

  // By tid, the process of the first thread that has a firing under it, or 0.
  const std::vector<uint32_t>& processes() const { return processes_; }

  // These times count from the start of the recorded run. Only a window starts later than at 0.
  uint64_t from() const { return contents_.number("from"); }
  uint64_t until() const { return until_; }
  bool is_cut() const { return contents_.fact("finished").empty(); }
  // What a clock read at that start.
  uint64_t origin(int clock) const;

  // Gives the firings in their order, for as long as `take` returns true.
  void read(const std::function<bool(const recording::Firing&)>& take) const;

  Symbol kernel(uint64_t address) override;
  std::vector<Symbol> user(const ProcessId& process, uint64_t address,
                           bool is_return_address) override;
  uint64_t unnamed_addresses() const { return unnamed_.size(); }

  const Machine& machine() override { return machine_; }
  std::vector<std::string> tracepoints(const std::string& pattern) override;
  std::optional<std::string> tracepoint_format(const std::string& name) override;
  std::optional<std::string> tracing_file(const std::string& path) override;
  uint64_t cgroup_id(const std::string& path) override;
  uint32_t possible_cpus() override { return contents_.number("possible_cpus"); }
  std::vector<uint32_t> online_cpus() override { return contents_.numbers("online_cpus"); }

  // What the recorded script has asked of this is among the file's constants.
  std::optional<uint64_t> symbol_address(const std::string& /*name*/) override { return {}; }

 private:
  void survey();
  void reach(uint64_t time);
  void survey_firings(std::string_view chunk);
  std::vector<Symbol> frames_at(const recording::Place& place);

  Descriptor file_;
  std::string path_;
  recording::Contents contents_;
  Machine machine_;
  std::vector<uint64_t> counts_;
  std::vector<uint32_t> processes_;
  size_t chunks_ = 0;  // the file may still be growing
  uint64_t until_ = 0;
  std::set<recording::Place> unnamed_;
};

}  // namespace corescope
