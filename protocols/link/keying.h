/*
 * Puts an agreed key to use for a neighbour, and takes it away again. It does not know how the key
 * was agreed. Each call here keeps the table, the keys and the hellos in step.
 */
#ifndef MK_LINK_KEYING_H
#define MK_LINK_KEYING_H

#include <motekey/link.h>

void mk_keying_init(mk_link *link);

typedef struct {
    uint8_t key[MK_LINK_KEY_SIZE];
    uint16_t serial; /* of the peer's certificate, or 0 */
    uint8_t age;     /* eras since the full handshake */
    bool leads;      /* this side has the key last, and so speaks first */
} mk_agreed_key;

/* The vault has room for it. Hellos then try the key, one at a time. */
void mk_keying_install(mk_link *link, mk_link_slot *peer, const mk_agreed_key *agreed);

/* Once mk_hello_is_settled. True if the key is confirmed, which the caller reports. */
bool mk_keying_conclude(mk_link *link, mk_link_slot *peer);

/* The one way in which a neighbour loses its keys. It stays in the table as a candidate. */
void mk_keying_drop(mk_link *link, mk_link_slot *peer, mk_link_outcome cause);

/*
 * An eviction that is not answered takes at least so many milliseconds, in which each frame of data
 * from that neighbour is noted. So one that it seals just after the key goes can be sent again.
 */
#define MK_KEYING_NOTICE 2000
void mk_keying_note_heard(mk_link *link);

/* As mk_keying_drop, for an eviction that both have agreed on. */
void mk_keying_part(mk_link *link, mk_link_slot *peer);

/*
 * For how many seconds this node has certainly opened nothing from that address that its sender
 * could take for lost. A frame that was sealed since then may be sealed anew.
 */
uint8_t mk_keying_unheard(const mk_link *link, const uint8_t *address);

/*
 * For a new revocation list. Our broadcast key is replaced, and a neighbour's opens nothing until a
 * hello shows that it has the list too.
 */
void mk_keying_distrust_broadcast_keys(mk_link *link);

#endif
