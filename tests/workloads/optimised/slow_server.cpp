// Serves --requests calls of `handle`. One in --every is slow by about --ms, for the cause that is
// named:
//
//   computes         it calls slow_path
//   holder-sleeps    it wants table_lock, which the thread "holder" keeps in nap_with_lock
//   holder-computes  the same, in compute_with_lock
//   neighbour        the thread "neighbour" wants its CPU, which --cpu should name
//   quota            it computes a tenth of the time, which a cgroup's quota can make slow
//   fsync            it adds 50 lines to the file "slow_server.data", and syncs each
//   faults           it touches fresh pages in touch_pages
//   pipe             it asks the process "backend" through pipes, which is slow in slow_answer
//   tcp              it asks "backend" over loopback TCP, which wants a lock as in holder-sleeps
//   chain            it asks "first" over a Unix socket, which asks "second" through pipes, which
//                    asks "backend" as in tcp
//   none             nothing is slow, and the CPU time of a request is printed
//
// With --serve 1 a process "client" sends the requests over loopback TCP, --rate in a second at
// most. With --connections N it sends one on each, and all N are read before any is answered.
//
// --realtime 1 runs them all at a real-time priority, so that the machine's other work is no cause.
// --stay 1 stops the server at the end, so that its processes can still be looked at.
#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "tests/workloads/workload.h"

using workload::now_us;
using workload::require;

// The tests look for these names in stacks, so they are neither mangled, inlined nor jumped to.
#define NAMED extern "C" __attribute__((noinline))
#define NO_TAIL_CALL asm volatile("")

pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

namespace {

long requests = 2000, every = 500, slow_ms = 40, serve = 0, connections = 1, rate = 0, realtime = 0,
     stay = 0;
const char* cause = "none";
sem_t helper_may_start, helper_has_started;

// The two descriptors through which one process talks to another.
struct Line {
  int in = -1, out = -1;
};
Line next_process;

bool is(const char* name) { return strcmp(cause, name) == 0; }

void set_priority(int priority) {
  const sched_param parameters = {priority};
  require(realtime == 0 || sched_setscheduler(0, SCHED_FIFO, &parameters) == 0, "--realtime");
}

long cpu_ns() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// It counts CPU time, so a busy machine does not shorten the work.
__attribute__((always_inline)) inline void compute(long ms) {
  for (const long end = cpu_ns() + ms * 1'000'000; cpu_ns() < end;) {
    for (int round = 0; round < 200'000; ++round) asm volatile("");
  }
}

}  // namespace

NAMED void slow_path(long ms) { compute(ms); }
NAMED void compute_with_lock() { compute(slow_ms); }

NAMED void nap_with_lock() {
  usleep(slow_ms * 1000);
  NO_TAIL_CALL;
}

NAMED void slow_answer() {
  usleep(slow_ms * 1000);
  NO_TAIL_CALL;
}

NAMED void update_table(bool is_slow) {
  if (is_slow) {
    sem_post(&helper_may_start);
    sem_wait(&helper_has_started);
  }
  pthread_mutex_lock(&table_lock);
  pthread_mutex_unlock(&table_lock);
  NO_TAIL_CALL;
}

NAMED void touch_pages() {
  constexpr long bytes = 16 << 20;
  for (const long end = cpu_ns() + slow_ms * 1'000'000; cpu_ns() < end;) {
    void* memory = mmap(nullptr, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory != MAP_FAILED, "mmap");
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    for (long at = 0; at < bytes; at += 4096) static_cast<volatile char*>(memory)[at] = 1;
    munmap(memory, bytes);
  }
}

NAMED void commit(int file) {
  for (int round = 0; round < 50; ++round) {
    require(write(file, "a record\n", 9) > 0 && fsync(file) == 0, "fsync");
  }
  NO_TAIL_CALL;
}

NAMED void ask(Line line, bool is_slow) {
  char byte = is_slow ? 1 : 0;
  require(write(line.out, &byte, 1) == 1 && read(line.in, &byte, 1) == 1, "asking");
  NO_TAIL_CALL;
}

namespace {

int data_file = -1;

void start_thread(void* (*work)(void*)) {
  pthread_t thread;
  require(pthread_create(&thread, nullptr, work, nullptr) == 0, "pthread_create");
}

void* hold_lock(void* /*unused*/) {
  prctl(PR_SET_NAME, "holder");
  set_priority(1);  // on the same CPU, the request must still get as far as the lock
  while (sem_wait(&helper_may_start) == 0) {
    pthread_mutex_lock(&table_lock);
    sem_post(&helper_has_started);
    is("holder-computes") ? compute_with_lock() : nap_with_lock();
    pthread_mutex_unlock(&table_lock);
  }
  return nullptr;
}

volatile bool is_neighbour_busy = false;

void* be_neighbour(void* /*unused*/) {
  prctl(PR_SET_NAME, "neighbour");
  while (sem_wait(&helper_may_start) == 0) {
    compute(slow_ms);
    is_neighbour_busy = false;
  }
  return nullptr;
}

struct Connection {
  Line client, server;
};

Connection connect_by_pipes() {
  int there[2], back[2];
  require(pipe(there) == 0 && pipe(back) == 0, "pipe");
  return {{back[0], there[1]}, {there[0], back[1]}};
}

Connection connect_by_unix_socket() {
  int ends[2];
  require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0, "socketpair");
  return {{ends[0], ends[0]}, {ends[1], ends[1]}};
}

Connection connect_by_tcp() {
  sockaddr_in address{};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  auto* name = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
  require(bind(listener, name, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, name, &size) == 0 && connect(client, name, size) == 0,
          "connecting");
  const int server = accept(listener, nullptr, nullptr);
  close(listener);
  return {{client, client}, {server, server}};
}

bool is_child_named(const char* name) {
  const pid_t child = fork();
  require(child >= 0, "fork");
  if (child != 0) return false;
  prctl(PR_SET_NAME, name);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  return true;
}

// Starts a process that answers after `work`, and makes it the next one to ask.
void start_process(const char* name, Connection connection, void (*work)(bool is_slow)) {
  if (!is_child_named(name)) {
    next_process = connection.client;
    return;
  }
  if (work == update_table) start_thread(hold_lock);
  for (char byte = 0; read(connection.server.in, &byte, 1) == 1;) {
    work(byte != 0);
    if (write(connection.server.out, &byte, 1) != 1) break;
  }
  _exit(0);
}

void ask_next(bool is_slow) { ask(next_process, is_slow); }

void start_helpers() {
  sem_init(&helper_may_start, 0, 0);
  sem_init(&helper_has_started, 0, 0);
  if (is("pipe")) {
    start_process("backend", connect_by_pipes(), [](bool is_slow) {
      if (is_slow) slow_answer();
    });
  }
  if (is("tcp") || is("chain")) start_process("backend", connect_by_tcp(), update_table);
  if (is("chain")) {
    start_process("second", connect_by_pipes(), ask_next);
    start_process("first", connect_by_unix_socket(), ask_next);
  }
  if (is("holder-sleeps") || is("holder-computes")) start_thread(hold_lock);
  if (is("neighbour")) start_thread(be_neighbour);
  if (is("fsync")) {
    data_file = open("slow_server.data", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    require(data_file >= 0, "slow_server.data");
  }
}

bool is_slow(long number) { return number % every == every - 1; }

}  // namespace

NAMED void handle(long number, const char* label) {
  asm volatile("" : : "r"(label));  // only a probe reads it
  if (next_process.in >= 0) ask(next_process, is_slow(number));
  if (is("holder-sleeps") || is("holder-computes")) update_table(is_slow(number));
  if (!is_slow(number)) return;
  if (is("computes")) slow_path(slow_ms);
  if (is("quota")) slow_path(slow_ms / 10);
  if (is("fsync")) commit(data_file);
  if (is("faults")) touch_pages();
  if (is("neighbour")) {
    is_neighbour_busy = true;
    sem_post(&helper_may_start);
    while (is_neighbour_busy) sched_yield();
  }
  NO_TAIL_CALL;
}

namespace {

constexpr long most_connections = 16;
Connection clients[most_connections];

void be_client() {
  const long began = now_us();
  char byte = 0;
  for (long sent = 0; sent < requests; sent += connections) {
    if (rate != 0) workload::sleep_until(began + sent * 1'000'000 / rate);
    for (long i = 0; i < connections; ++i)
      require(write(clients[i].client.out, &byte, 1) == 1, "write");
    for (long i = 0; i < connections; ++i)
      require(read(clients[i].client.in, &byte, 1) == 1, "read");
  }
  _exit(0);
}

void serve_requests() {
  require(connections <= most_connections, "--connections");
  for (long i = 0; serve != 0 && i < connections; ++i) clients[i] = connect_by_tcp();
  if (serve != 0 && is_child_named("client")) be_client();
  char byte = 0;
  for (long number = 0; number < requests; ++number) {
    const long turn = number % connections;
    if (serve != 0) require(read(clients[turn].server.in, &byte, 1) == 1, "read");
    handle(number, is_slow(number) ? "the slow one" : "a quick one");
    for (long i = 0; serve != 0 && turn == connections - 1 && i < connections; ++i) {
      require(write(clients[i].server.out, &byte, 1) == 1, "write");
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const char* named = workload::start(argc, argv,
                                      {{"requests", &requests},
                                       {"every", &every},
                                       {"ms", &slow_ms},
                                       {"serve", &serve},
                                       {"connections", &connections},
                                       {"rate", &rate},
                                       {"realtime", &realtime},
                                       {"stay", &stay}});
  if (named != nullptr) cause = named;
  set_priority(2);
  start_helpers();
  const long before = cpu_ns();
  serve_requests();
  if (is("none")) printf("ns a request: %ld\n", (cpu_ns() - before) / requests);
  if (stay != 0) raise(SIGSTOP);
}
