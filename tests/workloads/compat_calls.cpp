// Makes the 32-bit system call getppid --calls times. Its number, 64, is that of the native semget
// on x86-64, and of the native write on arm64.
#include <elf.h>
#include <fcntl.h>

#include "tests/workloads/workload.h"

#ifdef __x86_64__
static void make_calls(long calls) {
  for (long call = 0; call < calls; ++call) {
    long number = 64;
    asm volatile("int $0x80" : "+a"(number) : : "r8", "r9", "r10", "r11", "memory");
  }
}
#else
// Only a 32-bit program can make such calls, so this writes one of the same name, and runs it.
static void make_calls(long calls) {
  constexpr uint32_t base = 0x10000;
  struct {
    Elf32_Ehdr header;
    Elf32_Phdr segment;
    uint32_t code[9];
  } program{{{0x7f, 'E', 'L', 'F', ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
             ET_EXEC,
             EM_ARM,
             EV_CURRENT,
             base + sizeof(Elf32_Ehdr) + sizeof(Elf32_Phdr),
             sizeof(Elf32_Ehdr),
             0,
             EF_ARM_EABI_VER5,
             sizeof(Elf32_Ehdr),
             sizeof(Elf32_Phdr),
             1,
             0,
             0,
             0},
            {PT_LOAD, 0, base, base, sizeof program, sizeof program, PF_R | PF_X, base},
            {0xe59f4018,  //        ldr r4, calls
             0xe3a07040,  //        mov r7, #64
             0xef000000,  // again: svc #0
             0xe2544001,  //        subs r4, r4, #1
             0xcafffffc,  //        bgt again
             0xe3a00000,  //        mov r0, #0
             0xe3a07001,  //        mov r7, #1 (exit)
             0xef000000,  //        svc #0
             static_cast<uint32_t>(calls)}};
  const char* path = "/tmp/compat_calls";
  const int file = creat(path, 0755);
  workload::require(pwrite(file, &program, sizeof program, 0) == sizeof program &&
                        close(file) == 0 && execl(path, path, nullptr) == 0,
                    path);
}
#endif

int main(int argc, char** argv) {
  long calls = 10;
  workload::start(argc, argv, {{"calls", &calls}});
  make_calls(calls);
}
