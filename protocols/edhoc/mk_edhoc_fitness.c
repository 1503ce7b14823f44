/* Whether a credential suits the session's method and suite. */
#include "protocols/edhoc/authority.h"
#include "protocols/edhoc/gateway.h"
#include "protocols/edhoc/session.h"

#if !MK_ANY_CONFIG
__attribute__((weak)) bool mk_node_has_gateway(void)
{
    return false;
}
#endif

void mk_edhoc_meet_gateway(mk_edhoc *session)
{
    session->ahead |= MK_EDHOC_WITH_GATEWAY;
}

/* Which of the two ends has the gateway's is checked with the peer's other claims. */
static bool is_for_this_use(const mk_edhoc *s, int16_t use)
{
    return use == mk_edhoc_method(s) ||
           (mk_edhoc_meets_gateway(s) && use == mk_edhoc_method(s) + MK_EDHOC_GATEWAY_USE);
}

static mk_status parse_certificate(const mk_edhoc *s, mk_certificate *parsed)
{
    const mk_edhoc_suite *suite = mk_edhoc_named_suite(s);
    mk_status status = mk_certificate_parse(parsed, s->work.symmetric.credential,
                                            s->work.symmetric.credential_len);

    if (status != MK_OK) {
        return status;
    }
    if (parsed->suite != mk_edhoc_suite_id(suite) || !is_for_this_use(s, parsed->use)) {
        return MK_ERR_UNSUPPORTED;
    }
    return parsed->signature.len == mk_edhoc_authority_signature_len(suite) ? MK_OK : MK_ERR_FORMAT;
}

mk_status mk_edhoc_parse_credential(const mk_edhoc *s, mk_certificate *parsed)
{
    const MK_ROM mk_edhoc_suite_curve *wanted = mk_edhoc_credential_curve(s);
    mk_ccs *ccs = &parsed->key;
    mk_status status = mk_edhoc_is_certified(s) ? parse_certificate(s, parsed)
                                                : mk_ccs_parse(ccs, s->work.symmetric.credential,
                                                               s->work.symmetric.credential_len);

    if (status != MK_OK) {
        return status;
    }
    /* Where it takes x alone, ECDH gives the same with either y; a signature does not. */
    bool lacks_y =
        !ccs->y.bytes && (mk_edhoc_signs(s) ? !ccs->y_sign : mk_edhoc_suite_of(s)->whole_points);

    if (ccs->curve != wanted->cose_id || lacks_y) {
        return MK_ERR_UNSUPPORTED;
    }
    return ccs->x.len == mk_ec_coordinate_size(wanted->curve) ? MK_OK : MK_ERR_FORMAT;
}
