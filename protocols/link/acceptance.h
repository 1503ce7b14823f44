/* The responder's side of discovery: takes an offer, challenges it, or says why not. */
#ifndef MK_LINK_ACCEPTANCE_H
#define MK_LINK_ACCEPTANCE_H

#include "protocols/link/packet.h"

void mk_acceptance_init(mk_link *link);

/* Called before the end of a reservation is looked at. */
void mk_acceptance_expire(mk_link *link);

/* A notice, and the seconds that it asks for. It says 0 if there is no objection. */
typedef struct {
    uint8_t says, seconds;
} mk_objection;

/* What stands against a handshake with that slot, in either role: its back-off, or the rations. */
mk_objection mk_acceptance_object(const mk_link *link, const mk_link_slot *slot, uint16_t epoch,
                                  bool resumes);

/* Takes one with a right tag, and may change it into the reply. */
void mk_acceptance_receive_offer(mk_link *link, mk_packet *offer);

#endif
