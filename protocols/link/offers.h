/* The initiator's side of discovery: makes offers, between the beacons, and takes their answers. */
#ifndef MK_LINK_OFFERS_H
#define MK_LINK_OFFERS_H

#include "protocols/link/packet.h"

void mk_offers_init(mk_link *link);

/* Takes one with a right tag, and may change it into the reply. */
void mk_offers_receive_challenge(mk_link *link, mk_packet *challenge);

/* False unless the packet is a request or a notice that answers an offer of ours, or a notice that
 * its sender has no key. */
bool mk_offers_receive_answer(mk_link *link, const mk_packet *answer);

/* Fills in the offer or beacon that is due, if there is one. */
bool mk_offers_poll(mk_link *link, mk_packet *packet);

/* The shorter of `wait` and the time until then. */
uint16_t mk_offers_wait(const mk_link *link, uint16_t wait);

#endif
