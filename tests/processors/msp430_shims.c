/* C that makes the compiler call each of the library's helpers, and C for the machine's tests. */
#include <stdint.h>

#include "crypto/ec/curve.h"
#include "crypto/field/ted127.h"

mk_field_function mk_p256_mul, mk_p256_sqr;

void multiply(uint64_t *out, const uint64_t in[2]);
uint32_t shift_left(uint32_t value, uint16_t count);
uint32_t shift_right(uint32_t value, uint16_t count);
uint16_t quotient_of(uint16_t a, uint16_t b);
uint16_t remainder_of(uint16_t a, uint16_t b);
int16_t signed_quotient_of(int16_t a, int16_t b);
uint32_t weigh(uint16_t a, uint16_t b, uint16_t c, uint32_t d, uint16_t e);
void use_stack(void);
void square_often(uint8_t *x);
uint16_t square_under_interrupts(uint8_t *x);

void multiply(uint64_t *out, const uint64_t in[2])
{
    const volatile uint64_t *again = in;

    out[0] = (uint16_t)((uint16_t)again[0] * (uint16_t)again[1]);
    out[1] = (uint32_t)((uint32_t)again[0] * (uint32_t)again[1]);
    out[2] = again[0] * again[1];
}

uint32_t shift_left(uint32_t value, uint16_t count)
{
    return value << count;
}

uint32_t shift_right(uint32_t value, uint16_t count)
{
    return value >> count;
}

uint16_t quotient_of(uint16_t a, uint16_t b)
{
    return a / b;
}

uint16_t remainder_of(uint16_t a, uint16_t b)
{
    return a % b;
}

int16_t signed_quotient_of(int16_t a, int16_t b)
{
    return a / b;
}

/* d lies half in a register and half on the stack. */
uint32_t weigh(uint16_t a, uint16_t b, uint16_t c, uint32_t d, uint16_t e)
{
    return d + a + 2 * b + 4 * c + 8 * e;
}

void use_stack(void)
{
    uint16_t words[50];

    __asm__ volatile("" : : "r"(words) : "memory");
}

/* ---- A timer's handler that spoils the multiplier ---- */

#define PERIPHERAL(address) (*(volatile uint16_t *)(address))

static volatile uint16_t ticks;

__attribute__((interrupt(9))) static void tick(void)
{
    PERIPHERAL(0x130) = 0x1234;
    PERIPHERAL(0x138) = 0x5678;
    ticks++;
}

void square_often(uint8_t *x)
{
    for (int i = 0; i < 20; i++) {
        mk_ted127_sqr(x, x, x);
        mk_p256_sqr(x, x, x);
        mk_p256_mul(x, x, x);
        mk_mod_mul_add(&mk_curve_p256.data->order, x, mk_curve_p256.data->b, x, NULL);
    }
}

/* The simulator's vectors are RAM. Timer A counts SMCLK up to its first compare register. */
uint16_t square_under_interrupts(uint8_t *x)
{
    PERIPHERAL(0xfff2) = (uint16_t)(uintptr_t)tick;
    PERIPHERAL(0x172) = 100;
    PERIPHERAL(0x162) = 0x10;
    PERIPHERAL(0x160) = 0x210;
    square_often(x);
    PERIPHERAL(0x160) = 0;
    return ticks;
}
