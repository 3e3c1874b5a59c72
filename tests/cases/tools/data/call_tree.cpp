// Calls that end in each way: by a return, by a jump to another function, by an exception and by
// exit.
#include <unistd.h>

#include <cstdlib>

#define FUNCTION extern "C" __attribute__((noipa)) int

FUNCTION step_leaf(int n) { return n + 1; }
FUNCTION step_jump(int n) { return step_leaf(n); }
FUNCTION step_throw(int n) { throw n; }
FUNCTION step_pass_on(int n) { return step_throw(n) + 1; }
FUNCTION step_exit(int n) { exit(n); }

FUNCTION root(int n) {
  step_jump(n);
  try {
    step_pass_on(n);
  } catch (int) {
    step_leaf(n);
  }
  return n == 0 ? step_exit(n) + 1 : step_jump(n);
}

int main() { return root(1) + root(0); }
