// Ends 150 children that have 2,000 regions of code each, which is as much to remember as 30,000
// small programs. Each of the first five calls getppid. It then waits for a line on the FIFO that
// its argument names.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int early_child(void) { return getppid() + 1; }

int main(int argc, char** argv) {
  const int self = open(argv[0], O_RDONLY);
  for (int i = 0; i < 2000; ++i) {
    mmap(0, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, self, 0);
    if (i % 100 == 0) usleep(20000);  // so that the kernel drops no record of them
  }
  for (int i = 0; i < 150; ++i) {
    if (fork() == 0) _exit(i < 5 && early_child());
    wait(0);
  }
  getpgid(0);
  char byte = 0;
  return argc > 1 && read(open(argv[1], O_RDONLY), &byte, 1) < 0;
}
