/*
 * A handshake between a node and the gateway, which is always the responder.
 *
 * The gateway's certificate has a use of its own. Any other session refuses that as unsupported, so
 * it keys no link; and here no node's certificate passes for it.
 */
#ifndef MK_EDHOC_GATEWAY_H
#define MK_EDHOC_GATEWAY_H

#include "protocols/edhoc/ahead.h"
#include "protocols/edhoc/profile.h"

/* Added to the method. */
#define MK_EDHOC_GATEWAY_USE 16

/* Either end calls this straight after mk_edhoc_initiate or mk_edhoc_respond has given MK_AGAIN.
 * Without MK_CONF_GATEWAY the handshake then fails. */
void mk_edhoc_meet_gateway(mk_edhoc *session);

__attribute__((always_inline)) static inline bool mk_edhoc_meets_gateway(const mk_edhoc *session)
{
    return MK_HAS_GATEWAY && (session->ahead & MK_EDHOC_WITH_GATEWAY);
}

#endif
