/*
 * Rations the boots that write to the storage.
 *
 * Each zero bit of four cells is one boot in reserve. A write erases a cell to ones and then
 * programs its zeros, so one that is cut short can lose boots but cannot gain any. A fifth cell,
 * which is written once, tells a reserve that is used up from a storage that never had one.
 */
#include <string.h>

#include "protocols/credentials/store_format.h"

#define CELLS   (MK_STORE_RATION_LEN - 1)
#define RESERVE (8 * CELLS)
#define EMPTY   0xff
#define FULL    0x00

/* The waits double this many times, from about a second to a whole period. */
#define DOUBLINGS 10
/* A weak supply leaves these to the next battery: enough that it need not wait, though a write
 * that was cut short took a whole cell. */
#define SET_ASIDE (DOUBLINGS + 8)

_Static_assert(sizeof((mk_store_ration *)0)->cells == MK_STORE_RATION_LEN, "a copy of the cells");
_Static_assert(RESERVE == MK_STORE_RATION_BOOTS, "a bit for each boot");

static uint8_t boots_in(const uint8_t cells[CELLS])
{
    uint8_t boots = 0;

    for (uint8_t bit = 0; bit < RESERVE; bit++)
        boots += !(cells[bit / 8] >> bit % 8 & 1);
    return boots;
}

/* The first cell, from that of `turn` on, which differs from `value`; or CELLS. */
static uint8_t first_other(const uint8_t cells[CELLS], uint8_t turn, uint8_t value)
{
    for (uint8_t tried = 0; tried < CELLS; tried++, turn++) {
        if (cells[turn % CELLS] != value)
            return turn % CELLS;
    }
    return CELLS;
}

uint32_t mk_store_ration_begin(const mk_store *store, mk_store_ration *ration, bool weak_supply,
                               uint8_t turn)
{
    uint8_t *cells = ration->cells;

    ration->position = 0;
    mk_store_read(store, MK_STORE_RATION_AT, cells, MK_STORE_RATION_LEN);
    if (cells[CELLS] == EMPTY) {
        memset(cells, FULL, MK_STORE_RATION_LEN);
        cells[0] = 1; /* less this boot */
        return weak_supply ? MK_STORE_RATION_PERIOD : 0;
    }

    int boots = boots_in(cells) - (weak_supply ? SET_ASIDE : 0);

    if (boots <= 0)
        return MK_STORE_RATION_PERIOD; /* the wait itself pays for this boot */

    uint8_t *cell = &cells[first_other(cells, turn, EMPTY)];

    *cell |= (uint8_t)(*cell + 1); /* sets the lowest zero */
    return boots > DOUBLINGS ? 0 : MK_STORE_RATION_PERIOD >> boots;
}

bool mk_store_ration_step(const mk_store *store, mk_store_ration *ration)
{
    while (ration->position < MK_STORE_RATION_LEN) {
        uint16_t offset = MK_STORE_RATION_AT + ration->position;
        uint8_t stored, wanted = ration->cells[ration->position++];

        mk_store_read(store, offset, &stored, 1);
        if (stored != wanted) {
            mk_store_write(store, offset, wanted);
            return true;
        }
    }
    return false;
}

bool mk_store_ration_refill(const mk_store *store, uint8_t turn)
{
    uint8_t cells[CELLS];

    mk_store_read(store, MK_STORE_RATION_AT, cells, CELLS);

    uint8_t cell = first_other(cells, turn, FULL);

    if (cell == CELLS)
        return false;
    mk_store_write(store, MK_STORE_RATION_AT + cell, cells[cell] & (cells[cell] - 1));
    return true;
}
