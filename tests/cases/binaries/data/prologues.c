// Functions that start with instructions that the kernel must single-step. Each is called three
// times, with 7 and 9.
#include <stdio.h>

#define FUNCTION(name, code)                                                        \
  long name(long first, long second);                                               \
  __asm__(".text; .globl " #name "; .type " #name ", @function; .p2align 4; " #name \
          ": .cfi_startproc; " code "; .cfi_endproc; .size " #name ", . - " #name)

FUNCTION(marked, "endbr64; push %rbx; lea (%rdi,%rsi), %rax; pop %rbx; ret");
FUNCTION(changes_first, "add $1, %rdi; test %rdi, %rdi; je 1f; 1: mov %rdi, %rax; ret");
FUNCTION(loops, "xor %eax, %eax; 1: add $2, %rax; sub $1, %rsi; jne 1b; ret");
// The load could fault, and the probe would then miss the very call that someone is looking for.
FUNCTION(loads, "mov %rsp, %rax; mov (%rax), %rax; push %rbx; pop %rbx; mov %rdi, %rax; ret");

int main(void) {
  long total = 0;
  for (int i = 0; i < 3; ++i)
    total += marked(7, 9) + changes_first(7, 9) + loops(7, 9) + loads(7, 9);
  printf("total %ld\n", total);
}
