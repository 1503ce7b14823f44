/* The security context's keys (RFC 8613, 3.2.1). */
#include <string.h>

#include "crypto/common/ct.h"
#include "crypto/common/rom.h"
#include "crypto/symmetric/hmac.h"
#include "protocols/credentials/cbor.h"
#include "protocols/oscore/oscore.h"

#define CBOR_NULL 0xf6

enum {
    EXTRACT,
    SENDER_KEY,
    RECIPIENT_KEY,
    COMMON_IV
};

static void put_byte(mk_sha256_context *hash, uint8_t byte)
{
    mk_sha256_update(hash, &byte, 1);
}

static void put_string(mk_sha256_context *hash, mk_oscore_bytes string)
{
    put_byte(hash, MK_CBOR_BYTES | string.len);
    mk_sha256_update(hash, string.bytes, string.len);
}

/* The first block of HKDF-Expand, for the info [id, context, 10, "Key" or "IV", len]. */
static void expand(mk_oscore_derivation *work, mk_oscore_bytes id, mk_oscore_bytes context,
                   uint8_t *out, uint8_t len)
{
    /* The rest of the info, and the block's number. */
    static const MK_ROM uint8_t key_ending[] = {10, 0x63, 'K', 'e', 'y', MK_AES_KEY_SIZE, 1};
    static const MK_ROM uint8_t iv_ending[] = {10, 0x62, 'I', 'V', MK_CCM_NONCE_SIZE, 1};
    const MK_ROM uint8_t *ending = len == MK_AES_KEY_SIZE ? key_ending : iv_ending;

    mk_hmac_init(&work->hash, work->prk, sizeof work->prk);
    put_byte(&work->hash, MK_CBOR_ARRAY | 5);
    put_string(&work->hash, id);
    if (context.bytes)
        put_string(&work->hash, context);
    else
        put_byte(&work->hash, CBOR_NULL);
    for (uint8_t left = len == MK_AES_KEY_SIZE ? sizeof key_ending : sizeof iv_ending; left; left--)
        put_byte(&work->hash, *ending++);
    mk_hmac_final(&work->hash, work->prk, sizeof work->prk, work->block);
    memcpy(out, work->block, len);
}

mk_status mk_oscore_derive(mk_oscore_derivation *work, mk_oscore_keys *keys,
                           const mk_oscore_inputs *inputs)
{
    switch (work->stage++) {
    case EXTRACT:
        mk_hmac_init(&work->hash, inputs->salt.bytes, inputs->salt.len);
        mk_sha256_update(&work->hash, inputs->secret.bytes, inputs->secret.len);
        mk_hmac_final(&work->hash, inputs->salt.bytes, inputs->salt.len, work->prk);
        return MK_AGAIN;
    case SENDER_KEY:
        expand(work, inputs->sender_id, inputs->context, keys->sender, sizeof keys->sender);
        return MK_AGAIN;
    case RECIPIENT_KEY:
        expand(work, inputs->recipient_id, inputs->context, keys->recipient,
               sizeof keys->recipient);
        return MK_AGAIN;
    default:
        expand(work, (mk_oscore_bytes){NULL, 0}, inputs->context, keys->common_iv,
               sizeof keys->common_iv);
        mk_wipe(work, sizeof *work);
        return MK_OK;
    }
}
