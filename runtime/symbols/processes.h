// Which file each process has, or had, at an address.
//
// Each fork and each exec starts an address space, and a pid keeps all of its own. A ProcessId
// picks the one that a stack was taken in. Within an address space, two files may have had an
// address in turn. A frame's mark tells which. Without one, the newer counts and is doubtful.
//
// A thread of its own follows the kernel's records, since the main thread may be blocked on its
// output. The public methods may be called while it does.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "runtime/symbols/perf_map.h"
#include "runtime/symbols/process_events.h"
#include "runtime/symbols/process_id.h"

namespace corescope {

struct Region {
  uint64_t start, end, offset;
  uint64_t time;
  std::shared_ptr<MappedFile> file;  // null for anonymous memory
};

// What a process has at an address.
struct Surroundings {
  std::optional<Region> inside;
  std::vector<Region> beside;  // if there is none: the nearest files below and above
  bool is_doubtful = false;    // another file was there at another time
  bool is_lost = false;        // there is no region, but we may have missed or forgotten it
};

class Processes {
 public:
  ~Processes();

  // Starts to record the mappings of `only_pids`, or of every process if there are none.
  void follow(const std::vector<uint32_t>& only_pids);
  // Says that the process is our child, and is about to run the command. Where addresses have few
  // random bits, as on arm64, the command's files often land where ours were. That is no reason to
  // doubt their names.
  void expect_exec(uint32_t pid);

  // `file_mark` is as in stack_frames.h.
  Surroundings look_up(const ProcessId& process, uint64_t address, uint32_t file_mark);
  // Null if the process is not known.
  std::shared_ptr<PerfMap> perf_map(const ProcessId& process);
  // The paths of the files whose code the process has, or had.
  std::vector<std::string> mapped_paths(const ProcessId& process);
  // The known processes, living or not, that have code at the address.
  std::vector<uint32_t> with_code_at(uint64_t address);
  // Whether `pid` is `ancestor`, or was seen to descend from it.
  bool is_in_family(uint32_t pid, uint32_t ancestor);

  // From now on, `forget_ended` also forgets the processes that ended more than `age` ago.
  void limit_age(uint64_t age);
  // Whether so many processes have come, or so much time has passed, that it is time to call
  // `forget_ended`.
  bool is_crowded();
  // Forgets the processes that ended longest ago, but none of `in_use`.
  void forget_ended(const std::vector<ProcessId>& in_use);

 private:
  struct AddressSpace {
    uint64_t since = 0;  // its fork or exec, or when it was first read from /proc
    uint64_t life = 0;   // the same in all address spaces of one process: `since` of the first
    uint32_t vdso_page = 0, executable = 0;  // as in ProcessId
    uint32_t parent = 0;
    std::vector<Region> regions;
    std::shared_ptr<PerfMap> perf_map;
    uint64_t read_at = 0;        // when it was last read from /proc
    uint64_t seen_ended_at = 0;  // by `forget_oldest`
    bool is_ours = false;        // corescope's own code, in the child of -c before its exec
    bool is_in_use = false;
  };

  void serve();
  void catch_up();
  void apply(const ProcessEvent& event);
  AddressSpace& begin_space(uint32_t pid, uint64_t time);
  AddressSpace* space_at(uint32_t pid, uint64_t time);
  std::vector<AddressSpace*> spaces_of(const ProcessId& process);
  Surroundings search(const ProcessId& process, uint64_t address, uint32_t file_mark);
  void read_all_from_proc();
  void read_from_proc(const ProcessId& process);
  void add(AddressSpace& space, const CodeMapping& mapping, uint64_t time);
  std::shared_ptr<MappedFile> file_of(const CodeMapping& mapping, uint64_t time, uint32_t parent);
  void forget_oldest(uint64_t age);

  std::optional<ProcessEvents> events_;
  std::unordered_set<uint32_t> only_pids_;
  uint64_t lost_at_ = 0;      // when the kernel last dropped records
  uint64_t read_all_at_ = 0;  // when `read_all_from_proc` last started
  std::unordered_map<uint32_t, std::vector<AddressSpace>> spaces_;  // by pid, oldest first
  std::map<std::tuple<uint64_t, uint64_t, std::string>, std::weak_ptr<MappedFile>> files_;
  size_t regions_added_ = 0;  // since `forget_oldest`
  uint64_t forgot_at_ = 0, greatest_age_ = UINT64_MAX;

  std::mutex mutex_;  // guards all of the above
  Descriptor stop_;
  std::thread thread_;
};

}  // namespace corescope
