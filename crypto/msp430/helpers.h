/*
 * make/processors/msp430.mk puts this before every file. The compiler multiplies, and shifts by a
 * variable count, through calls to its run-time library, whose time may depend on the operands.
 * These aliases send the calls to mk_msp430_helpers.S instead. They are local to each object, so
 * the firmware's own code keeps its own helpers.
 */
#ifndef MK_MSP430_HELPERS_H
#define MK_MSP430_HELPERS_H

#ifndef __ASSEMBLER__
__asm__(".set __mspabi_mpyi, mk_msp430_mul16\n"
        ".set __mspabi_mpyl, mk_msp430_mul32\n"
        ".set __mspabi_mpyll, mk_msp430_mul64\n"
        ".set __mspabi_slll, mk_msp430_shift_left\n"
        ".set __mspabi_srll, mk_msp430_shift_right\n"
        ".set __mspabi_divi, mk_msp430_signed_quotient\n"
        ".set __mspabi_divu, mk_msp430_quotient\n"
        ".set __mspabi_remu, mk_msp430_remainder\n");
#endif

#endif
