// A recording by trace-cmd or perf, which stands in for the kernel. Everything here throws Error.
#pragma once

#include <functional>
#include <map>

#include "runtime/replay/recorded_kernel.h"
#include "runtime/replay/trace_file.h"

namespace corescope {

class Recording : public RecordedKernel {
 public:
  static constexpr std::string_view magic = "\027\010Dtracing";

  explicit Recording(std::string path);

  // Gives the file's events of these kinds in batches, for as long as `take` returns true.
  void read(const EventIds& wanted, const std::function<bool(const Batch&)>& take) const;

  const std::string& kallsyms() const { return kallsyms_; }
  const std::string& task_names() const { return task_names_; }  // lines of "TID NAME"
  const std::string& path() const { return path_; }
  Sampling sampling() const { return file_->sampling(); }
  std::string clock() const { return file_->clock(); }
  uint64_t events_lost() const;  // as the kernel counted them when the recording ended

  const Machine& machine() override;
  uint64_t cgroup_id(const std::string& path) override;

  // Only those that occur: a file often has the format of every event.
  std::vector<std::string> tracepoints(const std::string& pattern) override;
  std::optional<std::string> tracepoint_format(const std::string& name) override;
  std::optional<std::string> tracing_file(const std::string& path) override;
  std::optional<uint64_t> symbol_address(const std::string& name) override;
  uint32_t possible_cpus() override { return file_->cpus(); }
  std::vector<uint32_t> online_cpus() override;  // those that have events

 private:
  void open_trace_cmd_file(std::string_view start);
  void parse_header(std::string_view header);
  std::string in_child(const std::function<std::string()>& work) const;

  std::string path_;
  std::unique_ptr<TraceFile> file_;
  std::map<std::string, std::string> formats_;  // by "category:name"
  std::string kallsyms_, printk_formats_, task_names_;
  std::optional<Machine> machine_;
  std::optional<EventIds> occurring_;
  std::optional<std::string> busy_cpus_;
};

}  // namespace corescope
