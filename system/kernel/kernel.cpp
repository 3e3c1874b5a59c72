// The running kernel, seen through sysfs, tracefs and perf events.
#include "system/kernel/kernel.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ctime>
#include <map>

#include "system/arch/processor.h"
#include "system/base/files.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/kernel/btf_file.h"
#include "system/kernel/event_placement.h"
#include "system/kernel/features.h"
#include "system/kernel/ftrace_switch.h"
#include "system/kernel/kallsyms.h"
#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

constexpr const char* btf_folder = "/sys/kernel/btf/";

// Uses the machine's mount of tracefs if there is one, and otherwise makes a private mount. That is
// attached to no folder, so nobody else sees it, and it ends when its descriptor is closed.
Descriptor open_tracefs() {
  // This must come before the mount. A kernel that is locked down from boot keeps no mount of its
  // own, and Linux 6.12 crashes when the last mount of tracefs goes away.
  if (const std::optional<Error> lockdown = find_lockdown()) throw Error(*lockdown);
  if (access("/sys/kernel/tracing/events", R_OK) == 0) {
    if (Descriptor folder(open("/sys/kernel/tracing", O_PATH | O_CLOEXEC)); folder) return folder;
  }
  const Descriptor context(fsopen("tracefs", FSOPEN_CLOEXEC));
  if (context && fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0) {
    if (Descriptor mount(fsmount(context.get(), FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY)); mount) {
      return mount;
    }
  }
  if (errno == EPERM || errno == EACCES) throw needs_root();
  throw_if_out_of_descriptors("open the kernel's tracefs");
  throw Error(fmt::format("cannot open the kernel's tracefs: {}", strerror(errno)),
              errno == ENODEV ? "use a kernel built with CONFIG_FTRACE" : "");
}

// Measures the rate of the time stamp counter against the kernel's raw clock. Two milliseconds are
// enough for four digits.
double measure_tsc_ghz() {
  if (!read_time_stamp_counter()) return 0;
  struct Instant {
    double ticks = 0, nanoseconds = 0;
  };
  const auto now = [] {
    Instant best;
    uint64_t narrowest = UINT64_MAX;
    // An interrupt may come between the two readings, so keep the closest of several pairs.
    for (int attempt = 0; attempt < 16; attempt++) {
      timespec time{};
      const uint64_t before = read_time_stamp_counter().value();
      clock_gettime(CLOCK_MONOTONIC_RAW, &time);
      const uint64_t width = read_time_stamp_counter().value() - before;
      if (width >= narrowest) continue;
      narrowest = width;
      best = {before + width / 2.0, time.tv_sec * 1e9 + time.tv_nsec};
    }
    return best;
  };
  const Instant start = now();
  usleep(2000);
  const Instant end = now();
  return std::round(1e3 * (end.ticks - start.ticks) / (end.nanoseconds - start.nanoseconds)) / 1e3;
}

class RunningKernel final : public Kernel {
 public:
  const Machine& machine() override { return this_machine(); }

  std::shared_ptr<btf> types(const std::string& module) override {
    if (const auto found = types_.find(module); found != types_.end()) return found->second;
    const std::shared_ptr<btf> base = module.empty() ? nullptr : types("");
    const std::string path = btf_folder + (module.empty() ? "vmlinux" : module);
    return types_[module] = share_btf(read_btf(path, base.get()), base);
  }

  std::vector<std::string> modules() override {
    std::vector<std::string> names = list_folder(btf_folder);
    std::erase(names, "vmlinux");
    return names;
  }

  std::vector<std::string> tracepoints(const std::string& pattern) override {
    if (tracepoints_.empty()) {
      tracepoints_ = split(tracing_file("available_events").value_or(""), '\n');
      std::erase(tracepoints_, "");
      std::sort(tracepoints_.begin(), tracepoints_.end());
    }
    std::vector<std::string> names;
    for (const std::string& name : tracepoints_) {
      if (glob_match(pattern, name)) names.push_back(name);
    }
    return names;
  }

  std::optional<std::string> tracepoint_format(const std::string& name) override {
    const std::vector<std::string> parts = split(name, ':');
    if (parts.size() != 2 || name.find_first_of("/.") != std::string::npos) return std::nullopt;
    return tracing_file(fmt::format("events/{}/{}/format", parts[0], parts[1]));
  }

  std::optional<std::string> tracing_file(const std::string& path) override {
    if (const auto found = files_.find(path); found != files_.end()) return found->second;
    if (!tracefs_) tracefs_ = open_tracefs();
    auto text = read_file(fmt::format("/proc/self/fd/{}/{}", tracefs_.get(), path));
    // Some hosts withhold function tracing even from root. Their other probes work all the same, so
    // such a file counts as missing.
    const bool is_refused = !text && (errno == EACCES || errno == EPERM);
    const bool may_be_withheld = errno == EPERM && path.find("filter") != std::string::npos;
    if (is_refused && (!may_be_withheld || find_lockdown())) throw needs_root();
    return files_[path] = std::move(text);
  }

  std::optional<uint64_t> symbol_address(const std::string& name) override {
    return kernel_symbol_address(name);
  }

  const std::vector<KernelFunction>& functions() override {
    if (functions_.empty()) functions_ = read_kernel_functions();
    return functions_;
  }

  uint64_t cgroup_id(const std::string& path) override {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
      throw Error(fmt::format("cannot read the cgroup {}: {}", path, strerror(errno)));
    }
    return status.st_ino;
  }

  std::optional<PerfEvent> counter(const std::string& name) override {
    const std::optional<PerfEvent> event = find_event(name);
    if (!event) return std::nullopt;
    const EventPlacement placement(*event);
    const std::vector<uint32_t> cpus = placement.among(online_cpus());
    if (cpus.empty()) return std::nullopt;
    perf_event_attr attributes = attributes_of(placement.on(cpus.front()).value_or(*event));
    attributes.disabled = true;
    if (open_event(attributes, -1, static_cast<int>(cpus.front()))) return event;
    if (errno == EACCES || errno == EPERM) throw needs_root();
    throw_if_out_of_descriptors("open the counter " + name);
    return std::nullopt;
  }

  std::vector<std::string> counters() override {
    std::vector<std::string> names = event_names();
    std::erase_if(names, [&](const std::string& name) { return !counter(name); });
    return names;
  }

  double tsc_ghz() override {
    if (!tsc_ghz_) tsc_ghz_ = measure_tsc_ghz();
    return *tsc_ghz_;
  }

  double base_ghz() override {
    const uint32_t stated = stated_base_mhz();
    return stated != 0 ? stated / 1e3 : tsc_ghz();
  }

  std::vector<uint32_t> online_cpus() override { return list_cpus("online"); }
  uint32_t possible_cpus() override { return list_cpus("possible").back() + 1; }

  uint32_t stack_frames() override {
    const auto limit = parse_number<uint32_t>(read_line("/proc/sys/kernel/perf_event_max_stack"));
    return std::min(limit.value_or(UINT32_MAX), Kernel::stack_frames());
  }

  bool has_jit() override { return read_line("/proc/sys/net/core/bpf_jit_enable") != "0"; }

  uint64_t pid_namespace() override {
    // The checker asks at each use of `pid`, and a process never changes its own PID namespace.
    static const uint64_t own = [] {
      constexpr uint64_t initial = 0xEFFFFFFC;  // the kernel's PROC_PID_INIT_INO
      struct stat file{};
      return stat("/proc/self/ns/pid", &file) != 0 || file.st_ino == initial ? 0 : file.st_ino;
    }();
    return own;
  }

  void forget() override {
    types_.clear();
    files_.clear();
    functions_ = std::vector<KernelFunction>();
    tracepoints_ = std::vector<std::string>();
  }

 private:
  Descriptor tracefs_;
  std::map<std::string, std::shared_ptr<btf>> types_;
  std::map<std::string, std::optional<std::string>> files_;
  std::vector<std::string> tracepoints_;
  std::vector<KernelFunction> functions_;
  std::optional<double> tsc_ghz_;
};

}  // namespace

bool Kernel::runs_trampolines() {
  return tracing_file("set_ftrace_filter") && !is_ftrace_switched_off();
}

uint32_t Kernel::stack_frames() { return PERF_MAX_STACK_DEPTH; }

std::unique_ptr<Kernel> running_kernel() { return std::make_unique<RunningKernel>(); }

std::shared_ptr<btf> kernel_types(Kernel& kernel) {
  if (std::shared_ptr<btf> types = kernel.types("")) return types;
  if (kernel.is_recording()) throw Error("a recording does not describe the kernel's types");
  throw explain_missing_btf(std::string(btf_folder) + "vmlinux");
}

}  // namespace corescope
