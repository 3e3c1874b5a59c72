// Calls getppid from the function -DNAME, and then runs its arguments as a command. Programs that
// are built from this without PIE have different functions at one address.
#include <unistd.h>

int NAME(void) { return getppid() + 1; }

int main(int argc, char** argv) {
  NAME();
  if (argc > 1) execv(argv[1], argv + 1);
  return 0;
}
