// Opens /etc/passwd through io_uring.
#include <fcntl.h>
#include <linux/io_uring.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(void) {
  struct io_uring_params ring = {0};
  int descriptor = (int)syscall(SYS_io_uring_setup, 1, &ring);
  if (descriptor < 0) return 1;
  char* queue = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, IORING_OFF_SQ_RING);
  struct io_uring_sqe* request =
      mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, IORING_OFF_SQES);
  *request = (struct io_uring_sqe){
      .opcode = IORING_OP_OPENAT, .fd = AT_FDCWD, .addr = (unsigned long)"/etc/passwd"};
  *(unsigned*)(queue + ring.sq_off.tail) = 1;
  return syscall(SYS_io_uring_enter, descriptor, 1, 1, IORING_ENTER_GETEVENTS, 0, 0) != 1;
}
