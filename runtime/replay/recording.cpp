#include "runtime/replay/recording.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <future>

#include "runtime/maps/shared_memory.h"
#include "runtime/replay/perf_data.h"
#include "system/base/byte_reader.h"
#include "system/base/child_process.h"
#include "system/base/loadable_modules.h"
#include "system/base/numbers.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"
#include "system/kernel/kallsyms.h"
#include "system/kernel/tracepoint_format.h"

namespace corescope {
namespace {

Error damaged(const std::string& path) {
  return Error(fmt::format("the recording {} is cut short or damaged", path));
}

// By gzip, xz, zstd or bzip2.
bool is_compressed_file(std::string_view start) {
  return start.starts_with("\x1f\x8b") || start.starts_with("\3757zXZ") ||
         start.starts_with("\x28\xb5\x2f\xfd") || start.starts_with("BZh");
}

// The header of trace-cmd.dat.v6(5) is mostly copies of tracefs's files, each after its size.
template <typename Size>
std::string_view copied_file(ByteReader& header) {
  return header.bytes(header.read<Size>());
}

}  // namespace

Recording::Recording(std::string path) : path_(std::move(path)) {
  Descriptor file = open_regular_file(path_);
  if (!file) {
    throw Error(fmt::format("cannot read {}: {}", path_,
                            errno == ENOEXEC ? "it is not a regular file" : strerror(errno)));
  }
  std::string start(magic.size() + 3, '\0');  // then the version, a NUL and the byte order
  start.resize(std::max<ssize_t>(pread(file.get(), start.data(), start.size(), 0), 0));
  try {
    if (starts_like_perf_data(start)) {
      file_ = open_perf_data(std::move(file), path_);
      if (const std::string header = file_->header(); !header.empty()) parse_header(header);
    } else if (start.starts_with(magic)) {
      open_trace_cmd_file(start);
    } else if (is_compressed_file(start)) {
      throw Error(fmt::format("{} is compressed; unpack it first", path_));
    } else {
      throw Error(fmt::format("{} is not a trace-cmd recording, nor one of perf", path_),
                  "make one with `corescope --record FILE`, `trace-cmd record -e EVENT` or "
                  "`perf sched record`");
    }
  } catch (const ReadPastEnd&) {
    throw damaged(path_);
  }
}

void Recording::open_trace_cmd_file(std::string_view start) {
  ByteReader reader(start, magic.size());
  if (const std::string_view version = reader.bytes(2);
      version[1] != '\0' || (version[0] != '6' && version[0] != '7')) {
    throw Error(fmt::format("{} is not in version 6 or 7 of trace-cmd's format", path_));
  }
  if (reader.read<uint8_t>() != 0)
    throw Error(fmt::format("{} is from a big-endian machine", path_));
  auto* open_file =
      reinterpret_cast<OpenRecording*>(load_module("recording", "corescope_open_recording"));
  // The library crashes on some damaged files, so a child process tries to open the file first.
  parse_header(in_child([&] {
    const std::unique_ptr<TraceFile> file(open_file(path_.c_str()));
    return file ? file->header() : "";
  }));
  file_.reset(open_file(path_.c_str()));
  if (!file_) throw damaged(path_);
}

std::string Recording::in_child(const std::function<std::string()>& work) const {
  try {
    return run_in_child("the recording's reader", [&] {
      // The library prints some of its complaints, whatever its log level.
      const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
      dup2(nowhere.get(), STDOUT_FILENO);
      dup2(nowhere.get(), STDERR_FILENO);
      return work();
    });
  } catch (const CannotFork&) {
    throw;
  } catch (const Error&) {
    throw damaged(path_);
  }
}

void Recording::parse_header(std::string_view header) {
  ByteReader reader(header);
  reader.c_string();  // the magic and the version
  reader.skip(6);     // the byte order, and the sizes of a long and of a page
  for (int layouts = 0; layouts < 2; ++layouts) {  // of a page's header and of an event's
    reader.c_string();
    copied_file<uint64_t>(reader);
  }
  const auto read_formats = [&](std::string_view category) {
    for (auto count = reader.read<uint32_t>(); count > 0; --count) {
      const std::string_view format = copied_file<uint64_t>(reader);
      constexpr std::string_view opening = "name: ";
      if (!format.starts_with(opening)) throw damaged(path_);
      const auto name = format.substr(opening.size(), format.find('\n') - opening.size());
      formats_[fmt::format("{}:{}", category, name)] = format;
    }
  };
  read_formats("ftrace");
  for (auto count = reader.read<uint32_t>(); count > 0; --count) read_formats(reader.c_string());
  kallsyms_ = copied_file<uint32_t>(reader);
  printk_formats_ = copied_file<uint32_t>(reader);
  task_names_ = copied_file<uint64_t>(reader);
}

void Recording::read(const EventIds& wanted, const std::function<bool(const Batch&)>& take) const {
  const Mapping memory(2 * sizeof(Batch));
  auto* current = reinterpret_cast<Batch*>(memory.data());
  Batch* next = current + 1;
  const auto fill = [this](Batch* batch) {
    if (in_child([&] { return file_->read(*batch) ? "read" : ""; }).empty()) throw damaged(path_);
  };
  current->wanted = wanted;
  fill(current);
  // The next batch is read while this one is replayed, or afterwards if there can be no thread.
  for (; !current->has_ended; std::swap(current, next)) {
    memcpy(static_cast<void*>(next), current, offsetof(Batch, events));
    std::future<void> reading = std::async(fill, next);
    if (!take(*current)) return;
    reading.get();
  }
  take(*current);
}

uint64_t Recording::events_lost() const {
  uint64_t lost = 0;
  for (const std::string& line : split(file_->statistics(), '\n')) {
    for (const std::string_view label : {"overrun:", "commit overrun:", "dropped events:"}) {
      if (line.starts_with(label)) lost += labelled_number<uint64_t>(line, label).value_or(0);
    }
  }
  return lost;
}

std::vector<std::string> Recording::tracepoints(const std::string& pattern) {
  if (!occurring_) {
    read({}, [&](const Batch& batch) {
      occurring_ = batch.seen;
      return true;
    });
  }
  std::vector<std::string> names;
  for (const auto& [name, format] : formats_) {
    if (!glob_match(pattern, name)) continue;
    const uint64_t id = tracepoint_id(format);
    if (id < occurring_->size() && (*occurring_)[id]) names.push_back(name);
  }
  return names;
}

std::vector<uint32_t> Recording::online_cpus() {
  if (!busy_cpus_) busy_cpus_ = in_child([&] { return file_->busy_cpus(); });
  std::vector<uint32_t> cpus;
  for (uint32_t cpu = 0; cpu < busy_cpus_->size(); ++cpu) {
    if ((*busy_cpus_)[cpu] == '1') cpus.push_back(cpu);
  }
  return cpus;
}

std::optional<std::string> Recording::tracepoint_format(const std::string& name) {
  const auto found = formats_.find(name);
  return found != formats_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::string> Recording::tracing_file(const std::string& path) {
  return path == "printk_formats" ? std::optional(printk_formats_) : std::nullopt;
}

std::optional<uint64_t> Recording::symbol_address(const std::string& name) {
  return kernel_symbol_address(name, &kallsyms_);
}

}  // namespace corescope
