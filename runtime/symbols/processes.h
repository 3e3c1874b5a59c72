// Which file each process has, or had, at an address.
//
// A stack does not say when it was taken, and may be printed long afterwards. So a process keeps
// the regions that it had before an exec, and where two regions overlap, the newer one counts.
#pragma once

#include <map>
#include <unordered_map>

#include "runtime/symbols/perf_map.h"
#include "runtime/symbols/process_events.h"

namespace corescope {

struct Region {
  uint64_t start, end, offset;
  uint64_t time;
  std::shared_ptr<MappedFile> file;
  bool replaced_another = false;
  bool is_ours = false;  // corescope's own code, in the child of -c before its exec
};

struct Process {
  std::vector<Region> regions;
  std::shared_ptr<PerfMap> perf_map;
  uint32_t parent = 0;
  uint64_t known_at = 0;  // when it was forked or read from /proc; 0 if neither was seen
};

class Processes {
 public:
  // Starts to record the mappings of `only_pid`, or of every process if that is 0. When the
  // descriptor that it gives is readable, call `catch_up`.
  int follow(uint32_t only_pid);
  // Says that the process is our child, and is about to run the command. Where addresses have few
  // random bits, as on arm64, the command's files often land where ours were. That is no reason to
  // doubt their names.
  void expect_exec(uint32_t pid);
  void catch_up();
  void follow_cpus() { events_->follow_cpus(); }
  // `missed` says that the caller did not find an address in the process, so that it may be worth
  // reading its mappings from /proc again.
  Process& get(uint32_t pid, bool missed);
  // The known processes, living or not, that have code at the address.
  std::vector<uint32_t> with_code_at(uint64_t address);
  // Whether `pid` is `ancestor`, or was seen to descend from it.
  bool is_in_family(uint32_t pid, uint32_t ancestor) const;

 private:
  void read_from_proc(uint32_t pid);
  void add(Process& process, const CodeMapping& mapping, uint64_t time);
  void forget_oldest();

  std::optional<ProcessEvents> events_;
  uint32_t only_pid_ = 0;
  uint64_t lost_at_ = 0;
  std::unordered_map<uint32_t, Process> processes_;
  std::map<std::tuple<uint64_t, uint64_t, std::string>, std::weak_ptr<MappedFile>> files_;
  size_t regions_added_ = 0;  // since forget_oldest
};

}  // namespace corescope
