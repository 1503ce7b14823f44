/*
 * Shares the slots out in time. A newcomer is keyed in the table's spare slot, so it has shown who
 * it is before anyone makes way. Then the least busy neighbour is told goodbye, under its key.
 *
 * Its answer comes behind every frame that it has sealed, so nothing is lost, and it then knows to
 * resume the link before it sends again. If no answer comes, its frames stop being acknowledged
 * before the key goes, and it learns from the first that it sends.
 */
#ifndef MK_LINK_EVICTION_H
#define MK_LINK_EVICTION_H

#include <motekey/link.h>

enum {
    MK_EVICTION_UNTOLD,
    MK_EVICTION_TOLD,
    MK_EVICTION_CLOSED /* its frames are no longer acknowledged */
};

/* Whether there is a slot and a cell for one more neighbour's keys. */
bool mk_eviction_has_room(const mk_link *link);

/* Call it once a neighbour's key is confirmed. */
void mk_eviction_make_room(mk_link *link, mk_link_slot *newcomer);

/* Takes a goodbye, or the answer to one, under the present pairwise key. */
void mk_eviction_receive(mk_link *link, mk_link_slot *peer, uint8_t type);

/* Runs the timers, and writes the frame that is due. Gives its length, or 0. */
size_t mk_eviction_poll(mk_link *link, uint8_t *frame, uint8_t sequence);

/* The shorter of `wait` and the time until polling has something to do. */
uint16_t mk_eviction_wait(const mk_link *link, uint16_t wait);

#endif
