/* mk_store_mix and mk_store_seed_begin_with, for a caller that has a place for their hashing. On
 * the stack it would make a node's boot deeper than its curve code. */
#ifndef MK_CREDENTIALS_STORE_SEED_H
#define MK_CREDENTIALS_STORE_SEED_H

#include <motekey/sha256.h>
#include <motekey/store.h>

void mk_store_mix_in(mk_sha256_context *scratch, uint8_t seed[MK_STORE_SEED_LEN], const void *noise,
                     size_t len);

mk_status mk_store_seed_begin_in(mk_sha256_context *scratch, const mk_store *store,
                                 mk_store_advance *advance, const void *noise, size_t len);

#endif
