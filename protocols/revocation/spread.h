/* Neighbours compare the numbers of their revocation lists, and fetch the newer. The port takes
 * its turn among them. */
#ifndef MK_REVOCATION_SPREAD_H
#define MK_REVOCATION_SPREAD_H

#include <motekey/link.h>

/* Takes a secured packet of one of revocation's types. */
void mk_spread_receive(mk_link *link, mk_link_slot *peer, const uint8_t *packet, uint8_t len);

/* The port has a newer list, and gets the next turn. */
void mk_spread_queue_port(mk_link *link);

/* Asks the neighbour with that index for a piece, which goes to `reader` unchecked. */
void mk_spread_ask(mk_link *link, uint8_t neighbour, uint8_t piece, mk_link_list_reader *reader);

/* Whether a list has waited too long for the workspace, and comes from the port or a first claim. A
 * liar has only one of those, and so cannot have the workspace given up again and again. */
bool mk_spread_has_fresh_claim_waiting(const mk_link *link);

/* Runs the timers. */
void mk_spread_tick(mk_link *link);

/* As mk_link_poll, mk_link_step and mk_link_wait. */
size_t mk_spread_poll(mk_link *link, uint8_t *frame, uint8_t sequence);
bool mk_spread_step(mk_link *link);
uint16_t mk_spread_wait(const mk_link *link);

#endif
