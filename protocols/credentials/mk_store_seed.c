/*
 * Advances the stored seed: fills one slot, then erases the other.
 *
 * If both slots are whole, an advance was cut short before it erased anything, so neither seed has
 * been used and either will do.
 */
#include <string.h>

#include "crypto/common/ct.h"
#include "crypto/symmetric/hmac.h"
#include "protocols/credentials/store_format.h"
#include "protocols/credentials/store_guard.h"
#include "protocols/credentials/store_seed.h"

#define PURPOSE_NEXT 1
#define PURPOSE_BOOT 2
#define PURPOSE_MIX  3
#define ERASED       0xff

_Static_assert(sizeof((mk_store_advance *)0)->next == MK_STORE_SLOT_LEN, "next holds one slot");

static uint16_t slot_at(uint8_t slot)
{
    return MK_STORE_SLOTS_AT + slot * MK_STORE_SLOT_LEN;
}

static void derive(mk_sha256_context *hash, uint8_t *out, const uint8_t *seed, uint8_t purpose,
                   const void *noise, size_t len)
{
    mk_hmac_init(hash, seed, MK_STORE_SEED_LEN);
    mk_sha256_update(hash, &purpose, 1);
    mk_sha256_update(hash, noise, len);
    mk_hmac_final(hash, seed, MK_STORE_SEED_LEN, out);
}

void mk_store_mix_in(mk_sha256_context *scratch, uint8_t seed[MK_STORE_SEED_LEN], const void *noise,
                     size_t len)
{
    derive(scratch, seed, seed, PURPOSE_MIX, noise, len);
}

void mk_store_mix(uint8_t seed[MK_STORE_SEED_LEN], const void *noise, size_t len)
{
    mk_sha256_context scratch;

    mk_store_mix_in(&scratch, seed, noise, len);
}

static mk_status finish(mk_store_advance *advance, mk_status status)
{
    mk_wipe(advance, sizeof *advance);
    return status;
}

/* `position` counts the writes asked for. `slot` is the old seed's. */
static mk_status ask_for_write(mk_store_advance *advance)
{
    uint8_t position = advance->position++;

    if (position < MK_STORE_SLOT_LEN) {
        advance->offset = slot_at(!advance->slot) + position;
        advance->value = advance->next[position];
    } else {
        advance->offset = slot_at(advance->slot) + position - MK_STORE_SLOT_LEN;
        advance->value = ERASED;
    }
    return MK_AGAIN;
}

mk_status mk_store_seed_begin_in(mk_sha256_context *scratch, const mk_store *store,
                                 mk_store_advance *advance, const void *noise, size_t len)
{
    mk_status header = mk_store_check_header(store);
    uint8_t slot = 0;
    uint32_t crc;

    if (header != MK_OK)
        return finish(advance, header == MK_ERR_NO_KEY ? MK_ERR_NO_SEED : header);
    while (!mk_store_is_whole(store, slot_at(slot), MK_STORE_SEED_LEN)) {
        if (++slot == 2)
            return finish(advance, MK_ERR_NO_SEED);
    }
    mk_store_read(store, slot_at(slot), advance->seed, MK_STORE_SEED_LEN);
    if (len)
        mk_store_mix_in(scratch, advance->seed, noise, len);
    derive(scratch, advance->next, advance->seed, PURPOSE_NEXT, NULL, 0);
    derive(scratch, advance->seed, advance->seed, PURPOSE_BOOT, NULL, 0);
    crc = mk_store_crc(0, advance->next, MK_STORE_SEED_LEN);
    for (uint8_t i = MK_STORE_SEED_LEN; i < MK_STORE_SLOT_LEN; i++, crc >>= 8)
        advance->next[i] = (uint8_t)crc;
    advance->slot = slot;
    advance->position = 0;
    return ask_for_write(advance);
}

mk_status mk_store_seed_begin_with(const mk_store *store, mk_store_advance *advance,
                                   const void *noise, size_t len)
{
    mk_sha256_context scratch;

    return mk_store_seed_begin_in(&scratch, store, advance, noise, len);
}

mk_status mk_store_seed_begin(const mk_store *store, mk_store_advance *advance)
{
    return mk_store_seed_begin_with(store, advance, NULL, 0);
}

mk_status mk_store_seed_step(const mk_store *store, mk_store_advance *advance,
                             uint8_t seed[MK_STORE_SEED_LEN])
{
    uint8_t difference;

    if (advance->position == 0)
        return finish(advance, MK_ERR_STATE);
    mk_store_read(store, advance->offset, &difference, 1);
    difference ^= advance->value;
    mk_declassify(&difference, 1);
    if (difference)
        return finish(advance, MK_ERR_NO_SEED);
    if (advance->position < 2 * MK_STORE_SLOT_LEN)
        return ask_for_write(advance);
    memcpy(seed, advance->seed, MK_STORE_SEED_LEN);
    return finish(advance, MK_OK);
}
