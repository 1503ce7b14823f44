/*
 * What helpers.h names. Each takes one path for all operands, but for a shift's count.
 *
 * Operands start at r12, low word first, and so does the result. Only mk_msp430_mul64 differs: its
 * operands are r8 to r11 and r12 to r15.
 */
#include "crypto/msp430/multiplier.h"

#ifdef MK_CONF_MSP430_MPY

.macro product mode, a, b
    mov     \a, &\mode
    mov     \b, &OP2
.endm

function mk_msp430_mul16
    acquire
    product MPY, r12, r13
    mov     &RESLO, r12
    release
    ret

function mk_msp430_mul32
    acquire
    product MPY, r12, r15
    product MAC, r13, r14
    mov     &RESLO, r13
    product MPY, r12, r14
    mov     &RESLO, r12
    add     &RESHI, r13
    release
    ret

/* From the top column down, so that each word of the result replaces one that is done with. */
function mk_msp430_mul64
    acquire
    product MPY, r8, r15
    product MAC, r9, r14
    product MAC, r10, r13
    product MAC, r11, r12
    mov     &RESLO, r15
    product MPY, r8, r14
    product MAC, r9, r13
    product MAC, r10, r12
    mov     &RESLO, r14
    add     &RESHI, r15
    product MPY, r8, r13
    product MAC, r9, r12
    mov     &RESLO, r13
    add     &RESHI, r14
    addc    &SUMEXT, r15
    product MPY, r8, r12
    mov     &RESLO, r12
    add     &RESHI, r13
    adc     r14
    adc     r15
    release
    ret

#else

/*
 * Horner's rule: each round doubles the product, shifts the top bit out of one operand, and adds
 * the other under that bit's mask. SUBC leaves ones in `mask` if the bit was 0.
 */
.macro add_masked add, mask, scratch, from, to
    mov     \from, \scratch
    bic     \mask, \scratch
    \add    \scratch, \to
.endm

function mk_msp430_mul16
    mov     r12, r14
    clr     r12
    .rept 16
    rla     r12
    rla     r13
    subc    r11, r11
    add_masked add, r11, r15, r14, r12
    .endr
    ret

function mk_msp430_mul32
    .irp register, r7, r8, r9, r10
    push    \register
    .endr
    mov     r12, r8
    mov     r13, r9
    clr     r12
    clr     r13
    mov     #32, r7
1:  rla     r12
    rlc     r13
    rla     r14
    rlc     r15
    subc    r11, r11
    add_masked add, r11, r10, r8, r12
    add_masked addc, r11, r10, r9, r13
    dec     r7
    jnz     1b
    .irp register, r10, r9, r8, r7
    pop     \register
    .endr
    ret

/* The shifted operand comes off the stack a word at a time. */
function mk_msp430_mul64
    .irp register, r4, r5, r6, r7, r12, r13, r14, r15
    push    \register
    .endr
    .irp register, r12, r13, r14, r15
    clr     \register
    .endr
    mov     #64, r4
1:  bit     #15, r4
    jnz     2f
    pop     r5
2:  rla     r12
    rlc     r13
    rlc     r14
    rlc     r15
    rla     r5
    subc    r6, r6
    add_masked add, r6, r7, r8, r12
    add_masked addc, r6, r7, r9, r13
    add_masked addc, r6, r7, r10, r14
    add_masked addc, r6, r7, r11, r15
    dec     r4
    jnz     1b
    .irp register, r7, r6, r5, r4
    pop     \register
    .endr
    ret

#endif

/* Shifts of r13:r12 by the count in r14's low byte: whole bytes first, then bits. */
function mk_msp430_shift_left
    jmp     2f
1:  mov.b   r13, r13
    swpb    r13
    swpb    r12
    mov.b   r12, r15
    xor     r15, r12
    bis     r15, r13
2:  sub.b   #8, r14
    jhs     1b
    add.b   #8, r14
    jz      4f
3:  rla     r12
    rlc     r13
    dec     r14
    jnz     3b
4:  ret

function mk_msp430_shift_right
    jmp     2f
1:  mov.b   r13, r15
    swpb    r15
    swpb    r12
    mov.b   r12, r12
    bis     r15, r12
    swpb    r13
    mov.b   r13, r13
2:  sub.b   #8, r14
    jhs     1b
    add.b   #8, r14
    jz      4f
3:  clrc
    rrc     r13
    rrc     r12
    dec     r14
    jnz     3b
4:  ret

/* `sign` becomes ones if the value was negative. */
.macro take_sign value, sign
    mov     \value, \sign
    rla     \sign
    subc    \sign, \sign
    inv     \sign
    negate_if \sign, \value
.endm

.macro negate_if sign, value
    xor     \sign, \value
    sub     \sign, \value
.endm

function mk_msp430_signed_quotient
    take_sign r12, r14
    take_sign r13, r15
    xor     r15, r14
    push    r14
    call    #mk_msp430_quotient
    pop     r14
    negate_if r14, r12
    ret

function mk_msp430_quotient
    call    #mk_msp430_remainder
    mov     r14, r12
    inv     r12
    ret

/*
 * r12 modulo r13, by restoring division. After k rounds the rest is below 2^k, so it fits. r14 ends
 * as the quotient's complement.
 */
function mk_msp430_remainder
    mov     r12, r14
    clr     r12
    mov     #16, r15
1:  rla     r14
    rlc     r12
    sub     r13, r12
    subc    r11, r11
    sub     r11, r14
    and     r13, r11
    add     r11, r12
    dec     r15
    jnz     1b
    ret
