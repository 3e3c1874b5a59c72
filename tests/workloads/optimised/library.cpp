// The library that `frameless library` opens.
static volatile int sink;

extern "C" __attribute__((visibility("default"))) void pass_through(void (*callee)()) {
  callee();
  sink = 0;
}
