// Waits on `lock` in the way that the argument names, while a child disturbs or ends the wait:
//
//   resumed     with a timeout; the child stops and continues it, and then wakes it
//   restarted   the same with no timeout
//   handled     the child sends a signal whose handler ends the wait
//   list        with futex_waitv, as the second of two locks
//   new         with futex_wait, or with futex if the kernel lacks that
//
// It prints how long it waited, and then sleeps a while.
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

_Alignas(65536) int lock[16384];

static void ignore(int number) {}

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void await_state(int pid, char wanted) {
  char path[32], state = 0;
  sprintf(path, "/proc/%d/stat", pid);
  for (; state != wanted; usleep(1000)) {
    FILE* file = fopen(path, "r");
    if (file == NULL || fscanf(file, "%*d %*s %c", &state) != 1) exit(1);
    fclose(file);
  }
}

static void disturb(int parent, const char* way) {
  await_state(parent, 'S');
  if (strncmp(way, "res", 3) == 0) {
    kill(parent, SIGSTOP);
    await_state(parent, 'T');
    kill(parent, SIGCONT);
    await_state(parent, 'S');
  }
  usleep(200000);
  if (strcmp(way, "handled") == 0) kill(parent, SIGUSR1);
  if (strcmp(way, "handled") != 0) syscall(SYS_futex, lock, FUTEX_WAKE, 1);
}

int main(int count, char** words) {
  enum { futex_wait_call = 455 };
  const char* way = words[1];
  const int parent = getpid();
  mmap(lock, sizeof lock, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
  printf("address %p\n", (void*)lock);
  fflush(stdout);
  if (fork() == 0) return disturb(parent, way), 0;

  const long start = milliseconds();
  if (strcmp(way, "list") == 0) {
    struct futex_waitv list[] = {{.uaddr = (size_t)&lock[1], .flags = FUTEX_32},
                                 {.uaddr = (size_t)lock, .flags = FUTEX_32}};
    syscall(SYS_futex_waitv, list, 2, 0, NULL, 0);
  } else if (strcmp(way, "new") != 0 ||
             syscall(futex_wait_call, lock, 0L, (long)FUTEX_BITSET_MATCH_ANY, FUTEX_32, NULL, 0)) {
    syscall(SYS_futex, lock, FUTEX_WAIT, 0, strcmp(way, "resumed") ? NULL : &(struct timespec){20});
  }
  printf("waited %ld\n", milliseconds() - start);
  usleep(200000);
}
