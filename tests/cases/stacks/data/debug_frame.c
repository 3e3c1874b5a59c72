// Calls getppid through `middle`, which keeps its stack pointer in rbx as no compiler does. Its
// instructions give no rule for that, and its directives do.
#include <unistd.h>

volatile int sink;
void middle(void);

__attribute__((noinline)) void inner(void) { sink = getppid(); }

__asm__(
    ".text; .cfi_sections .debug_frame; .globl middle; .type middle, @function;"
    "middle: .cfi_startproc;"
    "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16;"
    "mov %rsp, %rbx; .cfi_def_cfa_register %rbx;"
    "and $-64, %rsp; call inner;"
    "mov %rbx, %rsp; pop %rbx; .cfi_def_cfa %rsp, 8;"
    "ret; .cfi_endproc; .size middle, . - middle");

int main(void) {
  middle();
  return sink == 0;
}
