/*
 * Broadcast keys: our own, and each neighbour's, which lie in the vault. A routine change is
 * announced ahead, so a neighbour holds two, and goes over to the next when it first hears that.
 */
#ifndef MK_LINK_BROADCAST_H
#define MK_LINK_BROADCAST_H

#include "protocols/link/packet.h"

/* Makes our next broadcast key, in place of any that was not used yet. */
void mk_broadcast_prepare(mk_link *link);

static inline bool mk_broadcast_has_next(const mk_link *link)
{
    return link->broadcast.next_index != link->broadcast.index;
}

/* Broadcasts go under that key from now on. */
void mk_broadcast_switch(mk_link *link);

/* What a hello says of its sender's broadcast keys. */
typedef struct {
    const uint8_t *key, *next; /* the second may be NULL */
    uint32_t counter;
    uint8_t index;
    bool trusted; /* if not, they open nothing */
} mk_broadcast_keys;

/* False, with nothing changed, if the vault has no room for them now. */
bool mk_broadcast_take(mk_link *link, mk_link_slot *peer, const mk_broadcast_keys *given);

/* The index of the newest that we hold of its broadcast keys, or 0. */
uint8_t mk_broadcast_newest_index(const mk_link *link, const mk_link_slot *peer);

/* Until its next hello. The key is kept: a hello that was held back must not take its counter back.
 */
void mk_broadcast_distrust(mk_link_slot *peer);
bool mk_broadcast_is_trusted(const mk_link_slot *peer);

/* Gives a beacon a counter and a short MAC under our broadcast key, which also covers its label. */
void mk_broadcast_sign_beacon(mk_link *link, mk_packet *beacon);

/* Whether a beacon from a slot that has a key is so signed, and fresh. */
bool mk_broadcast_check_beacon(const mk_link *link, mk_link_slot *peer, const mk_packet *beacon);

/* Whether our key's counter nears its end. */
bool mk_broadcast_is_wearing_out(const mk_link *link);

/* Call it for each slot as an era begins. */
void mk_broadcast_age(mk_link_slot *peer);

/* For a slot that loses its keys. */
void mk_broadcast_forget(mk_link_slot *peer);

/* Seals the payload at MK_LINK_PAYLOAD_OFFSET, and gives the frame's length, or 0. */
size_t mk_broadcast_seal(mk_link *link, uint8_t *frame, uint8_t len, uint8_t sequence);

/* Any of the sender's neighbours could have made the frame, so it is no sign of life. */
mk_status mk_broadcast_open(const mk_link *link, mk_link_slot *peer, const mk_link_header *header,
                            uint8_t *frame);

#endif
