// Calls many functions of libm and libc, and prints a digest of each result. With probes on all of
// their functions, it must print the same.
#define _GNU_SOURCE
#include <math.h>
#include <pthread.h>
#include <regex.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>
#include <wchar.h>

static volatile double inputs[] = {0.3, 2.5, -7.25, 1e22};

#define FOR_INPUTS(name, call)                           \
  printf("%s", #name);                                   \
  for (int at = 0; at < 4; at++) {                       \
    const double x = inputs[at], y = inputs[1 - at % 2]; \
    printf(" %a", (double)(call) + 0 * y);               \
  }                                                      \
  putchar('\n');
#define UNARY(name) FOR_INPUTS(name, name(x) + name##f((float)x))
#define BINARY(name) FOR_INPUTS(name, name(x, y) + name##f((float)x, (float)y))

static void mathematics(void) {
  // clang-format off
  UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(log1p)
  UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh)
  UNARY(tanh) UNARY(asinh) UNARY(sqrt) UNARY(cbrt) UNARY(erf) UNARY(lgamma) UNARY(tgamma) UNARY(j0)
  UNARY(floor) UNARY(ceil) UNARY(trunc) UNARY(round) UNARY(rint) UNARY(nearbyint)
  BINARY(pow) BINARY(atan2) BINARY(hypot) BINARY(fmod) BINARY(remainder) BINARY(fmax)
  FOR_INPUTS(fma, fma(x, y, x))
  // clang-format on
}

static void strings(void) {
  static char from[5000], to[5000];
  static wchar_t wide[5000];
  for (size_t size = 1; size < sizeof from; size = size * 4 + 1) {
    memset(from, 'a', size);
    from[size - 1] = 'Z';
    char* end = mempcpy(to, from, size);
    memmove(to + 1, to, size - 1);
    wmemset(wide, L'w', size);
    printf("%td %zu %zu %td %td %td %d %d %d %zu %td\n", end - to, strlen(from), wcslen(wide),
           strchr(from, 'Z') - from, strrchr(from, 'Z') - from,
           (char*)memchr(from, 'Z', size) - from, strcmp(from, to) < 0,
           strncasecmp(from, to, size) > 0, memcmp(from, to, size) < 0, strspn(from, "a"),
           stpcpy(to, from) - to);
  }
  regex_t pattern;
  regcomp(&pattern, "a+Z$", REG_EXTENDED);
  const time_t moment = 1000000000;
  strftime(to, sizeof to, "%F %T", gmtime(&moment));
  printf("%d %s %g\n", regexec(&pattern, "baaZ", 0, NULL, 0), to, strtod("2.5e3", NULL));
}

static sigjmp_buf escape;
static ucontext_t caller, coroutine;
static void on_signal(int number) { siglongjmp(escape, number); }
static void yields(void) { swapcontext(&coroutine, &caller); }
static int descending(const void* left, const void* right) { return *(int*)right - *(int*)left; }
static void* allocates(void* size) { return realloc(calloc(3, (size_t)size), 100); }

static void control(void) {
  signal(SIGUSR1, on_signal);
  if (sigsetjmp(escape, 1) == 0) raise(SIGUSR1);
  static char stack[1 << 16];
  getcontext(&coroutine);
  coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  coroutine.uc_link = &caller;
  makecontext(&coroutine, yields, 0);
  for (int turn = 0; turn < 2; turn++) swapcontext(&caller, &coroutine);
  int numbers[] = {3, 9, 1, 7};
  qsort(numbers, 4, sizeof(int), descending);
  pthread_t thread;
  void* block = NULL;
  pthread_create(&thread, NULL, allocates, (void*)20);
  pthread_join(thread, &block);
  printf("%d %d %d\n", numbers[0], ((char*)block)[59], WEXITSTATUS(system("exit 3")));
}

int main(void) {
  mathematics();
  strings();
  control();
  puts("finished");
  return 0;
}
