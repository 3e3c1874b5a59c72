// `main` calls `callee` through two inlined functions. The cases expect these line numbers.
static volatile int sink;

__attribute__((noinline)) void callee(void) { sink = 1; }

static inline __attribute__((always_inline)) void inner(void) {
  callee();
  sink = 2;
}

static inline __attribute__((always_inline)) void outer(void) {
  inner();
  sink = 3;
}

int main(void) {
  outer();
  return 0;
}
