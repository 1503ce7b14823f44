/* Writes the few forms of x86-64 instruction that translate.c needs. */
#ifndef MOTE_X86_H
#define MOTE_X86_H

#include <stdint.h>
#include <string.h>

enum x86_register {
    AL = 0,
    CL = 1,
    AH = 4,
    EAX = 0,
    ECX = 1,
    EDX = 2,
    RBX = 3,
    RBP = 5,
    RSI = 6,
    RDI = 7,
    R12 = 12,
    R13,
    R14,
    R15
};

enum x86_condition {
    IF_OVERFLOW = 0,
    IF_CARRY = 2,
    IF_BELOW = 2,
    IF_NOT_BELOW = 3,
    IF_ZERO = 4,
    IF_NOT_ZERO = 5,
    IF_BELOW_OR_EQUAL = 6,
    IF_ABOVE = 7,
    IF_SIGN = 8,
    IF_LESS = 12,
    IF_LESS_OR_EQUAL = 14,
    IF_GREATER = 15
};

/* Opcodes with an operand in memory. Those that end in _GROUP take a `x86_member` as register. */
enum x86_opcode {
    CMP_BYTE = 0x3a,
    CMP_WORD = 0x663b,
    BYTE_CONSTANT_GROUP = 0x80,
    WORD_CONSTANT_GROUP = 0x6683,
    STORE_BYTE = 0x88,
    STORE_WORD = 0x6689,
    LOAD_BYTE = 0x8a,
    LOAD_QUAD = 0x488b,
    STORE_QUAD = 0x4889,
    QUAD_CONSTANT_GROUP = 0x4883,
    ADDRESS_OF = 0x488d,
    ROTATE_GROUP = 0xc0,
    STORE_BYTE_CONSTANT = 0xc6,
    STORE_WORD_CONSTANT = 0x66c7,
    STORE_LONG_CONSTANT = 0xc7,
    UNARY_GROUP = 0xf6,
    COUNT_GROUP = 0xfe,
    SET_IF = 0x0f90,
    WIDEN_BYTE = 0x0fb6,
    WIDEN_WORD = 0x0fb7
};

enum x86_member {
    X_ADD,
    X_OR,
    X_ADC,
    X_SBB,
    X_AND,
    X_SUB,
    X_XOR,
    X_CMP,
    X_TEST = 0, /* UNARY_GROUP */
    X_NEG = 3,
    X_MUL = 4,
    X_INC = 0, /* COUNT_GROUP */
    X_DEC = 1
};

typedef struct {
    uint8_t *at;
} x86;

static inline void x86_bytes(x86 *x, const void *bytes, size_t len)
{
    memcpy(x->at, bytes, len);
    x->at += len;
}

#define X86(x, ...)                                                                                \
    x86_bytes(x, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static inline void x86_long(x86 *x, uint32_t value)
{
    x86_bytes(x, &value, sizeof value);
}

static inline void x86_quad(x86 *x, uint64_t value)
{
    x86_bytes(x, &value, sizeof value);
}

static inline void x86_address(x86 *x, unsigned reg, unsigned base, int32_t offset)
{
    if (offset == (int8_t)offset) {
        X86(x, (uint8_t)(0x40 | reg << 3 | base), (uint8_t)offset);
    } else {
        X86(x, (uint8_t)(0x80 | reg << 3 | base));
        x86_long(x, (uint32_t)offset);
    }
}

/* opcode reg, [base + offset] */
static inline void x86_memory(x86 *x, unsigned opcode, unsigned reg, unsigned base, int32_t offset)
{
    if (opcode > 0xff)
        X86(x, (uint8_t)(opcode >> 8));
    X86(x, (uint8_t)opcode);
    x86_address(x, reg, base, offset);
}

/* The start of an instruction on bytes, whose registers may be any of the sixteen. */
static inline void x86_byte_opcode(x86 *x, unsigned opcode, unsigned reg, unsigned other)
{
    X86(x, (uint8_t)(0x40 | reg >> 3 << 2 | other >> 3));
    if (opcode > 0xff)
        X86(x, (uint8_t)(opcode >> 8));
    X86(x, (uint8_t)opcode);
}

/* opcode reg, other */
static inline void x86_byte_registers(x86 *x, unsigned opcode, unsigned reg, unsigned other)
{
    x86_byte_opcode(x, opcode, reg, other);
    X86(x, (uint8_t)(0xc0 | (reg & 7) << 3 | (other & 7)));
}

/* opcode reg, [rdi + offset] */
static inline void x86_byte_memory(x86 *x, unsigned opcode, unsigned reg, int32_t offset)
{
    x86_byte_opcode(x, opcode, reg, RDI);
    x86_address(x, reg & 7, RDI, offset);
}

/* Ends an instruction with the distance to `target`. */
static inline void x86_distance(x86 *x, const void *target)
{
    x86_long(x, (uint32_t)((uintptr_t)target - (uintptr_t)x->at - 4));
}

/* x86_land gives each of these jumps its target. */
static inline uint8_t *x86_jump_if(x86 *x, enum x86_condition condition)
{
    X86(x, 0x0f, (uint8_t)(0x80 | condition), 0, 0, 0, 0);
    return x->at - 4;
}

static inline uint8_t *x86_jump(x86 *x)
{
    X86(x, 0xe9, 0, 0, 0, 0);
    return x->at - 4;
}

static inline void x86_land(const x86 *x, uint8_t *jump)
{
    x86_distance(&(x86){jump}, x->at);
}

#endif
