#include "tools/mote/plan.h"

#include <stddef.h>

/* An I/O register with no handler is memory. */
static void simplify_port(instruction *i, const avr_t *avr)
{
    if (i->operation < OP_IN)
        return;

    bool is_read_plainly = !avr->io[AVR_DATA_TO_IO(i->k)].r.c;

    if (i->operation == OP_OUT && !avr->io[AVR_DATA_TO_IO(i->k)].w.c) {
        i->operation = OP_STS;
    } else if (i->operation == OP_IN && is_read_plainly) {
        i->operation = OP_LDS;
    } else if (i->operation >= OP_SBIS && is_read_plainly) {
        i->operation = i->operation == OP_SBIS ? OP_SBRS : OP_SBRC;
        i->d = (uint8_t)i->k;
    }
}

static bool may_write_register(const instruction *i)
{
    return i->operation != OP_ST && i->operation != OP_PUSH && i->operation != OP_MUL;
}

/* avr-gcc reaches the higher I/O registers by loading their address into Z. */
static void resolve_pointer(instruction *i, const block_plan *plan)
{
    unsigned address = i->k, known = 0;

    if ((i->operation != OP_LD && i->operation != OP_ST) || i->step)
        return;
    for (unsigned n = plan->count; n-- && known != 3;) {
        const instruction *earlier = &plan->instructions[n];
        unsigned half = earlier->d & 1;

        if (earlier->step)
            return;
        if (!may_write_register(earlier) || (earlier->d & ~1) != i->r)
            continue;
        if (earlier->operation != OP_MOV || !earlier->is_immediate || known >> half & 1)
            return;
        known |= 1u << half;
        address += (unsigned)earlier->k << 8 * half;
    }
    if (known == 3 && address > R_SREG && address < MOTE_RAM_START) {
        i->operation = i->operation == OP_LD ? OP_IN : OP_OUT;
        i->k = (uint16_t)address;
    }
}

static void gather(block_plan *plan, const core *c, uint32_t word)
{
    for (plan->next = word; plan->next / BLOCK_WORDS == word / BLOCK_WORDS;) {
        instruction i = decode(c->image, plan->next);

        plan->is_cut_short = i.operation == OP_OTHER;
        if (plan->is_cut_short)
            return;
        resolve_pointer(&i, plan);
        simplify_port(&i, &c->avr);
        plan->instructions[plan->count++] = i;
        plan->next = i.next;
        if (ends_block(&i))
            return;
    }
}

static enum pointer pointer_in(unsigned reg)
{
    return reg >= R_XL && reg <= R_ZH ? (enum pointer)((reg - R_XL) / 2) : NO_POINTER;
}

/* With offsets from the pointer's value just before the instruction. */
static ram_access access_of(const instruction *i)
{
    switch (i->operation) {
    case OP_LD:
    case OP_ST:
        return (ram_access){
            .pointer = pointer_in(i->r), .offset = i->step < 0 ? -1 : i->k, .moved = i->step};
    case OP_PUSH:
        return (ram_access){.pointer = POINTER_STACK, .offset = 0, .moved = -1};
    case OP_POP:
        return (ram_access){.pointer = POINTER_STACK, .offset = 1, .moved = 1};
    case OP_CALL:
    case OP_ICALL:
        return (ram_access){.pointer = POINTER_STACK, .offset = -1, .moved = -2};
    case OP_RET:
    case OP_RETI:
        return (ram_access){.pointer = POINTER_STACK, .offset = 1, .moved = 2};
    default:
        return (ram_access){.pointer = NO_POINTER};
    }
}

static void find_series(block_plan *plan)
{
    ram_access *first[NO_POINTER + 1] = {NULL};
    int moved[NO_POINTER] = {0};

    for (unsigned n = 0; n < plan->count; n++) {
        const instruction *i = &plan->instructions[n];
        ram_access *a = &plan->accesses[n];

        *a = access_of(i);
        if (a->pointer != NO_POINTER) {
            a->is_first = !first[a->pointer];
            if (a->is_first) {
                first[a->pointer] = a;
                a->lowest = a->highest = a->offset;
            } else {
                a->offset += moved[a->pointer];
                a->moved += moved[a->pointer];
            }
            moved[a->pointer] = a->moved;
            /* An ICALL may yet be left to simavr. */
            if (!a->is_first && a[-1].pointer == a->pointer && i->operation != OP_ICALL)
                a[-1].is_superseded = a->pointer == POINTER_STACK || i->step;

            ram_access *series = first[a->pointer];
            int top = a->offset + ends_block(i); /* a return address has two bytes */

            series->lowest = a->offset < series->lowest ? a->offset : series->lowest;
            series->highest = top > series->highest ? top : series->highest;
        }
        if (may_write_register(i))
            first[pointer_in(i->d)] = NULL;
        if (i->operation == OP_LPM && i->step)
            first[POINTER_Z] = NULL;
    }
}

/* A test of a bit, perhaps just loaded, that skips a jump back to itself. */
static uint32_t find_spin(const block_plan *plan, const core *c)
{
    if (plan->is_cut_short)
        return 0;

    const instruction *test = &plan->instructions[plan->count - 1];
    bool tests_memory = test->operation == OP_SBRS || test->operation == OP_SBRC;

    if (!tests_memory && (test->operation < OP_SBIS || test->k != c->steady_port))
        return 0;

    instruction back = decode(c->image, test->next);

    if (back.operation != OP_JMP)
        return 0;
    if (back.target == test->at)
        return test->cycles + back.cycles;
    if (tests_memory && plan->count > 1 && test[-1].operation == OP_LDS &&
        back.target == test[-1].at)
        return test[-1].cycles + test->cycles + back.cycles;
    return 0;
}

/* Holding costs a load and a store, which is what it saves at each change. */
static uint32_t choose_held(const block_plan *plan)
{
    uint8_t changes[REGISTERS] = {0};
    uint32_t held = 0, in_words = 0; /* those that are stored as a pair stay in memory */

    for (const instruction *i = plan->instructions; i < plan->instructions + plan->count; i++) {
        if (i->step)
            in_words |= 3u << i->r;
        else if (i->operation == OP_MUL)
            in_words |= 3;
        else if (i->operation == OP_ADIW || i->operation == OP_SBIW)
            in_words |= 3u << i->d;
        else if (i->operation >= OP_ADD && i->operation <= OP_ROR && i->operation != OP_CP &&
                 i->operation != OP_CPC)
            changes[i->d]++;
    }
    for (unsigned n = 0; n < MOST_HELD; n++) {
        unsigned most = 1;
        uint32_t best = 0;

        for (unsigned reg = 0; reg < REGISTERS; reg++)
            if (changes[reg] > most && !((held | in_words) >> reg & 1)) {
                most = changes[reg];
                best = 1u << reg;
            }
        held |= best;
    }
    return held;
}

void plan_block(block_plan *plan, const core *c, uint32_t word)
{
    plan->count = plan->last_start = 0;
    gather(plan, c, word);
    find_series(plan);
    plan->held = choose_held(plan);
    plan->spin_cycles = find_spin(plan, c);
    /* All flags must be right at the end, and wherever a failed check hands over to simavr. */
    for (unsigned n = plan->count, live = ALL_FLAGS; n--;) {
        const instruction *i = &plan->instructions[n];

        plan->wanted[n] = i->writes & live;
        live = plan->accesses[n].is_first ? ALL_FLAGS : (live & ~(unsigned)i->writes) | i->reads;
        plan->last_start += n + 1 < plan->count ? i->cycles : 0;
    }
}
