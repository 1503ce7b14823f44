/*
 * in_step streams COUNT, or in_step image STATIC_END SECONDS < FLASH: runs a mote on translated
 * blocks beside one on libsimavr alone, and compares them after each slice of random length.
 * Prints the cycles compared and the kinds of fault seen, or the first difference.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/mote/blocks.h"
#include "tools/mote/board.h"
#include "tools/mote/opcodes.h"
#include "tools/mote/random.h"

#define WORDS       600
#define IDIOM_WORDS 5

static uint64_t seed, draws, compared;
static unsigned faults;
static uint8_t flash[MOTE_FLASH_SIZE];

static uint32_t below(uint32_t limit)
{
    return (uint32_t)(random_at(seed, draws++) % limit);
}

static void require(bool holds, const char *what, const mote *m)
{
    if (holds)
        return;
    printf("seed %llu, cycle %llu, pc 0x%x: %s\n", (unsigned long long)seed,
           (unsigned long long)mote_time(m), m->core.avr.pc, what);
    exit(EXIT_FAILURE);
}

#define SAME(field) require(!memcmp(&a->field, &b->field, sizeof a->field), #field, b)

static void run_both(mote *a, mote *b, uint64_t cycles)
{
    uint64_t start = mote_time(b);

    require(mote_run(a, start + cycles, 0) == mote_run(b, start + cycles, 0), "events", b);
    require(!memcmp(mote_ram(a), mote_ram(b), MOTE_RAM_END), "registers or RAM", b);
    require(!strcmp(mote_fault_text(a), mote_fault_text(b)), "the fault's text", b);
    SAME(core.avr.cycle);
    SAME(core.avr.sreg);
    SAME(core.lowest_sp);
    SAME(core.half_written);
    SAME(core.last_leap);
    SAME(core.last_vector_at);
    SAME(core.fault);
    SAME(core.fault_pc);
    SAME(alarms);
    SAME(meter);
    if (!mote_fault(b)) {
        SAME(core.avr.pc);
        SAME(core.just_enabled);
    }
    compared += mote_time(b) - start;
    faults |= 1u << mote_fault(b);
}

/* Any word can come, but those that soon end a run come seldom. */
static uint16_t random_word(void)
{
    static const uint16_t rare[] = {OPCODE_RET, OPCODE_RETI, OPCODE_ICALL, OPCODE_IJMP, 0x9478,
                                    0x94f8,     0xb60f,      0xbf0f,       0xbfcd,      0xbfde,
                                    0x940c,     0x940e,      0x9100,       0x9300,      0x9408,
                                    0x9488,     0x9468,      0x95c8,       0x95d8,      0xbf0b};

    if (!below(12))
        return rare[below(sizeof rare / sizeof *rare)];

    uint16_t word = (uint16_t)below(0x10000);

    if (!below(4))
        return 0x9000 | (word & 0x7ff);
    if ((word & 0xe000) == 0xc000 && below(50)) /* RJMP and RCALL */
        return (word & 0xf000) | ((below(40) - 10) & 0xfff);
    if ((word & 0xd000) == 0x8000 && below(2)) /* for longer runs of arithmetic */
        return word & 0x1fff;
    return word;
}

/* What the translator treats as a whole, and chance would never write. Any word may be spoilt. */
static void write_idiom(uint16_t *words)
{
    uint16_t bit = (uint16_t)(below(8) | below(2) << 9), low = (uint16_t)below(256);
    uint16_t ldi_low = 0xe0e0 | (low & 0xf0) << 4 | (low & 15);
    const uint16_t idioms[][IDIOM_WORDS] = {
        {0xe500, 0xb90d, 0xb90f, 0x9b77, 0xcffe}, /* send by SPI, and await SPIF */
        {0x9900 | bit | below(32) << 3, 0xcffe},  /* wait for a port's bit */
        {0xb000 | below(4) << 9 | below(16), 0xfc00 | bit, 0xcffd}, /* the same, through r0 */
        {ldi_low, 0xe0f0, 0x8180 | below(8), 0x7e8f, 0x8380},       /* a port through Z */
        {ldi_low, 0xe0f0 | below(3), 0x920f, 0x921f, below(2) ? OPCODE_ICALL : OPCODE_IJMP},
        {0x9720 | below(16), 0xbfde, 0xbe0f, 0xbfcd}, /* a frame on the stack */
    };

    memcpy(words, idioms[below(sizeof idioms / sizeof *idioms)], sizeof *idioms);
    if (!below(3))
        words[below(IDIOM_WORDS)] = random_word();
}

static void write_stream(void)
{
    uint16_t words[WORDS];

    for (unsigned i = 0; i < WORDS; i++) {
        words[i] = random_word();
        if (i && opcode_length(words[i - 1]) == 4)
            words[i] = (uint16_t)below(words[i - 1] & 0x400 ? WORDS + 9
                                       : below(2)           ? 0x120
                                                            : 0x1140);
    }
    for (unsigned n = 0; n < 12; n++)
        write_idiom(&words[below(WORDS - IDIOM_WORDS)]);
    memcpy(flash, words, sizeof words);
}

static uint16_t random_pointer(void)
{
    static const uint16_t edges[] = {0x20, MOTE_RAM_START, MOTE_RAM_END};

    return (uint16_t)(below(8) ? MOTE_RAM_START + below(4096) : edges[below(3)] + 4 - below(40));
}

/* Starts somewhere, with a timer that interrupts. */
static void scatter(mote *m)
{
    static const uint8_t edges[] = {0, 1, 0x0f, 0x10, 0x7f, 0x80, 0xff};
    static const uint8_t pointers[] = {26, 28, 30, R_SPL};
    avr_t *avr = &m->core.avr;

    mote_power_cycle(m, 0);
    mote_run(m, mote_time(m), 0);
    for (unsigned r = 0; r < 26; r++)
        REG(m, r) = below(2) ? edges[below(sizeof edges)] : (uint8_t)below(256);
    for (unsigned i = 0; i < sizeof pointers; i++)
        memcpy(&REG(m, pointers[i]), &(uint16_t){random_pointer()}, 2);
    for (unsigned i = 1; i < 9; i++) /* return addresses */
        REG(m, (core_stack_pointer(avr) + 2 * i - 1) & 0xffff) = (uint8_t)below(2);
    for (unsigned bit = 0; bit < 8; bit++)
        avr->sreg[bit] = (uint8_t)below(2);
    m->core.lowest_sp = (uint16_t)(core_stack_pointer(avr) - below(8));
    avr->pc = 2 * below(WORDS);
    avr->io[AVR_DATA_TO_IO(TCCR2)].w.c(avr, TCCR2, 1, NULL);
    avr->io[AVR_DATA_TO_IO(TCNT2)].w.c(avr, TCNT2, (uint8_t)below(256), NULL);
    avr->io[AVR_DATA_TO_IO(TIMSK)].w.c(avr, TIMSK, 0x40, NULL);
}

static void run_scattered(mote *a, mote *b)
{
    for (unsigned round = 0; round < 300; round++) {
        uint64_t before = draws;

        scatter(a);
        draws = before;
        scatter(b);
        for (unsigned slice = 0; slice < 12 && !mote_fault(b); slice++)
            run_both(a, b, 1 + below(below(2) ? 12 : 90));
    }
}

static void run_from_reset(mote *a, mote *b, uint64_t until)
{
    while (mote_time(b) < until) {
        run_both(a, b, 1 + below(below(2) ? 100 : 10000));
        require(!mote_fault(b), mote_fault_text(b), b);
    }
}

/* With `until` 0, from random states. */
static void compare(uint32_t len, uint32_t static_end, uint64_t until)
{
    mote_image *fast = mote_image_new(flash, len, static_end);
    mote_image *reference = mote_image_new(flash, len, static_end);
    mote *a = mote_new(fast, seed), *b = mote_new(reference, seed);

    require(fast->blocks, "nothing is translated", a);
    blocks_free(reference->blocks);
    reference->blocks = NULL;
    if (until)
        run_from_reset(a, b, until);
    else
        run_scattered(a, b);
    mote_free(a);
    mote_free(b);
    mote_image_free(fast);
    mote_image_free(reference);
}

int main(int argc, char **argv)
{
    if (argc == 4) {
        compare((uint32_t)fread(flash, 1, sizeof flash, stdin), (uint32_t)atoi(argv[2]),
                (uint64_t)atoi(argv[3]) * MOTE_HZ);
    } else {
        for (seed = 0; seed < (uint64_t)atoi(argv[2]); seed++) {
            write_stream();
            compare(2 * WORDS, MOTE_RAM_START + 16, 0);
        }
    }
    printf("%llu %u\n", (unsigned long long)compared, faults);
    return 0;
}
