/* The COSE object (RFC 8613, 5): its nonce, its associated data, and the cipher. */
#include <string.h>

#include "crypto/common/ct.h"
#include "crypto/common/rom.h"
#include "protocols/credentials/cbor.h"
#include "protocols/oscore/oscore.h"

/* ["Encrypt0", h'', <<[1, [10], then come the request's kid and partial IV, and h'']>>] */
static const MK_ROM uint8_t opening[] = {0x83, 0x68, 'E',  'n',  'c',  'r',  'y',  'p',
                                         't',  '0',  0x40, 0x40, 0x85, 0x01, 0x81, 0x0a};
#define INNER_AT 12

typedef struct {
    uint8_t nonce[MK_CCM_NONCE_SIZE];
    uint8_t aad[sizeof opening + 1 + MK_OSCORE_ID_MAX + 1 + MK_OSCORE_NUMBER_SIZE + 1];
    uint8_t aad_len;
} parameters;

_Static_assert(sizeof((parameters *)0)->aad - INNER_AT < 24, "its head is one byte");

static void put_string(parameters *p, mk_oscore_bytes string)
{
    p->aad[p->aad_len++] = MK_CBOR_BYTES | string.len;
    for (uint8_t i = 0; i < string.len; i++)
        p->aad[p->aad_len++] = string.bytes[i];
}

static void prepare(parameters *p, const mk_oscore_keys *keys, const mk_oscore_stamp *request,
                    const mk_oscore_stamp *nonce)
{
    memcpy(p->nonce, keys->common_iv, sizeof p->nonce);

    uint8_t *number = p->nonce + 1 + MK_OSCORE_ID_MAX;
    p->nonce[0] ^= nonce->id.len;
    for (uint8_t i = 0; i < nonce->id.len; i++)
        (number - nonce->id.len)[i] ^= nonce->id.bytes[i];
    for (uint8_t i = 0; i < MK_OSCORE_NUMBER_SIZE; i++)
        number[i] ^= nonce->number->bytes[i];

    mk_rom_copy(p->aad, opening, sizeof opening);
    p->aad_len = sizeof opening;
    put_string(p, request->id);
    put_string(p, mk_oscore_partial_iv(request->number));
    p->aad[p->aad_len++] = MK_CBOR_BYTES;
    p->aad[INNER_AT - 1] |= p->aad_len - INNER_AT;
}

void mk_oscore_seal(const mk_oscore_keys *keys, const mk_oscore_stamp *request,
                    const mk_oscore_stamp *nonce, uint8_t *text, uint8_t len)
{
    parameters p;

    prepare(&p, keys, request, nonce);
    mk_ccm_seal(keys->sender, p.nonce, p.aad, p.aad_len, text, len, MK_OSCORE_TAG_SIZE);
    mk_wipe(p.nonce, sizeof p.nonce);
    mk_declassify(text, len + MK_OSCORE_TAG_SIZE);
}

bool mk_oscore_open(const mk_oscore_keys *keys, const mk_oscore_stamp *request,
                    const mk_oscore_stamp *nonce, uint8_t *text, uint8_t len)
{
    parameters p;

    prepare(&p, keys, request, nonce);

    bool is_authentic =
        mk_ccm_open(keys->recipient, p.nonce, p.aad, p.aad_len, text, len, MK_OSCORE_TAG_SIZE);
    mk_wipe(p.nonce, sizeof p.nonce);
    mk_declassify(text, len); /* from here it is the application's */
    return is_authentic;
}
