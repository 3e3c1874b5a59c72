// `frameless WAY`: built as distributions build programs, optimised and without frame pointers. It
// reaches outer > middle > inner in the way that it is told, and `inner` calls getppid.
//
//   plain      from main
//   thread     from a second thread
//   signal     from a signal handler on another stack, which interrupts `interrupted`
//   realigned  through a function that aligns its stack and calls alloca
//   noreturn   through a function whose last instruction is the call
//   deep       through --depth calls of `descend`
//   library    through `pass_through` of a library that it opens, named by the next argument
//   generated  through code that it made, which keeps a frame pointer
//   junk       through code with no unwind information and a frame pointer that leads to text
//   clock      from main, but `inner` reads the vDSO's clock for --ms
//   blocked    on two threads; `inner` prints a line and waits for a signal
#include <alloca.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/workloads/workload.h"

#define FRAME extern "C" __attribute__((noinline))

static long depth = 10, ms = 300;
static const char* way;
static volatile long sink;  // a store after each call keeps it from becoming a jump

static bool is(const char* name) { return strcmp(way, name) == 0; }

FRAME void inner() {
  if (is("clock")) workload::spin_until(workload::now_us() + 1000 * ms);
  if (is("blocked") && write(STDOUT_FILENO, "blocked\n", 8) == 8) pause();
  sink = getppid();
}

FRAME void middle() {
  volatile char large[5000];  // so that the stack spans pages
  large[sink % 2] = 0;
  inner();
  sink = large[0];
}

FRAME void outer() {
  middle();
  sink = 0;
}

FRAME void* in_thread(void* /*unused*/) {
  outer();
  sink = 0;
  return nullptr;
}

FRAME void in_handler(int /*number*/) {
  outer();
  _exit(0);
}

// Its first instruction faults, so the address before that is another function's.
FRAME void interrupted(volatile int* nowhere) { *nowhere = 0; }

FRAME void realigned(long size) {
  alignas(256) volatile char aligned[256];
  auto* grown = static_cast<volatile char*>(alloca(size));
  aligned[size % 2] = 0;
  grown[0] = 0;
  outer();
  sink = aligned[0] + grown[0];
}

FRAME __attribute__((noreturn)) void leave() {
  outer();
  _exit(0);
}

FRAME void ends_in_a_call() { leave(); }

FRAME void descend(long more) {
  more > 1 ? descend(more - 1) : outer();
  sink = 0;
}

using Through = void(void (*)());
extern "C" Through junk;
#ifdef __aarch64__
static const unsigned generated[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0000, 0xa8c17bfd, 0xd65f03c0};
asm(".text; .type junk, %function; junk: stp x29, x30, [sp, -32]!; ldr x29, =0x6161616161616160;"
    "stp x29, x29, [sp, 16]; add x29, sp, 16; blr x0; ldp x29, x30, [sp], 32; ret; .ltorg;"
    ".size junk, . - junk");
#else
// push %rbp; mov %rsp, %rbp; call *%rdi; pop %rbp; ret
static const unsigned char generated[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd7, 0x5d, 0xc3};
asm(".text; .type junk, @function; junk: push %rbp; movabs $0x6161616161616160, %rbp; push %rbp;"
    "push %rbp; mov %rsp, %rbp; and $-16, %rsp; call *%rdi; lea 16(%rbp), %rsp; pop %rbp; ret;"
    ".size junk, . - junk");
#endif

static Through* generate() {
  auto* page = static_cast<char*>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  workload::require(page != MAP_FAILED, "mmap");
  memcpy(page, generated, sizeof generated);
  __builtin___clear_cache(page, page + sizeof generated);
  return reinterpret_cast<Through*>(page);
}

// Calls through the library each millisecond for --ms, as its table may take a moment to load.
static void use_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW);
  workload::require(library != nullptr, path);
  auto* through = reinterpret_cast<Through*>(dlsym(library, "pass_through"));
  for (long call = 0; call < ms; ++call) {
    through(outer);
    usleep(1000);
  }
}

static void fault_on_another_stack() {
  static char room[1 << 16];
  const stack_t stack{.ss_sp = room, .ss_size = sizeof room};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = in_handler;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  static int* volatile nowhere;
  interrupted(nowhere);
}

int main(int argc, char** argv) {
  way = workload::start(argc, argv, {{"depth", &depth}, {"ms", &ms}});
  workload::require(way != nullptr, "frameless WAY");
  pthread_t thread{};
  if (is("thread") || is("blocked")) pthread_create(&thread, nullptr, in_thread, nullptr);
  if (is("thread")) pthread_join(thread, nullptr);
  if (is("plain") || is("clock") || is("blocked")) outer();
  if (is("signal")) fault_on_another_stack();
  if (is("realigned")) realigned(depth);
  if (is("noreturn")) ends_in_a_call();
  if (is("deep")) descend(depth);
  if (is("library")) use_library(argv[optind + 1]);
  if (is("generated")) generate()(outer);
  if (is("junk")) junk(outer);
  sink = 0;
}
