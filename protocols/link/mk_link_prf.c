#include "protocols/link/prf.h"

#include <string.h>

#include "crypto/common/ct.h"
#include "crypto/symmetric/ccm.h"

void mk_link_prf(const uint8_t key[MK_LINK_KEY_SIZE], uint16_t label, const uint8_t *context,
                 uint16_t context_len, uint8_t *out, uint16_t len)
{
    uint8_t nonce[MK_CCM_NONCE_SIZE] = {(uint8_t)(label >> 8), (uint8_t)label, (uint8_t)(len >> 8),
                                        (uint8_t)len};
    uint8_t tag[MK_AES_BLOCK_SIZE];
    mk_ccm ccm = {key, nonce, tag};

    for (uint16_t at = 0; at < len; at += sizeof tag) {
        nonce[4] = (uint8_t)(at >> 8);
        nonce[5] = (uint8_t)at;
        mk_ccm_begin(&ccm, context, context_len, 0, sizeof tag);
        mk_ccm_end(&ccm);
        memcpy(out + at, tag, (uint16_t)(len - at) < sizeof tag ? (size_t)(len - at) : sizeof tag);
    }
    mk_wipe(tag, sizeof tag);
}
