// `jump_to` ends by jumping through a pointer to `landing`, which calls getppid. With --unsafe, a
// return probe on such a function is the kernel's own, which replaces the return address.
#include <unistd.h>

static volatile int sink;

extern "C" __attribute__((noinline)) void landing() { sink = getppid(); }

static void (*volatile destination)() = landing;

extern "C" __attribute__((noinline)) void jump_to() { destination(); }

int main() {
  jump_to();
  sink = 0;
}
