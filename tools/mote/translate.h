/*
 * Turns a block of AVR instructions into x86-64 code.
 *
 * The code keeps all state where simavr keeps it, so either can run the next instruction. A block
 * starts only if each of its instructions would start within the burst, and it stops before any
 * that might fault or deepen the stack. A block runs on into the next, or jumps straight to it.
 */
#ifndef MOTE_TRANSLATE_H
#define MOTE_TRANSLATE_H

#include "tools/mote/core.h"

#define TRANSLATE_CODE_SIZE (32 << 20) /* only what is written takes memory */
#define TRANSLATE_ROOM      16384      /* more than any block takes */
#define TRANSLATE_PAGE      4096       /* a write to a page of code would stall the host */
#define TRANSLATE_READS_ON  3          /* words after a block that its translation may look at */

enum block_ending {
    BLOCK_MISSING,  /* the next has not been translated */
    BLOCK_TOO_LONG, /* the burst ends within the next, or has ended */
    BLOCK_STEP,     /* simavr must run one instruction */
    BLOCK_YIELDED   /* the enabling of interrupts has ended the burst */
};

typedef struct {
    uint16_t word; /* of the next instruction */
    uint16_t ending;
    int64_t cycles_left;
} block_result;

/* At TRANSLATE_ENTRY in the code. `data` and `sreg` are those of a core whose `burst_end` is set.
 */
typedef block_result block_entry(uint8_t *data, uint8_t *sreg, int64_t cycles_left,
                                 const uint8_t *block);

#define TRANSLATE_ENTRY 1

/* All zeros is empty. */
typedef struct {
    uint32_t starts[IMAGE_WORDS];  /* in `code`, of each word's block; 0 if it has none */
    uint32_t waiting[IMAGE_WORDS]; /* in `code`, the note of the last jump to a missing block */
    bool depends_on[IMAGE_WORDS + TRANSLATE_READS_ON];
    uint32_t used, used_aside; /* of each half of `code` */
    _Alignas(TRANSLATE_PAGE) uint8_t code[TRANSLATE_CODE_SIZE];
} translation;

static inline bool translation_is_full(const translation *t)
{
    return (t->used > t->used_aside ? t->used : t->used_aside) >
           TRANSLATE_CODE_SIZE / 2 - TRANSLATE_ROOM;
}

/* Also translates the blocks that it runs on into. `c` gives the I/O handlers,
 * which must be the same for all motes of its image.
 */
void translate_block(translation *t, const core *c, uint32_t word);

#endif
