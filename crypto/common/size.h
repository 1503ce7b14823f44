/* Hints that save flash on a small processor. */
#ifndef MK_COMMON_SIZE_H
#define MK_COMMON_SIZE_H

/* For a function that avr-gcc would copy into each caller, since it takes arithmetic on several
 * bytes to be as short as a call. */
#if defined(__GNUC__) && (defined(__AVR__) || defined(__MSP430__))
#define MK_ONE_COPY __attribute__((noinline))
#else
#define MK_ONE_COPY
#endif

#endif
