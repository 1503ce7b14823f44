/* Error messages (RFC 9528, 6). Each of ours fits in MK_EDHOC_BUFFER_MIN bytes, and with one suite
 * in mk_link_last_message. */
#include "protocols/edhoc/session.h"

#define CODE_UNSPECIFIED        1
#define CODE_WRONG_SUITE        2
#define CODE_UNKNOWN_CREDENTIAL 3

static const MK_ROM char *describe(mk_status cause)
{
    static const MK_ROM char malformed[] = "Malformed";
    static const MK_ROM char unsupported[] = "Not supported";
    static const MK_ROM char invalid_key[] = "Invalid key";
    static const MK_ROM char not_authentic[] = "Not authentic";
    static const MK_ROM char other[] = "Cannot continue";

    if (cause == MK_ERR_FORMAT) {
        return malformed;
    }
    if (cause == MK_ERR_UNSUPPORTED) {
        return unsupported;
    }
    if (cause == MK_ERR_POINT) {
        return invalid_key;
    }
    if (cause == MK_ERR_SIGNATURE || cause == MK_ERR_AUTH || cause == MK_ERR_CREDENTIAL) {
        return not_authentic;
    }
    return other;
}

void mk_edhoc_write_error(mk_edhoc *s, mk_status cause, bool wrong_suite)
{
    uint8_t *out = s->buffer;

    if (wrong_suite) {
        out[0] = CODE_WRONG_SUITE;
        s->len = 1;
        mk_edhoc_append_suites(s, mk_edhoc_suite_count(s));
    } else if (cause == MK_ERR_CREDENTIAL && !mk_edhoc_is_certified(s)) {
        out[0] = CODE_UNKNOWN_CREDENTIAL;
        out[1] = MK_CBOR_TRUE;
        s->len = 2;
    } else {
        const MK_ROM char *text = describe(cause);
        uint8_t len = 0;

        /* Every text is under 24 bytes, and so has a head of one. */
        for (; text[len] != '\0'; len++) {
            out[2 + len] = (uint8_t)text[len];
        }
        out[0] = CODE_UNSPECIFIED;
        out[1] = MK_CBOR_TEXT | len;
        s->len = 2 + len;
    }
}

uint8_t mk_edhoc_requested_suite(const mk_edhoc *s)
{
    mk_cbor in = mk_cbor_reader(s->buffer, s->len);
    uint8_t best = MK_EDHOC_NO_SUITE;

    if (!MK_ANY_CONFIG || s->message != 1 || mk_cbor_int(&in) != CODE_WRONG_SUITE) {
        return MK_EDHOC_NO_SUITE;
    }
    /* The order of their list means nothing: ours decides. */
    for (uint16_t left = mk_edhoc_read_suite_count(&in); left > 0 && !in.failed; left--) {
        uint8_t index = mk_edhoc_find_suite(s, mk_cbor_int(&in));

        best = index < best ? index : best;
    }
    return mk_cbor_finished(&in) && best != s->suite ? best : MK_EDHOC_NO_SUITE;
}
