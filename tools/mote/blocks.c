#include "tools/mote/blocks.h"

#include <sim_core.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tools/mote/opcodes.h"
#include "tools/mote/translate.h"

#ifdef __x86_64__
#define HOST_IS_X86_64 true
#else
#define HOST_IS_X86_64 false
#endif

struct blocks {
    bool is_stale;
    translation all;
};

blocks *blocks_new(void)
{
    const char *choice = getenv("MOTEKEY_CORE");

    if (!HOST_IS_X86_64 || (choice && !strcmp(choice, "simavr")))
        return NULL;

    void *memory = mmap(NULL, sizeof(blocks), PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    return memory == MAP_FAILED ? NULL : memory;
}

void blocks_free(blocks *b)
{
    if (b)
        munmap(b, sizeof *b);
}

void blocks_forget(blocks *b, uint32_t word)
{
    if (b && b->all.depends_on[word])
        b->is_stale = true;
}

static block_result run_block(core *c, uint32_t word)
{
    blocks *b = c->image->blocks;
    translation *t = &b->all;

    if (b->is_stale) {
        memset(t, 0, offsetof(translation, code));
        b->is_stale = false;
    }
    if (!t->starts[word]) {
        translate_block(t, c, word);
        b->is_stale = translation_is_full(t);
    }

    block_entry *enter = (block_entry *)(uintptr_t)(t->code + TRANSLATE_ENTRY);

    return enter(c->data, c->avr.sreg, (int64_t)(c->burst_end - c->avr.cycle),
                 t->code + t->starts[word]);
}

uint32_t blocks_run(core *c)
{
    avr_t *avr = &c->avr;
    uint32_t next = avr->pc;

    c->burst_end = avr->cycle + avr->run_cycle_count;
    do {
        enum block_ending ending = BLOCK_TOO_LONG;

        if (next < c->image->len && c->image->is_code[next / 2]) {
            block_result result = run_block(c, next / 2);

            avr->cycle = c->burst_end - (uint64_t)result.cycles_left;
            next = 2u * result.word;
            ending = result.ending;
            if (result.cycles_left <= 0 || ending == BLOCK_YIELDED)
                break;
        }
        if (ending == BLOCK_MISSING)
            continue;
        avr->pc = next;
        if (ending == BLOCK_STEP && opcode_at(c->image->trapped, next) == OPCODE_SLEEP) {
            avr->cycle++;
            avr->state = cpu_Sleeping;
            return next + 2;
        }
        avr->run_cycle_count = ending == BLOCK_STEP ? 1 : c->burst_end - avr->cycle;
        next = avr_run_one(avr);
    } while (avr->cycle < c->burst_end && !core_has_yielded(c) && !avr->interrupt_state);
    return next;
}
