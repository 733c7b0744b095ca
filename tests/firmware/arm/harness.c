/* Runs SUBJECT on each case under qemu-system-arm, and reports by semihosting. */
#include <stdint.h>

#include "cases.h"

float SUBJECT(float, float, float, float, float, float);
int comfortd_self_test(void);

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define SYSTICK_NOW REGISTER(0xE000E018)
#define PAINT 0xC0FFEE11u
#define PAINTED_WORDS 512

extern uint32_t stack_top[], data_load[], data_start[], data_end[], bss_end[];

static void semihost(uint32_t operation, const void *argument)
{
    register uint32_t r0 __asm__("r0") = operation;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void print(uint32_t word)
{
    char text[10];
    for (int i = 0; i < 8; i++) text[i] = "0123456789abcdef"[word >> (28 - 4 * i) & 15];
    text[8] = ' ';
    text[9] = 0;
    semihost(4, text);
}

/* With -icount, SysTick advances by a fixed amount for each instruction. */
static uint32_t ticks_of_loop(uint32_t rounds)
{
    const uint32_t start = SYSTICK_NOW;
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n bne 1b" : "+l"(rounds) : : "cc");
    return (start - SYSTICK_NOW) & 0xFFFFFF;
}

__attribute__((noinline)) static void measure(const float *c)
{
    volatile uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    for (int i = 1; i <= PAINTED_WORDS; i++) top[-i] = PAINT;
    union { float value; uint32_t bits; } result;
    const uint32_t start = SYSTICK_NOW;
    result.value = SUBJECT(c[0], c[1], c[2], c[3], c[4], c[5]);
    const uint32_t ticks = (start - SYSTICK_NOW) & 0xFFFFFF;
    int depth = PAINTED_WORDS;
    while (depth > 0 && top[-depth] == PAINT) depth--;
    print(result.bits);
    print(ticks);
    print(4 * (uint32_t)depth);
}

void reset(void)
{
#ifdef __ARM_FP
    REGISTER(0xE000ED88) |= 0xFu << 20;
    __asm__ volatile("dsb\n isb" : : : "memory");
#endif
    volatile uint32_t *to = data_start;
    for (const uint32_t *from = data_load; to < data_end;) *to++ = *from++;
    while (to < bss_end) *to++ = 0;
    REGISTER(0xE000E014) = 0xFFFFFF;
    REGISTER(0xE000E018) = 0;
    REGISTER(0xE000E010) = 5;
    ticks_of_loop(100);
    print(ticks_of_loop(10100) - ticks_of_loop(100));
    print((uint32_t)SELF_TEST);
    for (unsigned i = 0; i < sizeof cases / sizeof cases[0]; i++) measure(cases[i]);
    semihost(0x18, (const void *)0x20026);
}

__attribute__((section(".vectors"), used)) static const struct {
    uint32_t *stack;
    void (*entry)(void);
} vectors = {stack_top, reset};
