// Functions that a probe in the wrong place would harm. `main` prints what each of them gives.
#include <stdio.h>

#define FUNCTION(name, body)                                                       \
  __asm__(".text; .globl " #name "; .type " #name ", @function\n" #name ":\n" body \
          "\n.size " #name ", . - " #name)

// The kernel takes each first instruction for another: a jump, a `nop`, and one that it refuses.
long bits_of(double value), bits_in_rdi(double value),
    swapped(long a, long b, long c, long d, long e);
long loaded(const long* place);
FUNCTION(bits_of, "vmovq %xmm0, %rax; ret");
FUNCTION(bits_in_rdi, "vmovq %xmm0, %rdi; mov %rdi, %rax; ret");
FUNCTION(swapped, ".byte 0x49, 0x90; ret");
FUNCTION(loaded, "vmovdqu (%rdi), %xmm0; vmovq %xmm0, %rax; ret");
long jumps_to_bits(double value);
FUNCTION(jumps_to_bits, "jmp bits_of");

// The second instruction of each runs wrongly in a single step.
long fills(char* place), flags(void), asks_kernel(void);
FUNCTION(fills, "mov $9, %ecx; rep stosb; mov %rcx, %rax; ret");
FUNCTION(flags, "mov $0, %eax; pushfq; pop %rax; and $0x100, %eax; ret");
FUNCTION(asks_kernel, "mov $102, %eax; syscall; ret");

// Each has data that looks like `ret`: in its jump table, after a call that never returns, and
// between its cases.
long has_table(long index), ends_in_data(long fails), has_cases(long index);
FUNCTION(has_table,
         "lea 0f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax\n"
         "0: .long 1f - 0b, 2f - 0b; .fill 0xc3 - 8, 1, 0x90\n"
         "1: mov $1, %eax; ret; 2: mov $2, %eax; ret");
FUNCTION(ends_in_data,
         "test %rdi, %rdi; jnz 1f; call read_tail; ret; 1: call abort@PLT; tail: .byte 0xc3, 0xc3");
FUNCTION(read_tail, "movzwl tail(%rip), %eax; ret");
FUNCTION(has_cases,
         "lea 0f(%rip), %rdx; movslq (%rdx,%rdi,4), %rax; add %rdx, %rax; jmp *%rax\n"
         "1: jmp read_middle; middle: .byte 0xc3, 0xc3; 2: mov $2, %eax; ret\n"
         ".pushsection .rodata; 0: .long 1b - 0b, 2b - 0b; .popsection");
FUNCTION(read_middle, "movzwl middle(%rip), %eax; ret");

// Two functions share their return, as `mempcpy` and `memmove` do.
long plus_one(long n), plus_two(long n);
FUNCTION(plus_two, "inc %rdi; jmp shared");
FUNCTION(plus_one, "push %rbx; pop %rbx; shared: lea 1(%rdi), %rax; ret");

// These jump to each other until the number is used up.
long ping(long n);
FUNCTION(ping, "dec %rdi; jmp pong");
FUNCTION(pong, "mov %rdi, %rax; test %rdi, %rdi; jz 1f; jmp ping; 1: ret");

int main(int argc, char** argv) {
  if (argc > 1) {
    const long pair[2] = {7, 8};
    return !printf("%lx %lx %lx %ld %ld\n", bits_of(1.5), bits_in_rdi(2), jumps_to_bits(1),
                   swapped(1, 2, 3, 4, 5), loaded(pair));
  }
  char bytes[9];
  long sum = plus_one(10) + ping(4);
  for (int turn = 0; turn < 5; turn++) sum += plus_two(turn);
  printf("%ld %ld %ld %ld\n", fills(bytes), flags(), asks_kernel(), sum);
  printf("%ld %ld %lx %lx %ld\n", has_table(0), has_table(1), ends_in_data(0), has_cases(0),
         has_cases(1));
  return 0;
}
