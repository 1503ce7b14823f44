/* What a block consists of, and which work its translation can leave out. */
#ifndef MOTE_PLAN_H
#define MOTE_PLAN_H

#include "tools/mote/core.h"
#include "tools/mote/decode.h"

/* A block ends at a multiple of this many words, so one entered midway soon joins the others. */
#define BLOCK_WORDS 32

#define REGISTERS 32
#define MOST_HELD 6 /* in the host's own registers */

enum pointer {
    POINTER_X,
    POINTER_Y,
    POINTER_Z,
    POINTER_STACK,
    NO_POINTER
};

/*
 * Accesses through one pointer form a series, until something else writes to it. The first loads
 * the pointer, and checks that all lie in RAM. Offsets are from the value that it loads.
 */
typedef struct {
    enum pointer pointer;
    int offset; /* of its lowest byte */
    int moved;  /* the pointer afterwards */
    bool is_first;
    bool is_superseded;  /* the next instruction moves the pointer too, so this need not */
    int lowest, highest; /* in the first: of the whole series */
} ram_access;

typedef struct {
    unsigned count;
    instruction instructions[BLOCK_WORDS];
    ram_access accesses[BLOCK_WORDS];
    uint8_t wanted[BLOCK_WORDS]; /* the flags that each writes, and that something may read */
    uint32_t held;               /* a bit for each register that is worth holding */
    uint32_t last_start;         /* cycles before the last instruction */
    uint32_t next;               /* the word after it */
    uint32_t spin_cycles; /* of a turn, if it ends in a loop that only an alarm or interrupt ends */
    bool is_cut_short;    /* by an instruction that is left to simavr */
} block_plan;

void plan_block(block_plan *plan, const core *c, uint32_t word);

#endif
