// The survey's workload: `errands KIND`. It prints "ready", waits for a line on its input, works,
// and prints the nanoseconds of one errand, traced and untraced, and how many it has run since
// that line. It pauses between its batches, so that a tracer that prints each errand can keep up.
#define _GNU_SOURCE
#include <fcntl.h>
#include <netinet/in.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { batches = 40, page_size = 4096 };

static char long_path[900];
static int listener, there[2], back[2];
static struct sockaddr_in address = {.sin_family = AF_INET};

static void require(long result) {
  if (result >= 0) return;
  perror("errands");
  exit(1);
}

// These fail at once. The mode gives a script a number that varies.
static void open_short(int round) { openat(-1, "usr/lib/some/library/file.so.1", O_CREAT, round); }
static void open_long(int round) { openat(-1, long_path, O_CREAT, round); }

static void use_file(int round) {
  const int file = open("errand", O_CREAT | O_RDWR, 0600);
  require(write(file, &round, sizeof round));
  require(pread(file, &round, sizeof round, 0));
  close(file);
}

static void sync_file(int round) {
  const int file = open("errand", O_CREAT | O_RDWR, 0600);
  require(write(file, &round, sizeof round));
  require(fdatasync(file));
  close(file);
}

static void touch_page(int round) {
  int* page = mmap(NULL, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  *page = round;
  munmap(page, page_size);
}

static void start_process(int round) {
  if (fork() == 0) _exit(execl("/bin/true", "true", NULL) + round);
  wait(NULL);
}

static void do_nothing(int number) { (void)number; }
static void send_signal(int round) {
  (void)round;
  kill(getpid(), SIGUSR1);
}

static void switch_twice(int round) {
  require(write(there[1], &round, 1));
  require(read(back[0], &round, 1));
}

// A reset leaves no socket behind to wait.
static void use_connection(int round) {
  const struct linger reset = {1, 0};
  const int client = socket(AF_INET, SOCK_STREAM, 0);
  require(connect(client, (struct sockaddr*)&address, sizeof address));
  const int server = accept(listener, NULL, NULL);
  require(write(client, &round, 1) | read(server, &round, 1));
  require(write(server, &round, 1) | read(client, &round, 1));
  setsockopt(client, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
  close(client);
  close(server);
}

static const struct Errand {
  const char* name;
  void (*run)(int round);
  int batch;
} errands[] = {
    {"short", open_short, 256},  {"long", open_long, 256},     {"file", use_file, 64},
    {"sync", sync_file, 4},      {"fault", touch_page, 64},    {"process", start_process, 4},
    {"signal", send_signal, 64}, {"switch", switch_twice, 64}, {"connection", use_connection, 16},
};

static void prepare(void) {
  cpu_set_t last;
  CPU_ZERO(&last);
  CPU_SET(sysconf(_SC_NPROCESSORS_ONLN) - 1, &last);
  sched_setaffinity(0, sizeof last, &last);
  memset(long_path, 'a', sizeof long_path - 1);
  signal(SIGUSR1, do_nothing);

  socklen_t size = sizeof address;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  listener = socket(AF_INET, SOCK_STREAM, 0);
  require(bind(listener, (struct sockaddr*)&address, size) | listen(listener, 1));
  require(getsockname(listener, (struct sockaddr*)&address, &size) | pipe(there) | pipe(back));
  if (fork() != 0) return;
  close(there[1]);
  for (char ball; read(there[0], &ball, 1) == 1;) require(write(back[1], &ball, 1));
  _exit(0);
}

static double nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

// The fastest batch, since interference only ever adds time.
static double nanoseconds_each(const struct Errand* errand) {
  double best = 1e12;
  for (int batch = 0; batch < batches; ++batch) {
    const double start = nanoseconds();
    for (int round = 0; round < errand->batch; ++round) errand->run(round);
    const double time = nanoseconds() - start;
    if (time < best) best = time;
    usleep(3000);
  }
  return best / errand->batch;
}

int main(int count, char** words) {
  for (size_t i = 0; count == 2 && i < sizeof errands / sizeof *errands; ++i) {
    if (strcmp(words[1], errands[i].name) != 0) continue;
    prepare();
    const double untraced = nanoseconds_each(&errands[i]);
    setlinebuf(stdout);
    puts("ready");
    getchar();
    printf("%.0f %.0f %d\n", nanoseconds_each(&errands[i]), untraced, batches * errands[i].batch);
    return getchar() == EOF ? 0 : 1;
  }
  return 2;
}
