// One thread holds the mutex `busy_lock` for --ms milliseconds after another has gone to sleep on
// it,
// --times times over. The waiter then lets one wait for the semaphore `never_posted` time out. It
// prints how long it waited for the mutex by its own clock. --inherit 1 makes that a PI mutex.
#include <fcntl.h>
#include <semaphore.h>

#include <atomic>
#include <cstring>

#include "tests/workloads/workload.h"

pthread_mutex_t busy_lock;
sem_t never_posted;

static long times = 5;
static long ms = 20;
static long inherit = 0;
static long waited_us = 0;
static std::atomic<long> rounds_held;
static std::atomic<long> rounds_begun;
static std::atomic<long> rounds_done;

static void await(const std::atomic<long>& counter, long value) {
  while (counter < value) sched_yield();
}

// The waiter is the first thread, so its state is that of the process.
static bool is_waiter_asleep() {
  char text[256] = {};
  const int file = open("/proc/self/stat", O_RDONLY);
  workload::require(read(file, text, sizeof text - 1) > 0, "/proc/self/stat");
  close(file);
  return strstr(text, ") S ") != nullptr;
}

extern "C" {
[[gnu::noinline]] void hold_the_lock(long round) {
  pthread_mutex_lock(&busy_lock);
  rounds_held = round;
  await(rounds_begun, round);
  while (!is_waiter_asleep()) sched_yield();
  workload::sleep_until(workload::now_us() + ms * 1000);
  pthread_mutex_unlock(&busy_lock);
  await(rounds_done, round);
}

[[gnu::noinline]] void want_the_lock(long round) {
  await(rounds_held, round);
  rounds_begun = round;
  const long start = workload::now_us();
  pthread_mutex_lock(&busy_lock);
  waited_us += workload::now_us() - start;
  pthread_mutex_unlock(&busy_lock);
  rounds_done = round;
}

[[gnu::noinline]] void wait_in_vain() {
  const long end_us = workload::now_us() + ms * 1000;
  const timespec end{end_us / 1'000'000, end_us % 1'000'000 * 1000};
  workload::require(sem_clockwait(&never_posted, CLOCK_MONOTONIC, &end) != 0, "sem_clockwait");
}
}

int main(int argc, char** argv) {
  workload::start(argc, argv, {{"times", &times}, {"ms", &ms}, {"inherit", &inherit}});
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setprotocol(&kind, inherit != 0 ? PTHREAD_PRIO_INHERIT : PTHREAD_PRIO_NONE);
  pthread_mutex_init(&busy_lock, &kind);
  sem_init(&never_posted, 0, 0);
  workload::on_threads(2, [](long index) {
    for (long round = 1; round <= times; ++round) {
      index == 0 ? want_the_lock(round) : hold_the_lock(round);
    }
  });
  wait_in_vain();
  printf("waited %ld us\n", waited_us);
}
