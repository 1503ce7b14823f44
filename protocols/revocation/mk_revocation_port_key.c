#include "protocols/revocation/port_key.h"

#include <string.h>

#include "crypto/common/ct.h"
#include "crypto/symmetric/hmac.h"
#include "protocols/link/credentials.h"

/* The first byte under the HMAC. */
enum {
    MASK = 1,
    PROOF
};

_Static_assert(MK_EC_MAX_SCALAR_SIZE <= MK_SHA256_SIZE, "the key passes through the MAC's place");

/* Starts an HMAC under the node's key, which it leaves in `key`. Gives the key's length, or 0. */
static uint8_t begin_mac(const mk_link *link, mk_sha256_context *hash, uint8_t key[MK_SHA256_SIZE],
                         uint8_t purpose)
{
    uint8_t key_len = mk_credentials_private_key(link, key);

    if (!key_len) {
        mk_wipe(key, MK_SHA256_SIZE);
        return 0;
    }
    mk_hmac_init(hash, key, key_len);
    mk_sha256_update(hash, &purpose, 1);
    return key_len;
}

/* The head's check of the key makes the mask differ for each key, and shows a wrong result. */
mk_status mk_port_unmask(const mk_link *link, mk_list *list, mk_sha256_context *hash,
                         uint8_t work[MK_SHA256_SIZE])
{
    uint8_t key_len = begin_mac(link, hash, work, MASK);

    if (!key_len)
        return MK_ERR_NO_KEY;
    mk_sha256_update(hash, (const uint8_t *)&list->head, MK_LIST_SIGNED_LEN);
    mk_hmac_final(hash, work, key_len, work);
    for (uint8_t i = 0; i < MK_LIST_KEY_LEN; i++)
        list->key[i] ^= work[i];
    mk_wipe(work, MK_SHA256_SIZE);
    return MK_OK;
}

void mk_port_prove(const mk_link *link, const uint8_t challenge[MK_LINK_PROOF_SIZE],
                   uint8_t proof[MK_LINK_PROOF_SIZE], mk_sha256_context *hash)
{
    uint8_t mac[MK_SHA256_SIZE], key_len = begin_mac(link, hash, mac, PROOF);

    if (key_len) {
        mk_sha256_update(hash, challenge, MK_LINK_PROOF_SIZE);
        for (uint8_t at = 0; at < MK_LIST_SIGNED_LEN; at++)
            mk_sha256_update(hash, proof, mk_link_read_revocations(link, at, proof, 1));
        mk_hmac_final(hash, mac, key_len, mac);
    }
    memcpy(proof, mac, MK_LINK_PROOF_SIZE);
    mk_declassify(proof, MK_LINK_PROOF_SIZE);
    mk_wipe(mac, sizeof mac);
}

void mk_link_prove(const mk_link *link, const uint8_t challenge[MK_LINK_PROOF_SIZE],
                   uint8_t proof[MK_LINK_PROOF_SIZE])
{
    mk_sha256_context hash;

    mk_port_prove(link, challenge, proof, &hash);
}
