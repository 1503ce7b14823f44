/*
 * Who shakes hands with whom, and when: the offer that precedes each handshake. None
 * of it costs curve work, so an ephemeral key is spent only on a peer that has said yes, just now:
 *
 *   offer (id)         ->
 *                      <-  challenge (id, value)
 *   offer (id, value)  ->                           the responder takes a slot and its session
 *                      <-  request 1 (id)           the initiator starts
 *
 * `id` and `value` are each side's challenge to the other. Until its own comes back, a side must
 * take every packet for a possible replay. The request is for message 9 if both have a secret from
 * which to resume.
 *
 * A link that would cost either side an eviction is made only if one of them needs it.
 */
#ifndef MK_LINK_DISCOVERY_H
#define MK_LINK_DISCOVERY_H

#include "protocols/link/packet.h"

void mk_discovery_init(mk_link *link);

/* Why a frame could not be checked. */
enum {
    MK_HINT_OVERHEARD, /* it is a broadcast, from a node that has no key here */
    MK_HINT_ADDRESSED, /* it is for us, from such a node: that may hold a key which we have lost */
    MK_HINT_AHEAD      /* it is from a newer epoch */
};

/* Takes such a frame as a hint. Its source may get a notice; or an empty slot and one offer, if the
 * ration has plenty; or be doubted. */
void mk_discovery_hint(mk_link *link, const uint8_t *address, uint8_t why);

/* Each takes a packet with a right tag, and may change it into the reply. */
void mk_discovery_receive_beacon(mk_link *link, const mk_packet *beacon);
void mk_discovery_receive_offer(mk_link *link, mk_packet *offer);
void mk_discovery_receive_challenge(mk_link *link, mk_packet *challenge);

/* False unless the packet is a request or a notice that answers an offer of ours, or a notice that
 * its sender has no key. */
bool mk_discovery_receive_answer(mk_link *link, const mk_packet *answer);

/* Fills in the offer or beacon that is due, if there is one. */
bool mk_discovery_poll(mk_link *link, mk_packet *packet);

/* The shorter of `wait` and the time until then. */
uint16_t mk_discovery_wait(const mk_link *link, uint16_t wait);

#endif
