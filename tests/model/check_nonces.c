/* No key and nonce seal two frames, on any node and across reboots. */
#include "crypto/symmetric/ccm.h"
#include "model.h"

void nonces_note(const uint8_t *key, const uint8_t *nonce)
{
    static uint64_t sealings[1 << 16];
    uint64_t pair = hash_bytes(hash_bytes(0, key, MK_LINK_KEY_SIZE), nonce, MK_CCM_NONCE_SIZE);

    for (uint32_t i = 0; i < world.sealings; i++)
        if (sealings[i] == pair)
            violation("nonces: node %d seals a frame with a key and a nonce that sealed another",
                      running + 1);
    REQUIRE(world.sealings < COUNT(sealings));
    sealings[world.sealings++] = pair;
}
