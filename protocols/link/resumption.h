/*
 * Agreement from a stored secret, with no curve work:
 *
 *   9   the initiator's claim            ->
 *   10                                   <-  the responder's claim, and its proof
 *   11  the initiator's proof            ->
 *
 * A claim has a fresh nonce, and says how often its sender's secret has moved. The side that is
 * behind moves its own as far. That secret, both addresses and both claims then give the
 * resumption's secret, and it gives the proofs and all keys. So keys are new even if the stored
 * secret is not. Nothing is written before the peer's proof is checked, and a failure erases
 * nothing.
 */
#ifndef MK_LINK_RESUMPTION_H
#define MK_LINK_RESUMPTION_H

#include "protocols/link/agreement.h"

extern const MK_ROM mk_agreement mk_link_resumption;

/* These hold once it is agreed. The eras since the full handshake, or a lifetime's if the secret
 * has moved for the last time. */
uint8_t mk_resumption_age(mk_link *link);

/* The seconds in which the peer says that it opened nothing of ours. */
uint8_t mk_resumption_unheard(mk_link *link);

#endif
