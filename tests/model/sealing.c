/* Linked with --wrap: sees the key, the nonce and the plaintext of each frame as it is secured. */
#include "crypto/symmetric/ccm.h"
#include "model.h"
#include "protocols/link/ieee802154.h"
#include "protocols/link/packet.h"

#define SECURITY_LEVEL 6 /* a frame's nonce ends with it */

void __real_mk_ccm_seal(const uint8_t *, const uint8_t *, const uint8_t *, size_t, uint8_t *,
                        size_t, uint8_t);

static struct {
    uint8_t mic[MK_LINK_MIC_SIZE], own_type;
} last;

static int destination_of(const uint8_t *header)
{
    uint8_t address[MK_LINK_ADDRESS_SIZE];

    if ((header[1] & MK_FRAME_TO_EXTENDED) != MK_FRAME_TO_EXTENDED)
        return EVERYONE;
    for (size_t i = 0; i < sizeof address; i++)
        address[i] = header[MK_FRAME_DESTINATION_AT + sizeof address - 1 - i];
    return node_at(address);
}

void __wrap_mk_ccm_seal(const uint8_t *key, const uint8_t *nonce, const uint8_t *header,
                        size_t header_len, uint8_t *text, size_t len, uint8_t tag_len)
{
    if (revoked_is_forging() || nonce[MK_CCM_NONCE_SIZE - 1] != SECURITY_LEVEL ||
        text != header + header_len) {
        __real_mk_ccm_seal(key, nonce, header, header_len, text, len, tag_len);
        return;
    }
    last.own_type = header_len == MK_SECURED_OFFSET ? text[0] : 0;
    nonces_note(key, nonce);
    revoked_note(destination_of(header), key, last.own_type == MK_SECURED_HELLO ? text : NULL, len);
    __real_mk_ccm_seal(key, nonce, header, header_len, text, len, tag_len);
    memcpy(last.mic, text + len, sizeof last.mic);
}

/* For a frame that the link has just made. If it was secured unseen, the checks would be blind. */
void sealing_label(frame *f)
{
    f->to = (uint8_t)destination_of(f->bytes);
    if (!(f->bytes[0] & MK_FRAME_SECURED))
        return;
    REQUIRE(memcmp(f->bytes + f->len - sizeof last.mic, last.mic, sizeof last.mic) == 0);
    f->own_type = last.own_type;
}
