/* Which links are worth making. One that would cost either side an eviction must be needed by one.
 */
#ifndef MK_LINK_NEED_H
#define MK_LINK_NEED_H

#include "protocols/link/packet.h"

/* Whether the node has room, and so few links that it may be all but cut off. */
bool mk_need_has_few_links(const mk_link *link);

/* What we say of ourselves in any beacon, offer or challenge. */
uint8_t mk_need_own_flags(const mk_link *link);

/* The same, and what we say of the link with that address, whose slot may be NULL. */
uint8_t mk_need_flags(const mk_link *link, const mk_link_slot *slot, const uint8_t *address);

/* The same again, for an offer of ours. */
uint8_t mk_need_offer_flags(const mk_link *link, const mk_link_slot *slot);

/* Whether we would key the sender of an offer or a challenge, to which we would say `ours`. */
bool mk_need_welcomes(const mk_link *link, const mk_link_slot *slot, const mk_packet *packet,
                      uint8_t ours);

#endif
