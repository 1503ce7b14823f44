/*
 * Which part of the network a node is in. Full tables could leave two parts that are in range with
 * no link between them, and nobody the wiser. So a label spreads over the links, the greater
 * displacing the lesser, and a stranger whose label differs is worth an eviction.
 *
 * Each node keeps the link that its label came by, so those links span the part. A node that loses
 * it all the same takes a greater label, which then spreads over whatever it can still reach.
 */
#ifndef MK_LINK_PARTS_H
#define MK_LINK_PARTS_H

#include "protocols/link/packet.h"

void mk_parts_init(mk_link *link);

/* Takes the label of a neighbour that has a key, from a fresh and authentic frame. */
void mk_parts_hear(mk_link *link, const mk_link_slot *peer, uint16_t label);

/* The link to that neighbour has ended, or the neighbour has lost what it knew. */
void mk_parts_lose(mk_link *link, const mk_link_slot *peer);

void mk_parts_tick(mk_link *link);

/* An old link has made way for a newcomer. If that is of another part, the others there need a
 * minute or two to hear of it. Were they all let in, no link to this node's own would be left. */
void mk_parts_note_newcomer(mk_link *link);

/* Whether the label has stood for so long that it has reached the nodes nearby. */
static inline bool mk_parts_is_settled(const mk_link *link)
{
    return !link->part.unsettled;
}

/* Whether the sender of a beacon, an offer or a challenge is in another part. */
bool mk_parts_differ(const mk_link *link, const mk_packet *packet);

#endif
