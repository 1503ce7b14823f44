/* A pseudorandom function on AES, which the AVR runs in a seventh of the time of a SHA-256 block.
 */
#ifndef MK_LINK_PRF_H
#define MK_LINK_PRF_H

#include <motekey/link.h>

/* Labels under a stored secret. Under a resumption's own, they are the exporter's. */
enum {
    MK_PRF_MOVE,
    MK_PRF_RESUMPTION
};

/*
 * Each 16 bytes of `out` are the tag of AES-CCM with no text, `context` as its associated data, and
 * a nonce of the label, `len` and their own offset, in two bytes each, and zeros. That is a CBC-MAC
 * whose first blocks give the length. `out` may be the key, if it is no longer.
 */
void mk_link_prf(const uint8_t key[MK_LINK_KEY_SIZE], uint16_t label, const uint8_t *context,
                 uint16_t context_len, uint8_t *out, uint16_t len);

#endif
