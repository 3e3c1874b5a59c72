#include "runtime/symbols/process_events.h"

#include <linux/perf_event.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <cstring>
#include <ctime>
#include <iterator>
#include <optional>

#include "system/kernel/perf_events.h"

namespace corescope {
namespace {

constexpr size_t ring_bytes = size_t{256} << 10;

// The layouts are those of perf_event_open(2). Each record ends with its time.
struct ForkRecord {
  perf_event_header header;
  uint32_t pid, parent_pid;
};

struct CommRecord {
  perf_event_header header;
  uint32_t pid;
};

struct MapRecord {
  perf_event_header header;
  uint32_t pid, tid;
  uint64_t start, length, offset;
  uint32_t major, minor;
  uint64_t inode, generation;
  uint32_t protection, flags;
};

template <typename T>
T read_at(const std::string& record, size_t offset = 0) {
  T value{};
  record.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  return value;
}

std::optional<ProcessEvent> decode(const std::string& record) {
  ProcessEvent event{.time = read_at<uint64_t>(record, record.size() - sizeof(uint64_t))};
  switch (read_at<perf_event_header>(record).type) {
    case PERF_RECORD_FORK: {
      const auto fork = read_at<ForkRecord>(record);
      if (fork.pid == fork.parent_pid) return std::nullopt;  // a thread
      event.kind = ProcessEvent::Kind::fork;
      event.parent = fork.parent_pid;
      event.mapping.pid = fork.pid;
      return event;
    }
    case PERF_RECORD_COMM: {
      const auto comm = read_at<CommRecord>(record);
      if ((comm.header.misc & PERF_RECORD_MISC_COMM_EXEC) == 0) return std::nullopt;  // a new name
      event.kind = ProcessEvent::Kind::exec;
      event.mapping.pid = comm.pid;
      return event;
    }
    case PERF_RECORD_MMAP2: {
      const auto map = read_at<MapRecord>(record);
      event.kind = ProcessEvent::Kind::map;
      event.mapping = {.pid = map.pid,
                       .start = map.start,
                       .end = map.start + map.length,
                       .offset = map.offset,
                       .device = makedev(map.major, map.minor),
                       .inode = map.inode,
                       .path = &record[sizeof map]};
      return event;
    }
    case PERF_RECORD_LOST:
      return event;
    default:
      return std::nullopt;
  }
}

}  // namespace

void ProcessEvents::unmap(void* ring) { munmap(ring, getpagesize() + ring_bytes); }

ProcessEvents::ProcessEvents() : ready_(epoll_create1(EPOLL_CLOEXEC)) {
  events_.add([this](int cpu) { return open_ring(cpu); });
  epoll_event interest{.events = EPOLLIN};
  epoll_ctl(ready_.get(), EPOLL_CTL_ADD, events_.changes(), &interest);
}

// A failure here is no error: without a ring, mappings are read from /proc while a process lives.
CpuEvents::Open ProcessEvents::open_ring(int cpu) {
  perf_event_attr attributes = attributes_of({PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY});
  attributes.sample_type = PERF_SAMPLE_TIME;
  attributes.mmap = attributes.mmap2 = attributes.task = attributes.sample_id_all = 1;
  attributes.comm = attributes.comm_exec = 1;
  attributes.use_clockid = 1;
  attributes.clockid = CLOCK_MONOTONIC;
  // Wake at once: the files of a container can be reached only while one of its processes lives.
  attributes.watermark = 1;
  attributes.wakeup_watermark = 1;
  Descriptor event = open_event(attributes, -1, cpu);
  void* ring =
      mmap(nullptr, getpagesize() + ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
  if (ring == MAP_FAILED) return {Descriptor()};
  rings_.emplace_back(ring);
  epoll_event interest{.events = EPOLLIN};
  epoll_ctl(ready_.get(), EPOLL_CTL_ADD, event.get(), &interest);
  return {std::move(event)};
}

void ProcessEvents::read_rings() {
  for (const auto& ring : rings_) {
    auto* control = static_cast<perf_event_mmap_page*>(ring.get());
    const char* data = static_cast<char*>(ring.get()) + control->data_offset;
    const auto copy = [&](uint64_t position, size_t size) {
      const size_t start = position % ring_bytes;
      const size_t first = std::min(size, ring_bytes - start);
      return std::string(data + start, first).append(data, size - first);
    };
    const uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    // The kernel tells of dropped records only with the next one that it writes, which may never
    // come.
    constexpr size_t longest_record = sizeof(MapRecord) + PATH_MAX + sizeof(uint64_t);
    if (head - control->data_tail > ring_bytes - longest_record) read_.emplace(0, ProcessEvent());
    for (uint64_t tail = control->data_tail; tail != head;) {
      const size_t size = read_at<perf_event_header>(copy(tail, sizeof(perf_event_header))).size;
      if (auto event = decode(copy(tail, size))) read_.emplace(event->time, *event);
      tail += size;
    }
    __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
  }
}

// While we read one ring, a process may write to it, move to another CPU and write there too. Its
// second record would then come a call before its first. So the rings are read twice, and what is
// newer than all of the first reading waits for the next call.
std::vector<ProcessEvent> ProcessEvents::take() {
  read_rings();
  if (read_.empty()) return {};
  const uint64_t newest = read_.rbegin()->first;
  read_rings();
  std::vector<ProcessEvent> events;
  while (!read_.empty() && read_.begin()->first <= newest) {
    events.push_back(std::move(read_.extract(read_.begin()).mapped()));
  }
  return events;
}

// While the thread waits for a CPU, a new program's stacks are incomplete, and a short process may
// end before its files are found. Since Linux 6.12, a thread that asks for a short time slice
// preempts others when it wakes.
void prepare_thread_for_process_events() {
  sigset_t all_signals;
  sigfillset(&all_signals);
  pthread_sigmask(SIG_BLOCK, &all_signals, nullptr);
  struct {  // the kernel's `struct sched_attr`, whose header clashes with the C library's
    uint32_t size, policy;
    uint64_t flags;
    int32_t nice;
    uint32_t priority;
    uint64_t slice_nanoseconds, deadline, period;
  } attributes{.size = sizeof attributes, .nice = -15, .slice_nanoseconds = 300'000};
  syscall(SYS_sched_setattr, 0, &attributes, 0);
}

}  // namespace corescope
