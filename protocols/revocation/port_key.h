/* What secures the port, where a list comes in from outside: the node's private key. The authority
 * has it too, and forgets when it revokes the node. */
#ifndef MK_REVOCATION_PORT_KEY_H
#define MK_REVOCATION_PORT_KEY_H

#include <motekey/link.h>
#include <motekey/sha256.h>

#include "protocols/revocation/list.h"

/* Takes the mask off the list's admission key. `hash` and `work` are scratch, and end up wiped. */
mk_status mk_port_unmask(const mk_link *link, mk_list *list, mk_sha256_context *hash,
                         uint8_t work[MK_SHA256_SIZE]);

/* mk_link_prove, for a caller that has a better place than the stack for the scratch `hash`. */
void mk_port_prove(const mk_link *link, const uint8_t challenge[MK_LINK_PROOF_SIZE],
                   uint8_t proof[MK_LINK_PROOF_SIZE], mk_sha256_context *hash);

#endif
