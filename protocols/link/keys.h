/*
 * The pairwise keys: one for each neighbour, which lies in the vault, and the one that it replaced.
 * This file picks the one for each frame, and keeps their counters.
 *
 * To keep a slot small, all links share a counter for sending. As that nears its end, new keys get
 * a second one, and the others are replaced.
 */
#ifndef MK_LINK_KEYS_H
#define MK_LINK_KEYS_H

#include "protocols/link/packet.h"

/* Age is counted in eras, of which a key's lifetime has this many. */
#define MK_KEYS_ERAS 8

/* Gives a slot a new pairwise key, for which the vault has room. The one that it had stays in use
 * until this is proven. `age` is that of the full handshake behind it. */
void mk_keys_set_pairwise(mk_link *link, mk_link_slot *peer, const uint8_t key[MK_LINK_KEY_SIZE],
                          uint16_t serial, uint8_t age);

/* Of the certificate behind the key of a slot that has one; 0 with kids. */
uint16_t mk_keys_serial(const mk_link *link, const mk_link_slot *peer);

/* The new key is confirmed: the one before it opens frames only for a little longer. */
void mk_keys_retire_previous(mk_link *link, const mk_link_slot *peer);

/* Goes back to the key before, if there is one and the new one was never heard. */
bool mk_keys_restore_previous(mk_link *link, mk_link_slot *peer);

void mk_keys_wipe(mk_link *link, mk_link_slot *peer);

/* Whether a data frame from it would be under a key that we hold. It may not be just after the
 * first key is installed: the peer may still have one from before our reboot. */
bool mk_keys_expect_data(const mk_link *link, const mk_link_slot *peer);

/* Counts something other than a frame under that key as a sign of life. */
void mk_keys_note_life(mk_link_slot *peer);

/* Call it at each tick. */
void mk_keys_tick(mk_link *link);

/* What a tick finds of a neighbour's pairwise key. */
typedef enum MK_ENUM_PACKING {
    MK_KEY_UNUSED, /* there is none that both have confirmed and used, so nothing was counted */
    MK_KEY_GOOD,
    MK_KEY_OLD,  /* due to be replaced, for its age or its counter */
    MK_KEY_SPENT /* its counter has run out */
} mk_key_health;

/* Call it for each slot at each tick. It counts the key's age, and the tick as a quiet one. */
mk_key_health mk_keys_age(const mk_link *link, mk_link_slot *peer, bool new_era);

/*
 * Each seals a payload in place, and gives the frame's length, or 0 if there is no usable key. The
 * application's lies at MK_LINK_PAYLOAD_OFFSET, and the link's own packet at MK_SECURED_OFFSET.
 */
size_t mk_keys_seal_data(mk_link *link, mk_link_slot *peer, uint8_t *frame, uint8_t len,
                         uint8_t sequence);
size_t mk_keys_seal_own(mk_link *link, mk_link_slot *peer, uint8_t *frame, uint8_t len,
                        uint8_t sequence);

/* Undoes mk_keys_seal_data. False if that used another key than the present one. */
bool mk_keys_unseal_data(const mk_link *link, const mk_link_slot *peer, uint8_t *frame,
                         uint8_t len);

/* Opens a unicast frame from `peer`, which has a key. `*outdated` tells whether it was under the
 * pairwise key before the present one. */
mk_status mk_keys_open(mk_link *link, mk_link_slot *peer, const mk_link_header *header,
                       uint8_t *frame, bool *outdated);

#endif
