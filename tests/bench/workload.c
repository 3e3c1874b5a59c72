// The benchmark's workload: `workload KIND [RATE]`. It prints "ready", waits for a line on its
// input, works, prints one line, and stays until its input ends.
//
//   getppid, getuid, ping_pong   the nanoseconds of one call or round trip, traced and untraced
//   request                      the same for a request of another process, over a Unix socket
//   openat                       the same for an openat that fails at once
//   path                         the same for one with a path of 30 bytes
//   marked, pushes               the same for a function that starts with endbr64, or with a push
//   malloc                       the same for a malloc and its free
//   deep                         the same for getppid under a stack of 20 frames
//   two_threads                  the same for getppid, while a thread on CPU 0 calls it too
//   paced RATE                   calls getppid that often for two seconds; the rate reached
//   rally                        plays ping_pong for three seconds
//   keys                         calls lseek with a million different offsets
//   once                         calls getppid once
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

static int there[2], back[2];
static _Alignas(64) volatile long partner_calls;  // stays 0 if no second thread calls getppid

static double seconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

static void* return_balls(void* unused) {
  for (char ball; read(there[0], &ball, 1) == 1 && write(back[1], &ball, 1) == 1;) {
  }
  return unused;
}

// Puts a connection in place of the pipes, with `ping_pong` at the server's end. Binding to no name
// picks a free one.
static int connect_to_self(void) {
  struct sockaddr name = {.sa_family = AF_UNIX};
  socklen_t size = sizeof name;
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  there[0] = back[1] = socket(AF_UNIX, SOCK_STREAM, 0);
  if (bind(listener, &name, sizeof name.sa_family) || listen(listener, 1) ||
      getsockname(listener, &name, &size) || connect(there[0], &name, size)) {
    return 0;
  }
  there[1] = back[0] = accept(listener, NULL, NULL);
  return there[1] >= 0;
}

static void* call_getppid_on_first_cpu(void* unused) {
  cpu_set_t first;
  CPU_ZERO(&first);
  CPU_SET(0, &first);
  sched_setaffinity(0, sizeof first, &first);
  for (;; ++partner_calls) getppid();
  return unused;
}

static void call_getppid(void) { getppid(); }
static void call_getuid(void) { getuid(); }
static void call_openat(void) { openat(-1, "none", O_RDONLY); }
static void open_path(void) { openat(-1, "usr/lib/some/library/file.so.1", O_RDONLY); }
static void allocate(void) {
  void* volatile block = malloc(32);
  free(block);
}

void marked(void), pushes(void);
#ifdef __x86_64__
__asm__(
    ".text; .globl marked, pushes; .type marked, @function; .type pushes, @function\n"
    "marked: endbr64; push %rbx; pop %rbx; ret; .size marked, . - marked\n"
    "pushes: push %rbx; pop %rbx; ret; .size pushes, . - pushes");
#else
void marked(void) { __asm__ volatile(""); }
void pushes(void) { __asm__ volatile("nop"); }
#endif

static void ping_pong(void) {
  char ball = 0;
  if (write(there[1], &ball, 1) != 1 || read(back[0], &ball, 1) != 1) exit(1);
}

// The best of many short stretches, since interference only ever adds time.
static __attribute__((noinline)) double nanoseconds_each(void (*step)(void)) {
  const int is_slow = step == ping_pong || step == allocate || step == marked || step == pushes;
  const int steps = is_slow ? 300 : 3000;
  double best = 1e9;
  for (const double end = seconds() + 0.25; seconds() < end || best == 1e9;) {
    const long partner_before = partner_calls;
    const double start = seconds();
    for (int i = 0; i < steps; ++i) step();
    const double time = seconds() - start;
    // A stretch in which the second thread was off its CPU had nothing to contend with.
    if (partner_before != 0 && partner_calls - partner_before < steps * 3 / 4) continue;
    if (time < best) best = time;
  }
  return best * 1e9 / steps;
}

// With `main`, the C library's three frames before it, and the measuring loop and getppid after it.
enum { extra_frames = 14 };
static __attribute__((noinline)) double descend(int frames, void (*step)(void)) {
  volatile double result = frames > 1 ? descend(frames - 1, step) : nanoseconds_each(step);
  return result;
}

static double paced(long rate) {
  const double start = seconds();
  for (long call = 0; call < 2 * rate; ++call) {
    while (call % 100 == 0 && seconds() < start + (double)call / rate) {
    }
    getppid();
  }
  return 2 * rate / (seconds() - start);
}

int main(int count, char** words) {
  if (count < 2) return 2;
  cpu_set_t last;
  CPU_ZERO(&last);
  CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &last);
  sched_setaffinity(0, sizeof last, &last);

  const char* kind = words[1];
  void (*step)(void) = NULL;
  const int frames = strcmp(kind, "deep") == 0 ? extra_frames : 1;
  if (strcmp(kind, "getppid") == 0 || frames > 1) step = call_getppid;
  if (strcmp(kind, "getuid") == 0) step = call_getuid;
  if (strcmp(kind, "openat") == 0) step = call_openat;
  if (strcmp(kind, "path") == 0) step = open_path;
  if (strcmp(kind, "marked") == 0) step = marked;
  if (strcmp(kind, "pushes") == 0) step = pushes;
  if (strcmp(kind, "malloc") == 0) step = allocate;
  const int rallies = strcmp(kind, "rally") == 0;
  if (strcmp(kind, "ping_pong") == 0 || rallies) {
    pthread_t partner;
    if (pipe(there) || pipe(back) || pthread_create(&partner, NULL, return_balls, NULL)) return 1;
    if (!rallies) step = ping_pong;
  }
  if (strcmp(kind, "request") == 0) {
    if (!connect_to_self()) return 1;
    if (fork() == 0) {
      close(there[1]);
      _exit(return_balls(NULL) != NULL);
    }
    step = ping_pong;
  }
  if (strcmp(kind, "two_threads") == 0) {
    pthread_t partner;
    if (sysconf(_SC_NPROCESSORS_ONLN) < 2) return 1;
    if (pthread_create(&partner, NULL, call_getppid_on_first_cpu, NULL)) return 1;
    while (partner_calls == 0) sched_yield();
    step = call_getppid;
  }
  const double untraced = step ? descend(frames, step) : 0;
  setlinebuf(stdout);
  puts("ready");
  getchar();

  double result = step ? descend(frames, step) : 0;
  if (strcmp(kind, "paced") == 0) result = paced(atol(words[2]));
  for (const double end = seconds() + 3; rallies && seconds() < end;) ping_pong();
  if (strcmp(kind, "once") == 0) getppid();
  if (strcmp(kind, "keys") == 0) {
    for (long key = 0; key < 1000000; ++key) lseek(-1, key, SEEK_SET);
  }
  if (step) {
    printf("%.1f %.1f\n", result, untraced);
  } else {
    printf("%.1f\n", result);
  }
  while (getchar() != EOF) {
  }
}
