#include "protocols/edhoc/ahead.h"

#include <string.h>

#include "protocols/edhoc/gateway.h"
#include "protocols/edhoc/session.h"

uint8_t mk_edhoc_y_len(const mk_edhoc *s)
{
    return mk_edhoc_suite_of(s)->whole_points ? 0 : mk_edhoc_secret_len(s);
}

static uint8_t copy_y(const mk_edhoc *s, uint8_t *out)
{
    uint8_t len = mk_edhoc_y_len(s);

    memcpy(out, s->held.keys.prk, len);
    return len;
}

uint8_t mk_edhoc_give_hint(mk_edhoc *session, uint16_t *len)
{
    if (session->message == 1) {
        uint8_t *end = session->buffer + *len, added = copy_y(session, end);

        end[added] = added;
        *len += added + 1u;
        return MK_EDHOC_HINT_Y;
    }
    return mk_edhoc_signs(session) ? MK_EDHOC_HINT_EVEN + session->hint : MK_EDHOC_NO_HINT;
}

mk_status mk_edhoc_start_showing(mk_edhoc *s)
{
    if (!mk_edhoc_meets_gateway(s) &&
        (s->script != MK_EDHOC_RESPOND || s->hint == MK_EDHOC_HINT_Y)) {
        s->ahead |= MK_EDHOC_SHOWS;
    }
    return MK_OK;
}

uint8_t mk_edhoc_show_key(mk_edhoc *session, uint8_t *out)
{
    uint8_t len = mk_edhoc_key_len(session);

    if (session->script != MK_EDHOC_RESPOND) {
        return 0;
    }
    session->ahead |= MK_EDHOC_HAS_SHOWN;
    memcpy(out, session->held.point, len);
    return len + copy_y(session, out + len);
}

/* A signer's credential has the same curve as its ephemeral key, or one of the same size. */
bool mk_edhoc_read_preview(mk_edhoc *s, uint16_t len, uint8_t hint)
{
    uint8_t y = mk_edhoc_y_len(s);

    s->peer_key_at = 0;
    s->id_at = s->message == 1 ? mk_edhoc_key_len(s) + y : 0;
    if (hint != MK_EDHOC_HINT_Y) {
        y = 0;
    }
    s->ead_at = len - y;
    return len >= (uint16_t)(s->id_at + y);
}

bool mk_edhoc_is_previewing(const mk_edhoc *session)
{
    return session->state == MK_EDHOC_WORKING && session->script == MK_EDHOC_PREVIEW;
}

mk_status mk_edhoc_keep_peer_y(mk_edhoc *s)
{
    if (s->hint == MK_EDHOC_HINT_Y) {
        memcpy(s->ephemeral, s->buffer + s->ead_at, mk_edhoc_secret_len(s));
        s->ahead |= MK_EDHOC_HAS_PEER_INPUT;
    }
    return MK_OK;
}

mk_status mk_edhoc_note_certificate(mk_edhoc *s)
{
    s->ahead |= MK_EDHOC_HAS_CERTIFICATE;
    return MK_OK;
}

/* That was the last use of our ephemeral key. */
mk_status mk_edhoc_keep_static_secret(mk_edhoc *s)
{
    memcpy(s->ephemeral, s->work.symmetric.next_prk, sizeof s->ephemeral);
    s->ahead |= MK_EDHOC_HAS_PEER_INPUT;
    return MK_OK;
}
