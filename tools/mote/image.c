#include "tools/mote/image.h"

#include <stdlib.h>
#include <string.h>

#include "tools/mote/blocks.h"
#include "tools/mote/opcodes.h"

static void set_trap(mote_image *image, uint32_t pc)
{
    image->trapped[pc] = OPCODE_SLEEP & 0xff;
    image->trapped[pc + 1] = OPCODE_SLEEP >> 8;
    blocks_forget(image->blocks, pc / 2);
}

static void reach(mote_image *image, uint32_t pc)
{
    if (pc < MOTE_FLASH_SIZE && !image->is_code[pc / 2]) {
        image->is_code[pc / 2] = true;
        image->to_follow[image->to_follow_count++] = (uint16_t)(pc / 2);
    }
}

/* `field` holds a signed number of words in its low `bits` bits. */
static uint32_t relative(uint32_t next, uint32_t field, unsigned bits)
{
    uint32_t sign = 1u << (bits - 1);
    uint32_t words = ((field & (2 * sign - 1)) ^ sign) - sign;

    return (next + 2 * words) % MOTE_FLASH_SIZE;
}

static void visit(mote_image *image, uint32_t pc)
{
    uint16_t opcode = opcode_at(image->original, pc);
    uint32_t next = pc + opcode_length(opcode);
    bool goes_on = opcode != OPCODE_RET && opcode != OPCODE_RETI && opcode != OPCODE_IJMP;

    if (pc == 0 || pc >= image->len || pc == image->exit_pc || opcode == OPCODE_IJMP ||
        opcode == OPCODE_ICALL)
        set_trap(image, pc);
    if (pc >= image->len)
        return;

    if (opcode_is_jmp_or_call(opcode)) {
        reach(image, 2u * opcode_at(image->original, pc + 2));
        goes_on = opcode & 2;
    } else if ((opcode & 0xe000) == 0xc000) { /* RJMP, RCALL */
        reach(image, relative(next, opcode, 12));
        goes_on = opcode & 0x1000;
    } else if ((opcode & 0xf800) == 0xf000) { /* the branches */
        reach(image, relative(next, opcode >> 3, 7));
    } else if (opcode_is_skip(opcode)) {
        uint16_t skipped = opcode_at(image->original, next);

        if (opcode_is_misjudged(skipped))
            set_trap(image, next);
        reach(image, next + opcode_length(skipped));
    }
    if (goes_on)
        reach(image, next);
}

void image_follow(mote_image *image, uint32_t pc)
{
    reach(image, pc);
    while (image->to_follow_count)
        visit(image, 2u * image->to_follow[--image->to_follow_count]);
}

/* libgcc's _exit is a CLI and a spin, and the linker puts it after all other code. */
static uint32_t find_exit(const mote_image *image)
{
    for (uint32_t pc = image->len & ~1u; pc >= 2; pc -= 2)
        if (opcode_at(image->original, pc) == OPCODE_SPIN &&
            opcode_at(image->original, pc - 2) == OPCODE_CLI)
            return pc;
    return 0;
}

mote_image *mote_image_new(const uint8_t *flash, uint32_t flash_len, uint32_t static_end)
{
    if (flash_len > MOTE_FLASH_SIZE || static_end < MOTE_RAM_START || static_end > MOTE_RAM_END)
        return NULL;

    mote_image *image = calloc(1, sizeof *image);

    if (!image)
        return NULL;
    image->len = flash_len;
    image->static_end = static_end;
    memset(image->original, 0xff, sizeof image->original);
    memcpy(image->original, flash, flash_len);
    memcpy(image->trapped, image->original, sizeof image->trapped);
    image->exit_pc = find_exit(image);
    image->blocks = blocks_new();
    image_follow(image, 0);
    return image;
}

void mote_image_free(mote_image *image)
{
    if (image)
        blocks_free(image->blocks);
    free(image);
}
