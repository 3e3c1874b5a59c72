// The cases name lines of this file by the words in their comments.
volatile int sink;

void note(int value) {
  sink += value;  // NOTE
}
void (*volatile by_pointer)(int) = note;

static inline __attribute__((always_inline)) void vanishes(int value) { sink -= value; }

static __attribute__((noinline)) void scale(int factor, int value) { sink = factor * value; }

int main(void) {
  int total = 0;
  // BLANK
  for (int turn = 0; turn < 100; turn++) {
    total += turn;
    note(turn);  // LOOP
  }
  for (int turn = 0; turn < 10; turn++) by_pointer(turn);
  vanishes(total);
  for (int turn = 0; turn < 20; turn++) scale(7, sink);
  return 0;
}
