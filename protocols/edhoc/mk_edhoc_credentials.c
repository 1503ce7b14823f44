/* Fetches credentials from the application, and decides which of them may be tried as the peer's.
 */
#include <string.h>

#include "protocols/edhoc/gateway.h"
#include "protocols/edhoc/session.h"

static mk_status loaded(mk_edhoc *s, mk_status status, size_t len)
{
    if (status == MK_OK && len > MK_EDHOC_CREDENTIAL_MAX) {
        return MK_ERR_SPACE;
    }
    s->work.symmetric.credential_len = (uint16_t)len;
    return status;
}

mk_status mk_edhoc_load_own(mk_edhoc *s)
{
    size_t len = MK_EDHOC_CREDENTIAL_MAX;
    mk_status status = MK_EDHOC_CONFIG(s)->credential(MK_EDHOC_CONFIG(s)->user,
                                                      s->work.symmetric.credential, &len);

    return loaded(s, mk_edhoc_callback_status(status), len);
}

mk_status mk_edhoc_save_own_key(mk_edhoc *s)
{
    mk_certificate own;
    mk_status status = mk_edhoc_parse_credential(s, &own);

    if (status == MK_OK) {
        memcpy(s->work.symmetric.saved, own.key.x.bytes, own.key.x.len);
    }
    return status;
}

/* A certificate is the only candidate. */
static mk_status copy_certificate(mk_edhoc *s)
{
    size_t len;
    const uint8_t *certificate = mk_edhoc_certificate(s, &len);

    if (len > MK_EDHOC_CREDENTIAL_MAX) {
        return MK_ERR_FORMAT;
    }
    memcpy(s->work.symmetric.credential, certificate, len);
    return loaded(s, MK_OK, len);
}

static mk_status look_up(mk_edhoc *s)
{
    if (mk_edhoc_is_certified(s)) {
        return copy_certificate(s);
    }
    mk_edhoc_peer_id id = {.type = MK_EDHOC_ID_KID, .index = s->candidate};
    size_t len = MK_EDHOC_CREDENTIAL_MAX;

    id.value = mk_edhoc_kid(s, &id.len);
    mk_status status = MK_EDHOC_CONFIG(s)->peer_credential(MK_EDHOC_CONFIG(s)->user, &id,
                                                           s->work.symmetric.credential, &len);
    return loaded(s, status, len);
}

mk_status mk_edhoc_find_candidate(mk_edhoc *s)
{
    mk_status status = look_up(s);

    if (mk_edhoc_is_certified(s)) {
        return status;
    }
    if (status == MK_AGAIN && s->candidate < UINT8_MAX) {
        s->candidate++;
        return MK_AGAIN;
    }
    /* With none left, the cause is why the last one failed, if there was any. */
    if (status == MK_AGAIN || status == MK_ERR_CREDENTIAL) {
        return (mk_status)s->verdict;
    }
    return mk_edhoc_callback_status(status);
}

mk_status mk_edhoc_check_candidate(mk_edhoc *s)
{
    mk_certificate peer;
    mk_status status = mk_edhoc_parse_credential(s, &peer);

    if (mk_edhoc_meets_gateway(s) && status == MK_OK &&
        (!mk_edhoc_is_certified(s) || (peer.use == mk_edhoc_method(s)) == (s->message == 2))) {
        return MK_ERR_UNSUPPORTED;
    }
    if (status == MK_OK && mk_edhoc_is_certified(s)) {
        status = mk_edhoc_callback_status(MK_EDHOC_CONFIG(s)->accept_certificate(
            MK_EDHOC_CONFIG(s)->user, peer.address, peer.serial));
    }
    if (status == MK_OK && mk_edhoc_has_previewed_certificate(s) &&
        !(s->ahead & MK_EDHOC_IS_VOUCHED)) {
        return MK_ERR_FORMAT;
    }
    /* Our own messages, reflected, must not give us a key with ourselves (RFC 9528, 9.2). */
    if (status == MK_OK && memcmp(peer.key.x.bytes, s->work.symmetric.saved, peer.key.x.len) == 0) {
        return MK_ERR_CREDENTIAL;
    }
    return status;
}

mk_status mk_edhoc_load_peer(mk_edhoc *s)
{
    mk_status status = look_up(s);

    return status > MK_OK ? MK_ERR_CREDENTIAL : status;
}
