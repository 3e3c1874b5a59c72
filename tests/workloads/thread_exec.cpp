// A second thread calls getppid --calls times, uses --ms milliseconds of CPU time, and runs CMD.
// So it takes over the id of the first thread, which has been waiting, or with --headless 1 has
// ended. With --pause 1, the process stops once the second thread exists, until it gets SIGCONT.
#include "tests/workloads/workload.h"

static long calls = 0;
static long ms = 0;
static long headless = 0;
static long pauses = 0;
static char** command;
static pthread_t first;

static void* second(void* /*unused*/) {
  if (headless != 0) pthread_join(first, nullptr);
  if (pauses != 0) raise(SIGSTOP);
  for (long call = 0; call < calls; ++call) getppid();
  for (timespec used{}; used.tv_sec * 1000 + used.tv_nsec / 1'000'000 < ms;) {
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  }
  workload::require(*command == nullptr || execvp(command[0], command) == 0, "exec");
  exit(0);
}

int main(int argc, char** argv) {
  workload::start(argc, argv,
                  {{"calls", &calls}, {"ms", &ms}, {"headless", &headless}, {"pause", &pauses}});
  command = argv + optind;
  first = pthread_self();
  pthread_t thread{};
  workload::require(pthread_create(&thread, nullptr, second, nullptr) == 0, "pthread_create");
  if (headless != 0) pthread_exit(nullptr);
  pthread_join(thread, nullptr);
}
