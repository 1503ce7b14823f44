/*
 * What a transport may carry beside EDHOC's messages, to save a handshake time. The messages stay
 * RFC 9528's, and a handshake completes without any of this.
 *
 * A hint comes with a message, and spares its receiver some arithmetic. It is never trusted: a
 * wrong one ends the handshake, or goes unused.
 *
 * A preview shows parts of message_2 or message_3 while that is still being computed, so that the
 * peer can start on them:
 *
 *     G_Y, its y | certificate | the y of that certificate's key
 *
 * Only message_2's has the first part, where a whole point needs no y. Work on a preview that
 * fails, or is overtaken, is done again on the message. A session has no room to keep what it has
 * seen, so the caller must check that the message holds the same G_Y and the same certificate.
 */
#ifndef MK_EDHOC_AHEAD_H
#define MK_EDHOC_AHEAD_H

#include <motekey/edhoc.h>

enum {
    MK_EDHOC_NO_HINT,
    MK_EDHOC_HINT_Y,    /* message_1 or a preview ends with its key's y, unless that has one */
    MK_EDHOC_HINT_EVEN, /* the y of the signature's point, R, is even */
    MK_EDHOC_HINT_ODD
};

/* The bits of a session's `ahead`. */
#define MK_EDHOC_SHOWS           0x01 /* our preview may leave now */
#define MK_EDHOC_HAS_SHOWN       0x02 /* our ephemeral key has left in it */
#define MK_EDHOC_HAS_SECRET      0x04 /* G_XY has been computed */
#define MK_EDHOC_HAS_CERTIFICATE 0x08 /* the one in the peer's preview is good */
#define MK_EDHOC_HAS_PEER_INPUT  0x10 /* `ephemeral` has the y of its key, or the DH with that */
#define MK_EDHOC_IS_VOUCHED      0x20 /* the certificate at hand has been verified before */
#define MK_EDHOC_IS_WHOLE        0x40 /* the buffer holds all of the peer's preview */
#define MK_EDHOC_WITH_GATEWAY    0x80 /* see gateway.h */

/* ---- Hints ---- */

/* mk_edhoc_respond, for a message_1 that is not empty, and its hint. With MK_EDHOC_HINT_Y, the
 * `len` bytes end with the y and a byte that gives its length, so that the message can be read
 * whatever its suite. */
mk_status mk_edhoc_respond_hinted(mk_edhoc *session, uint16_t len, uint8_t hint);

/* For the message 2 or 3 that has just been handed over. */
static inline void mk_edhoc_take_hint(mk_edhoc *session, uint8_t hint)
{
    session->hint = hint;
}

/* The hint for message 1, 2 or 3, which is ready to be sent. A y is put behind it as above, and
 * added to
 * `*len`; the buffer has MK_EDHOC_BUFFER_SIZE bytes, and message_1 no EAD. */
uint8_t mk_edhoc_give_hint(mk_edhoc *session, uint16_t *len);

/* ---- Our preview ---- */

/* A responder shows it to an initiator that gave a hint, while it computes G_XY. An initiator shows
 * nothing until message_2 has been verified. */
static inline bool mk_edhoc_shows(const mk_edhoc *session)
{
    return session->ahead & MK_EDHOC_SHOWS;
}

/* While it shows: writes the preview's first part, and gives its length. That is 0 for an
 * initiator, and at most MK_EC_MAX_POINT_SIZE. */
uint8_t mk_edhoc_show_key(mk_edhoc *session, uint8_t *out);

/* ---- The peer's preview ---- */

/* While message 2 or 3 is awaited: starts on a preview of `len` bytes. Its first part is in the
 * buffer, and must stay there for the first step. */
void mk_edhoc_begin_preview(mk_edhoc *session, uint16_t len, uint8_t hint);

/* The session takes no message while this holds. */
bool mk_edhoc_is_previewing(const mk_edhoc *session);

/* `is_whole`: the buffer holds all of the preview now. Does nothing unless it is previewing. */
void mk_edhoc_step_preview(mk_edhoc *session, bool is_whole);

/* Whether a preview's G_Y has been used. Once message_2 has been handed over, its own G_Y starts
 * the buffer; if that differs, call mk_edhoc_refuse. */
static inline bool mk_edhoc_has_previewed_key(const mk_edhoc *session)
{
    return session->message == 2 && (session->ahead & MK_EDHOC_HAS_SECRET);
}

/* Ends the handshake as for a malformed message, and gives MK_ERR_FORMAT. */
mk_status mk_edhoc_refuse(mk_edhoc *session);

/* ---- Inside accept_certificate ---- */

static inline const uint8_t *mk_edhoc_offered_certificate(const mk_edhoc *session, uint16_t *len)
{
    *len = session->work.symmetric.credential_len;
    return session->work.symmetric.credential;
}

/* Whether a preview's certificate has been verified. Any other is then refused. */
static inline bool mk_edhoc_has_previewed_certificate(const mk_edhoc *session)
{
    return session->ahead & MK_EDHOC_HAS_CERTIFICATE;
}

/* Says that the offered bytes are those of the previewed certificate or, if there is none, of one
 * that has been verified under this authority's key. */
static inline void mk_edhoc_vouch(mk_edhoc *session)
{
    session->ahead |= MK_EDHOC_IS_VOUCHED;
}

#endif
