// What the command line and the script's `config` block decide before checking.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "frontend/types/type.h"

namespace corescope {

// What -p, -x, -L, --cgroup or -c names. All ids are those of our own PID namespace.
struct Target {
  std::vector<uint32_t> pids;  // those of -p or -x, the process of -L, or the child of -c
  uint32_t pid = 0;            // the only one of `pids`; 0 if there are none or several
  uint32_t tid = 0;            // -L
  std::string cgroup;          // --cgroup: the name as given, and its folder once it is found
  uint64_t cgroup_id = 0;
  // The processes that belong to the target at the start: `pids` or those in the cgroup, and with
  // --follow-forks their descendants too.
  std::vector<uint32_t> processes;
  bool is_child = false;
  bool limits_probes = false;  // true for -p, -L and --cgroup; for -c only if a setting says so
  bool follow_forks = false;
  std::vector<std::string> command;  // of the -c child, which has not started it yet
};

class Interposer;
struct Program;

// How an optional feature adds code of its own to a script, such as a message for each change of a
// map. Lowering applies it once the maps have their storage, and before it cuts out the handoffs.
struct Extension {
  void (*apply)(Program& program);
  uint32_t ring_bytes = 0;  // the least room that the ring needs for what it sends
};

struct Invocation {
  Target target;
  std::vector<std::string> arguments;          // $1, ... and the script's `argument`s
  std::map<std::string, std::string> options;  // by the script's own name; "true" for a flag
  std::vector<std::string> include_folders;    // -I
  std::vector<std::string> include_files;      // --include
  bool unsafe = false;
  std::vector<const Extension*> extensions;
  Interposer* interposer = nullptr;
};

// Scripts list the names that a function has in several kernels, so unless they say otherwise, a
// missing probe is only a warning if another of its block is there.
enum class MissingProbes { error, warn, ignore, error_if_alone };

// How `ustack` finds its frames: by unwind tables, or by the kernel's walk of frame pointers.
enum class UnwinderKind { dwarf, frame_pointers };

struct Settings {
  uint64_t max_map_keys = 131072;
  uint64_t max_strlen = 1024;
  uint64_t max_probes = 65536;
  uint64_t max_bpf_progs = 4096;
  uint64_t max_loop_iterations = 1048576;
  uint64_t max_cat_bytes = 10240;
  uint64_t max_join_arguments = 16;
  uint64_t max_unwind_megabytes = 128;
  uint64_t perf_rb_pages = 0;  // of the ring; 0 sizes it by the script's records
  uint64_t log_size = 1 << 24;
  bool cpp_demangle = true;
  bool show_debug_info = false;
  bool print_maps_on_exit = true;
  bool align_histograms = false;
  bool fast_paths = true;
  bool limit_to_command = false;
  bool early_returns = false;
  bool kernel_returns = false;
  bool warn_of_merged_functions = true;
  MissingProbes missing_probes = MissingProbes::error_if_alone;
  StackMode stack_mode = StackMode::bpftrace;
  UnwinderKind unwinder = UnwinderKind::dwarf;
  std::string cut_mark = "..";
  std::string license = "GPL";

  // The size of a traced string: the mark has room of its own.
  uint32_t marked_text_size() const { return max_strlen + cut_mark.size(); }
};

}  // namespace corescope
