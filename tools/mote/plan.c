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

static void gather(block_plan *plan, const core *c, uint32_t word)
{
    for (plan->next = word; plan->next / BLOCK_WORDS == word / BLOCK_WORDS;) {
        instruction i = decode(c->image, plan->next);

        plan->is_cut_short = i.operation == OP_OTHER;
        if (plan->is_cut_short)
            return;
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

static bool may_write_register(const instruction *i)
{
    return i->operation != OP_ST && i->operation != OP_PUSH && i->operation != OP_MUL;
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

void plan_block(block_plan *plan, const core *c, uint32_t word)
{
    plan->count = plan->last_start = 0;
    gather(plan, c, word);
    find_series(plan);
    /* All flags must be right at the end, and wherever a failed check hands over to simavr. */
    for (unsigned n = plan->count, live = ALL_FLAGS; n--;) {
        const instruction *i = &plan->instructions[n];

        plan->wanted[n] = i->writes & live;
        live = plan->accesses[n].is_first ? ALL_FLAGS : (live & ~(unsigned)i->writes) | i->reads;
        plan->last_start += n + 1 < plan->count ? i->cycles : 0;
    }
}
