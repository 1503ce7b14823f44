/* Linked with --wrap: the same AES from mbedTLS. Ours avoids tables on the host, and is slow. */
#include <mbedtls/aes.h>

#include "model.h"

void __wrap_mk_aes128_encrypt(const uint8_t key[16], uint8_t block[16])
{
    static struct {
        bool is_set;
        uint8_t key[16];
        mbedtls_aes_context aes;
    } expanded[256];
    uint8_t i = key[0];

    if (!expanded[i].is_set || memcmp(expanded[i].key, key, 16) != 0) {
        expanded[i].is_set = true;
        memcpy(expanded[i].key, key, 16);
        REQUIRE(mbedtls_aes_setkey_enc(&expanded[i].aes, key, 128) == 0);
    }
    REQUIRE(mbedtls_aes_crypt_ecb(&expanded[i].aes, MBEDTLS_AES_ENCRYPT, block, block) == 0);
}
