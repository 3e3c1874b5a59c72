// Parameters that take no register, two, or a place on the stack. Each `x` is 41 and each `y` -42.
#include <string>

struct Empty {};
struct Pair {
  long first, second;
};
struct Mixed {
  double ratio;
  long count;
};

#define FUNCTION extern "C" __attribute__((noinline, weak))
volatile long sink;

FUNCTION void after_empty(Empty /*unused*/, int x, Mixed mixed, Pair pair, int y) {
  sink = x + mixed.count + pair.second + y;
}
FUNCTION void after_wide(std::string text, __int128 wide, int x, long double real, int y) {
  sink = static_cast<long>(static_cast<long>(text.size()) + wide + real) + x + y;
}
FUNCTION void aligned(long a, long b, long c, long d, long e, Pair pair, long f, int x,
                      long double real, signed char y) {
  sink = a + b + c + d + e + pair.first + f + x + static_cast<long>(real) + y;
}

int main() {
  after_empty({}, 41, {1.5, 2}, {3, 4}, -42);
  after_wide("text", 9, 41, 1.0L, -42);
  aligned(1, 2, 3, 4, 5, {6, 7}, 8, 41, 1.0L, -42);
}
