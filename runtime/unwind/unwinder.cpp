#include "runtime/unwind/unwinder.h"

#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include "runtime/symbols/moved_code.h"
#include "runtime/unwind/kernel_layout.h"
#include "system/base/byte_reader.h"
#include "system/binaries/file_warnings.h"
#include "system/binaries/needed_files.h"

namespace corescope {
namespace {

// The limits on files that are loaded only in case a probe meets them. A table takes about a
// twentieth of its file's size.
constexpr uint64_t largest_file_in_case = uint64_t{32} << 20;
constexpr uint64_t all_files_in_case = uint64_t{256} << 20;

// The ways to a mapped file, best first. The link needs root, and the last works after an exit.
std::array<std::string, 3> paths_to(const CodeMapping& mapping) {
  return {mapping.link(), fmt::format("/proc/{}/root{}", mapping.pid, mapping.path), mapping.path};
}

uint64_t size_of_file(const CodeMapping& mapping) {
  for (const std::string& path : paths_to(mapping)) {
    struct stat status{};
    if (stat(path.c_str(), &status) == 0) return status.st_size;
  }
  return 0;
}

}  // namespace

void Unwinder::free_ring(ring_buffer* ring) { ring_buffer__free(ring); }

Unwinder::Unwinder(const Program& program, const std::vector<uint32_t>& other_pids,
                   bpf_object* object, Kernel& kernel,
                   std::unique_ptr<InterpreterFrames> interpreter)
    : target_(program.target),
      interpreter_(std::move(interpreter)),
      tables_(object, kernel_layout(kernel), *interpreter_),
      followed_(other_pids.begin(), other_pids.end()),
      stop_(eventfd(0, EFD_CLOEXEC)) {
  const auto take = [](void* self, void* message, size_t size) {
    auto& unwinder = *static_cast<Unwinder*>(self);
    unwinder.take_notice({static_cast<char*>(message), size});
    return --unwinder.notices_left_ == 0 ? -EAGAIN : 0;
  };
  notices_.reset(ring_buffer__new(bpf_object__find_map_fd_by_name(object, "unwind_notices"), take,
                                  this, nullptr));
  if (!notices_ || !stop_) {
    throw Error(fmt::format("cannot listen to the stack walker: {}", strerror(errno)));
  }
  load_ahead(program);
  thread_ = std::thread([this] { serve(); });
}

void Unwinder::describe_frames_to(Symbols& symbols) {
  symbols.name_interpreted_frames([this](uint64_t frame) {
    const std::scoped_lock lock(mutex_);
    read_notices();  // the probe described the frame before it sent the stack
    return interpreter_->name(frame);
  });
  symbols.find_outer_frames([this](uint64_t stand_in) {
    const std::scoped_lock lock(mutex_);
    if (!outer_frames_.contains(stand_in)) read_notices();
    const auto found = outer_frames_.find(stand_in);
    return found != outer_frames_.end() ? found->second : std::vector<uint64_t>();
  });
}

Unwinder::~Unwinder() {
  eventfd_write(stop_.get(), 1);
  thread_.join();
  read_notices();  // for their warnings
}

void Unwinder::load_ahead(const Program& program) {
  std::set<std::vector<std::string>> commands;
  if (target_.is_child) commands.insert(target_.command);
  for (const Hook& hook : program.hooks) {
    if (const auto* code = hook.as<hook::UserCode>()) commands.insert({code->path});
  }
  for (const std::vector<std::string>& command : commands) {
    for (const std::string& file : files_needed_by(command)) tables_.add(file, file);
  }
  // The child of -c is still a copy of this process, and has the C library that it will need.
  followed_.insert(target_.processes.begin(), target_.processes.end());
  for (const uint32_t pid : followed_) load_process(pid);
  // An iterator meets each thread only once, so a table that came later would be of no use to it.
  if (target_.processes.empty()) {
    load_running_processes(std::ranges::any_of(program.hooks, &Hook::is<hook::Iterator>));
  }
}

// The newest come first: they are the likeliest to be what the script is about.
void Unwinder::load_running_processes(bool whatever_the_size) {
  std::vector<uint32_t> pids = running_processes();
  std::ranges::sort(pids, std::greater());
  std::set<std::pair<uint64_t, uint64_t>> seen;
  uint64_t bytes_left = all_files_in_case;
  for (const uint32_t pid : pids) {
    for (const CodeMapping& mapping : original_code_mappings(pid)) {
      if (mapping.inode == 0 || !seen.emplace(mapping.device, mapping.inode).second) continue;
      const uint64_t size = whatever_the_size ? 0 : size_of_file(mapping);
      if (size > std::min(bytes_left, largest_file_in_case)) continue;
      if (!whatever_the_size && tables_.is_half_full()) return;
      bytes_left -= size;
      load(mapping);
    }
  }
}

// A path may lead to another file than was mapped. That does no harm, since a table is filed under
// the identity of the file that it was made from.
bool Unwinder::load(const CodeMapping& mapping) {
  if (mapping.inode == 0) return false;
  const std::string root = fmt::format("/proc/{}/root", mapping.pid);
  return std::ranges::any_of(paths_to(mapping), [&](const std::string& path) {
    return tables_.add(path, mapping.path, root);
  });
}

void Unwinder::load_process(uint32_t pid) {
  for (const CodeMapping& mapping : original_code_mappings(pid)) load(mapping);
}

void Unwinder::serve() {
  prepare_thread_for_process_events();
  std::array<pollfd, 3> sources{{{stop_.get(), POLLIN},
                                 {events_.descriptor(), POLLIN},
                                 {ring_buffer__epoll_fd(notices_.get()), POLLIN}}};
  try {
    while (poll(sources.data(), sources.size(), -1) < 0 || sources[0].revents == 0) {
      const std::scoped_lock lock(mutex_);
      follow_processes();
      read_notices();
      load_wanted();
    }
  } catch (const std::exception& error) {
    warn_about_file(fmt::format("no more unwind tables can be loaded: {}", error.what()));
  }
}

void Unwinder::follow_processes() {
  const bool follows_children =
      target_.follow_forks || !target_.limits_probes || target_.cgroup_id != 0;
  events_.follow_cpus();
  for (const ProcessEvent& event : events_.take()) {
    const CodeMapping& mapping = event.mapping;
    switch (event.kind) {
      case ProcessEvent::Kind::fork:
        if (followed_.contains(event.parent) && follows_children) {
          followed_.insert(mapping.pid);
        } else {
          followed_.erase(mapping.pid);
        }
        break;
      case ProcessEvent::Kind::map:
        if (followed_.contains(mapping.pid) || (target_.pids.empty() && !tables_.is_half_full() &&
                                                size_of_file(mapping) <= largest_file_in_case)) {
          load(mapping);
        }
        break;
      case ProcessEvent::Kind::exec:  // the new program's mappings follow
      case ProcessEvent::Kind::lost:  // a probe will ask for what we missed
        break;
    }
  }
}

// Probes may send notices as fast as we read them, so a turn ends after a ringful.
void Unwinder::read_notices() {
  constexpr size_t ringful = 16384;
  notices_left_ = ringful;
  ring_buffer__consume(notices_.get());
}

void Unwinder::take_notice(std::string_view message) {
  constexpr size_t most_wanted = 1024;
  switch (ByteReader(message).read<NoticeKind>()) {
    case notice_table_wanted: {
      const auto notice = ByteReader(message).read<FileNotice>();
      const auto is_same = [&](const FileNotice& other) {
        return other.tid == notice.tid && other.file.inode == notice.file.inode;
      };
      if (wanted_.size() < most_wanted && std::ranges::none_of(wanted_, is_same)) {
        wanted_.push_back(notice);
      }
      break;
    }
    case notice_warning_due:
      tables_.warn_about(ByteReader(message).read<FileNotice>().file);
      break;
    case notice_outer_frames:
      keep_outer_frames(message);
      break;
    case notice_of_interpreter:
      interpreter_->take_notice(message);
      break;
  }
}

void Unwinder::keep_outer_frames(std::string_view message) {
  constexpr size_t most_bytes = size_t{256} << 20;
  ByteReader reader(message, sizeof(uint64_t));
  const auto stand_in = reader.read<uint64_t>();
  if (outer_bytes_ >= most_bytes || outer_frames_.contains(stand_in)) return;
  outer_bytes_ += message.size();
  std::vector<uint64_t>& frames = outer_frames_[stand_in];
  while (reader.remaining() > 0) frames.push_back(reader.read<uint64_t>());
}

// A process that has lacked one table is likely to need those of its other files too.
void Unwinder::load_wanted() {
  constexpr int most_failures = 4;  // one may only mean that the process has just ended
  for (const FileNotice& notice : std::exchange(wanted_, {})) {
    if (tables_.has(notice.file)) continue;
    const std::vector<CodeMapping> mappings = original_code_mappings(notice.tid);
    const auto wanted = std::ranges::find_if(mappings, [&](const CodeMapping& mapping) {
      return mapping.start <= notice.address && notice.address < mapping.end;
    });
    if (wanted == mappings.end()) continue;
    load(*wanted);
    if (!tables_.has(notice.file) && ++failed_opens_[notice.file.inode] >= most_failures) {
      tables_.add_unreachable(notice.file, wanted->path);
    }
    for (const CodeMapping& mapping : mappings) {
      if (!tables_.is_half_full() && size_of_file(mapping) <= largest_file_in_case) load(mapping);
    }
  }
}

}  // namespace corescope
