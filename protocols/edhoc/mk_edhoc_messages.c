/* The formats of messages 1 to 4 (RFC 9528, 5). */
#include <string.h>

#include "crypto/common/ct.h"
#include "protocols/edhoc/session.h"

/* An identifier of one byte that reads as an integer travels as that integer, and only so. */
static bool travels_bare(const uint8_t *id, size_t len)
{
    return len == 1 && (id[0] & ~MK_CBOR_NEGATIVE) < 24;
}

static const uint8_t *read_identifier(mk_cbor *in, size_t *len)
{
    if (mk_cbor_at_int(in) && travels_bare(in->at, 1)) {
        *len = 1;
        return in->at++;
    }
    const uint8_t *id = mk_cbor_string(in, MK_CBOR_BYTES, len);
    in->failed |= travels_bare(id, *len);
    return id;
}

static uint16_t offset_of(const mk_edhoc *s, const uint8_t *at)
{
    return (uint16_t)(at - s->buffer);
}

/* These add to the message as far as it fits, but count everything: one check at the end does. */
static void append(mk_edhoc *s, const uint8_t *bytes, size_t len)
{
    for (size_t i = 0; i < len; i++, s->len++) {
        if (s->len < s->capacity) {
            s->buffer[s->len] = bytes[i];
        }
    }
}

static void append_head(mk_edhoc *s, uint8_t type, uint16_t argument)
{
    uint8_t head[MK_CBOR_HEAD_MAX];

    append(s, head, mk_cbor_write_head(head, type, argument));
}

static void append_identifier(mk_edhoc *s, const uint8_t *id, size_t len)
{
    if (!travels_bare(id, len)) {
        append_head(s, MK_CBOR_BYTES, (uint16_t)len);
    }
    append(s, id, len);
}

/* The length is checked here too, since a responder may change its identifier late. */
static bool append_connection_id(mk_edhoc *s)
{
    uint8_t len = MK_ANY_CONFIG ? MK_EDHOC_CONFIG(s)->connection_id_len : 0;

    if (len > MK_EDHOC_CONNECTION_ID_MAX) {
        return false;
    }
    append_identifier(s, MK_EDHOC_CONFIG(s)->connection_id, len);
    return true;
}

static bool keep_connection_id(mk_edhoc *s, const uint8_t *id, size_t len)
{
    if (len > MK_EDHOC_CONNECTION_ID_MAX) {
        return false;
    }
#if MK_ANY_CONFIG
    memcpy(s->peer_connection_id, id, len);
    s->peer_connection_id_len = (uint8_t)len;
#else
    (void)s;
    (void)id;
#endif
    return true;
}

uint16_t mk_edhoc_read_suite_count(mk_cbor *in)
{
    if (mk_cbor_at_int(in)) {
        return 1;
    }
    uint16_t count = mk_cbor_head(in, MK_CBOR_ARRAY);
    in->failed |= count < 2;
    return count;
}

void mk_edhoc_append_suites(mk_edhoc *s, uint8_t count)
{
    if (count > 1) {
        append_head(s, MK_CBOR_ARRAY, count);
    }
    for (uint8_t i = 0; i < count; i++) {
        int id = mk_edhoc_suite_id(MK_EDHOC_CONFIG(s)->suites[i]);

        append_head(s, id < 0 ? MK_CBOR_NEGATIVE : MK_CBOR_UINT, (uint16_t)(id < 0 ? -1 - id : id));
    }
}

mk_status mk_edhoc_write_message_1(mk_edhoc *s)
{
    s->ephemeral_state = MK_EDHOC_KEY_NONE;
    append_head(s, MK_CBOR_UINT, mk_edhoc_method(s));
    mk_edhoc_append_suites(s, MK_ANY_CONFIG ? s->suite + 1 : 1);
    append_head(s, MK_CBOR_BYTES, mk_edhoc_key_len(s));
    append(s, s->held.point, mk_edhoc_key_len(s));
    return append_connection_id(s) ? mk_edhoc_write_ead(s, s->capacity) : MK_ERR_ARGUMENT;
}

/* The selected suite is the last, and must be the first in the list that we support. */
static uint8_t read_selected_suite(const mk_edhoc *s, mk_cbor *in)
{
    uint8_t found = MK_EDHOC_NO_SUITE;
    bool passed_over = false;

    for (uint16_t left = mk_edhoc_read_suite_count(in); left > 0 && !in->failed; left--) {
        passed_over |= found != MK_EDHOC_NO_SUITE;
        found = mk_edhoc_find_suite(s, mk_cbor_int(in));
    }
    return passed_over ? MK_EDHOC_NO_SUITE : found;
}

mk_status mk_edhoc_read_message_1(mk_edhoc *s)
{
    mk_cbor in = mk_cbor_reader(s->buffer, s->len);
    size_t key_len, id_len;

    int16_t method = mk_cbor_int(&in);
    uint8_t suite = read_selected_suite(s, &in);
    const uint8_t *key = mk_cbor_string(&in, MK_CBOR_BYTES, &key_len);
    const uint8_t *id = read_identifier(&in, &id_len);
    s->ead_at = offset_of(s, in.at);
    if (in.failed || !mk_edhoc_ead_is_well_formed(s)) {
        return MK_ERR_FORMAT;
    }
    s->suite = suite;
    if (suite == MK_EDHOC_NO_SUITE || method != mk_edhoc_method(s) ||
        !keep_connection_id(s, id, id_len)) {
        return MK_ERR_UNSUPPORTED;
    }
    s->peer_key_at = offset_of(s, key);
    if (key_len != mk_edhoc_key_len(s)) {
        return MK_ERR_FORMAT;
    }
    return s->len + mk_edhoc_key_overhang(s) <= s->capacity ? mk_edhoc_deliver_ead(s)
                                                            : MK_ERR_SPACE;
}

/* mk_edhoc_read_message_1 has checked that there is room. */
mk_status mk_edhoc_park_overhang(mk_edhoc *s)
{
    memcpy(s->buffer + s->len, s->held.point + sizeof s->held.keys.transcript,
           mk_edhoc_key_overhang(s));
    return MK_OK;
}

mk_status mk_edhoc_start_message_2(mk_edhoc *s)
{
    /* It fits, since message_1 held a key as long. */
    uint8_t len = mk_edhoc_key_len(s), overhang = mk_edhoc_key_overhang(s);

    memmove(s->buffer + (len - overhang), s->buffer + s->len, overhang);
    memcpy(s->buffer, s->held.keys.transcript, len - overhang);
    s->len = len;
    return MK_OK;
}

uint8_t mk_edhoc_text_at(const mk_edhoc *s)
{
    return s->message == 2 ? mk_edhoc_key_len(s) : 0;
}

static uint8_t tag_len(const mk_edhoc *s)
{
    return s->message == 2 ? 0 : mk_edhoc_suite_of(s)->tag_len;
}

uint8_t *mk_edhoc_proof(const mk_edhoc *s)
{
    return s->buffer + s->ead_at - mk_edhoc_proof_len(s);
}

const uint8_t *mk_edhoc_kid(const mk_edhoc *s, size_t *len)
{
    mk_cbor in = mk_cbor_reader(s->buffer + s->id_at, s->len - s->id_at);

    return read_identifier(&in, len);
}

const uint8_t *mk_edhoc_certificate(const mk_edhoc *s, size_t *len)
{
    if (s->script == MK_EDHOC_PREVIEW) {
        *len = s->ead_at - s->id_at;
        return s->buffer + s->id_at;
    }
    const uint8_t *certificate = s->buffer + s->id_at + MK_EDHOC_KCWT_OFFSET;

    *len = (size_t)(mk_edhoc_proof(s) - certificate) - mk_cbor_head_size(mk_edhoc_proof_len(s));
    return certificate;
}

static bool is_supported_kid(size_t len)
{
    return len >= 1 && len <= MK_EDHOC_KID_MAX;
}

static mk_status append_identity(mk_edhoc *s)
{
    mk_certificate own;
    mk_status status = mk_edhoc_parse_credential(s, &own);

    if (status != MK_OK) {
        return status;
    }
    if (!mk_edhoc_is_certified(s) && !is_supported_kid(own.key.kid.len)) {
        return MK_ERR_UNSUPPORTED;
    }
    if (s->message == 2 && !append_connection_id(s)) {
        return MK_ERR_ARGUMENT;
    }
    s->id_at = (uint8_t)s->len;
    if (mk_edhoc_is_certified(s)) {
        append_head(s, MK_CBOR_MAP, 1);
        append_head(s, MK_CBOR_UINT, MK_EDHOC_ID_KCWT);
        append(s, s->work.symmetric.credential, s->work.symmetric.credential_len);
    } else {
        append_identifier(s, own.key.kid.bytes, own.key.kid.len);
    }
    append_head(s, MK_CBOR_BYTES, mk_edhoc_proof_len(s));
    s->len += mk_edhoc_proof_len(s);
    return MK_OK;
}

mk_status mk_edhoc_write_plaintext(mk_edhoc *s)
{
    /* The longest string that fits with its head: 255 bytes still have a head of two. */
    uint16_t longest = s->capacity - mk_cbor_head_size(s->capacity - 2);
    mk_status status = s->message < 4 ? append_identity(s) : MK_OK;

    return status == MK_OK ? mk_edhoc_write_ead(s, longest - tag_len(s)) : status;
}

/* Reads ID_CRED, and tells whether it is of a kind that we support. */
static bool read_id_cred(const mk_edhoc *s, mk_cbor *in)
{
    if (mk_cbor_peek(in) != MK_CBOR_MAP) {
        size_t len;

        read_identifier(in, &len);
        return !mk_edhoc_is_certified(s) && is_supported_kid(len);
    }
    mk_cbor map = *in;
    mk_cbor_skip(in);
    int16_t label = mk_cbor_head(&map, MK_CBOR_MAP) == 1 ? mk_cbor_int(&map) : 0;
    in->failed |= label == MK_EDHOC_ID_KID; /* a lone kid must be in the compact form */
    return mk_edhoc_is_certified(s) && label == MK_EDHOC_ID_KCWT;
}

mk_status mk_edhoc_read_plaintext(mk_edhoc *s)
{
    mk_cbor in = mk_cbor_reader(s->buffer, s->len);
    bool supported = true;
    size_t len;

    /* It holds no key. Parsing and verifying branch on it: their time may tell who the peer is. */
    mk_declassify(s->buffer, s->len);
    in.at += mk_edhoc_text_at(s);
    if (s->message == 2) {
        const uint8_t *id = read_identifier(&in, &len);
        supported = !in.failed && keep_connection_id(s, id, len);
    }
    if (s->message < 4) {
        s->id_at = (uint8_t)offset_of(s, in.at);
        supported &= read_id_cred(s, &in);
        mk_cbor_string(&in, MK_CBOR_BYTES, &len);
        in.failed |= len != mk_edhoc_proof_len(s);
    }
    s->ead_at = offset_of(s, in.at);
    if (in.failed || !mk_edhoc_ead_is_well_formed(s)) {
        return MK_ERR_FORMAT;
    }
    return supported ? mk_edhoc_deliver_ead(s) : MK_ERR_UNSUPPORTED;
}

mk_status mk_edhoc_wrap(mk_edhoc *s)
{
    uint16_t len = s->len + tag_len(s);

    memmove(s->buffer + mk_cbor_head_size(len), s->buffer, len);
    s->len = len + mk_cbor_write_head(s->buffer, MK_CBOR_BYTES, len);
    mk_declassify(s->buffer, s->len);
    return MK_OK;
}

mk_status mk_edhoc_unwrap(mk_edhoc *s)
{
    mk_cbor in = mk_cbor_reader(s->buffer, s->len);
    size_t len;
    const uint8_t *contents = mk_cbor_string(&in, MK_CBOR_BYTES, &len);

    if (!mk_cbor_finished(&in) || len < (size_t)mk_edhoc_text_at(s) + tag_len(s)) {
        return MK_ERR_FORMAT;
    }
    memmove(s->buffer, contents, len);
    s->len = (uint16_t)(len - tag_len(s));
    s->peer_key_at = 0;
    return MK_OK;
}

mk_status mk_edhoc_discard(mk_edhoc *s)
{
    mk_wipe(s->buffer, s->len < s->capacity ? s->len : s->capacity);
    s->len = 0;
    return MK_OK;
}
