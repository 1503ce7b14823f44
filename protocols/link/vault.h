/*
 * Where neighbours' keys lie. Each slot has a home for them: in RAM or, to save RAM, in the store.
 * There they are parked under pads from a key that only RAM has, so a reboot destroys them.
 *
 * The store is slow, and wears. So a new key first goes to one of two cells in RAM, and is parked
 * from there in the background, as the ration of writes allows. Where homes are in RAM, the cells
 * are the homes of the last two slots.
 */
#ifndef MK_LINK_VAULT_H
#define MK_LINK_VAULT_H

#include "protocols/link/layout.h"

/* Which of a neighbour's keys. 1 and 2 are for its broadcasts. */
#define MK_VAULT_PAIRWISE 0

void mk_vault_init(mk_link *link, const mk_layout *layout);

/* The caller wipes the copy. It is rubbish unless that key has been written. */
void mk_vault_read(const mk_link *link, const mk_link_slot *slot, uint8_t which, mk_link_key *key);

/* Whether a further slot could get a cell. */
bool mk_vault_has_room(const mk_link *link);

/* Makes sure that the slot's keys can be written: until the next step or, for the session's peer,
 * until the session ends. False if there is no room. */
bool mk_vault_reserve(mk_link *link, mk_link_slot *slot);

/* After that. */
void mk_vault_write(mk_link *link, mk_link_slot *slot, uint8_t which, const uint8_t *key,
                    uint16_t label);

/* Wipes the slot's keys from RAM, and in time its pairwise key from the store. */
void mk_vault_forget(mk_link *link, mk_link_slot *slot);

/* Call it when a slot's keys may have become free to park. */
void mk_vault_wake(mk_link *link);

/* `ticks` counts them. */
void mk_vault_tick(mk_link *link, uint8_t ticks);

/* Whether it has found that nothing can be parked now. */
static inline bool mk_vault_is_idle(const mk_link *link)
{
    return !link->vault.may_have_work;
}

/* Writes a byte to the store, which is not busy, or looks for work. */
void mk_vault_step(mk_link *link);

#endif
