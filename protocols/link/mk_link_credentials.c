#include "protocols/link/credentials.h"

#include <string.h>

#include <motekey/options.h>

#include "protocols/credentials/certificate.h"
#include "protocols/credentials/store_format.h"
#include "protocols/edhoc/ahead.h"
#include "protocols/edhoc/authority.h"
#include "protocols/edhoc/gateway.h"
#include "protocols/edhoc/suite.h"
#include "protocols/link/keys.h"
#include "protocols/link/marks.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/random.h"
#include "protocols/link/records.h"
#include "protocols/link/settings.h"
#include "protocols/revocation/in_force.h"

/* EDHOC hands its callbacks the link, unless there is only the one. */
static mk_link *link_of(void *user)
{
#if MK_ANY_CONFIG
    return user;
#else
    (void)user;
    return mk_node_link;
#endif
}

/* Each of our keys and credentials comes from its callback or, without one, from the store. */

static mk_status read_stored(const mk_link *link, mk_store_span span, uint8_t *out, size_t *len)
{
    if (span.len > *len)
        return MK_ERR_SPACE;
    *len = span.len;
    mk_store_read(MK_STORE(link), span.offset, out, span.len);
    return MK_OK;
}

static mk_status read_private_key(const mk_link *link, uint8_t *out, size_t len)
{
    if (MK_ANY_CONFIG && MK_SETTINGS(link)->private_key)
        return MK_SETTINGS(link)->private_key(MK_SETTINGS(link)->user, out, len);
    if (len != MK_IDENTITY(link)->stored.private_key.len)
        return MK_ERR_SCALAR;
    return read_stored(link, MK_IDENTITY(link)->stored.private_key, out, &len);
}

static mk_status get_private_key(void *user, uint8_t *out, size_t len)
{
    return read_private_key(link_of(user), out, len);
}

static mk_status get_credential(void *user, uint8_t *out, size_t *len)
{
    const mk_link *link = link_of(user);

    if (MK_ANY_CONFIG && MK_SETTINGS(link)->credential)
        return MK_SETTINGS(link)->credential(MK_SETTINGS(link)->user, out, len);
    return read_stored(link, MK_IDENTITY(link)->stored.credential, out, len);
}

static mk_status get_authority_key(void *user, uint8_t *out, size_t len)
{
    const mk_link *link = link_of(user);

    if (MK_ANY_CONFIG && MK_SETTINGS(link)->authority_key)
        return MK_SETTINGS(link)->authority_key(MK_SETTINGS(link)->user, out, len);
    if (len != MK_IDENTITY(link)->stored.authority.len)
        return MK_ERR_NO_KEY;
    return read_stored(link, MK_IDENTITY(link)->stored.authority, out, &len);
}

static mk_status find_peer(const mk_link *link, const mk_edhoc_peer_id *id, uint8_t *out,
                           size_t *len)
{
    mk_store_span span;

    if (MK_ANY_CONFIG && MK_SETTINGS(link)->peer_credential)
        return MK_SETTINGS(link)->peer_credential(MK_SETTINGS(link)->user, id, out, len);
    if (!MK_CONF_LINK_STORE)
        return MK_ERR_CREDENTIAL;

    mk_status status = mk_store_find_peer(MK_STORE(link), id->value, id->len, id->index, &span);
    return status == MK_OK ? read_stored(link, span, out, len) : status;
}

static mk_status get_random(void *user, uint8_t *out, size_t len)
{
    mk_link_random(link_of(user), out, len);
    return MK_OK;
}

void mk_credentials_expect(mk_link *link)
{
    link->claim.serial = 0;
    link->claim.refusal = MK_LINK_UNKNOWN_CREDENTIAL;
}

uint16_t mk_credentials_serial(mk_link *link)
{
    return link->claim.serial;
}

/* A trusted node may speak only for the address that its credential names. */
static mk_status get_peer_credential(void *user, const mk_edhoc_peer_id *id, uint8_t *out,
                                     size_t *len)
{
    mk_link *link = link_of(user);
    mk_status status = find_peer(link, id, out, len);

    if (status != MK_OK || mk_ccs_names_address(out, *len, link->session.peer->address))
        return status;
    link->claim.refusal = MK_LINK_WRONG_ADDRESS;
    return MK_AGAIN;
}

static bool has_link_under(const mk_link *link, const uint8_t *address, uint16_t serial)
{
    const mk_link_slot *slot = mk_neighbours_find(link, address);

    return slot && mk_neighbour_has_key(slot) && mk_keys_serial(link, slot) == serial;
}

/* MK_LINK_FOREIGN if only the authority's signature can still be at fault. */
static mk_link_outcome objection(const mk_link *link, const uint8_t *address, uint16_t serial)
{
    if (memcmp(address, link->session.peer->address, MK_LINK_ADDRESS_SIZE) != 0)
        return MK_LINK_WRONG_ADDRESS;
    if (mk_in_force_revokes(link, serial))
        return MK_LINK_REVOKED;
    /* A list that could not be stored cannot be searched. It has spared the links that are left. */
    if (mk_in_force_is_behind(link) && !has_link_under(link, address, serial))
        return MK_LINK_LOCAL_ERROR;
    return MK_LINK_FOREIGN;
}

static mk_status accept_certificate(void *user, const uint8_t address[8], uint16_t serial)
{
    mk_link *link = link_of(user);

    link->claim.serial = serial;
    /* EDHOC has checked that it is a gateway's, whose address means nothing. */
    if (mk_edhoc_meets_gateway(&link->edhoc))
        return mk_in_force_is_behind(link) || mk_in_force_revokes(link, serial) ? MK_ERR_CREDENTIAL
                                                                                : MK_OK;
    link->claim.refusal = objection(link, address, serial);
    if (link->claim.refusal != MK_LINK_FOREIGN)
        return MK_ERR_CREDENTIAL;
    if (mk_marks_know_certificate(link, MK_CONF_LINK_STORE ? mk_records_find(link, address) : 0))
        mk_edhoc_vouch(&link->edhoc);
    return MK_OK;
}

static bool credential_is_ours(mk_link *link, uint8_t *credential)
{
    size_t len = MK_EDHOC_CREDENTIAL_MAX;
    mk_certificate own;

    if (get_credential(link, credential, &len) != MK_OK || len > MK_EDHOC_CREDENTIAL_MAX)
        return false;
    if (MK_CONF_KIDS && !mk_credentials_are_certificates(link))
        return mk_ccs_names_address(credential, len, MK_IDENTITY(link)->address);
    return mk_certificate_parse(&own, credential, len) == MK_OK &&
           memcmp(own.address, MK_IDENTITY(link)->address, MK_LINK_ADDRESS_SIZE) == 0 &&
           own.suite == mk_edhoc_suite_id(MK_IDENTITY(link)->suite) &&
           own.use == MK_IDENTITY(link)->method;
}

static size_t certified_buffer_size(const mk_edhoc_suite *suite)
{
    return mk_edhoc_suite_rom(suite)->whole_points ? MK_EDHOC_TED127_BUFFER_SIZE
                                                   : MK_EDHOC_CERTIFIED_BUFFER_SIZE;
}

/* The connection identifiers stay empty: our packets say which handshake they belong to. */
#if MK_ANY_CONFIG

static void configure_edhoc(mk_link *link)
{
    mk_edhoc_config *edhoc = &link->edhoc_config;

    edhoc->suites = &MK_IDENTITY(link)->suite;
    edhoc->suite_count = 1;
    edhoc->method = MK_IDENTITY(link)->method;
    edhoc->user = link;
    edhoc->random = get_random;
    edhoc->private_key = get_private_key;
    edhoc->credential = get_credential;
    edhoc->peer_credential = MK_CONF_KIDS ? get_peer_credential : NULL;
    edhoc->accept_certificate = accept_certificate;
    edhoc->authority_key = mk_credentials_are_certificates(link) ? get_authority_key : NULL;
    edhoc->authority_table = MK_SETTINGS(link)->authority_table;
}

#else

/* Only an image that was made with CA=dir has it. */
#pragma weak mk_edhoc_authority

const mk_edhoc_config mk_node_edhoc = {
    .suites = &mk_node_identity.suite,
    .suite_count = 1,
    .random = get_random,
    .private_key = get_private_key,
    .credential = get_credential,
    .peer_credential = MK_CONF_KIDS ? get_peer_credential : NULL,
    .accept_certificate = accept_certificate,
    .authority_key = get_authority_key,
    .authority_table = &mk_edhoc_authority,
};

uint8_t mk_node_method(void)
{
    return mk_node_identity.method;
}

bool mk_node_has_authority(void)
{
    return mk_credentials_are_certificates(mk_node_link);
}

static void configure_edhoc(mk_link *link)
{
    (void)link;
}

#endif

mk_status mk_credentials_init(mk_link *link, uint8_t scratch[MK_EDHOC_CREDENTIAL_MAX])
{
    bool certified = mk_credentials_are_certificates(link);

    if (certified
            ? MK_SETTINGS(link)->buffer_size < certified_buffer_size(MK_IDENTITY(link)->suite)
            : !MK_SETTINGS(link)->peer_credential && !MK_IDENTITY(link)->stored.credential.len)
        return MK_ERR_ARGUMENT;
    if (!mk_edhoc_suite_has_method(MK_IDENTITY(link)->suite, MK_IDENTITY(link)->method))
        return MK_ERR_UNSUPPORTED;
    configure_edhoc(link);
    return credential_is_ours(link, scratch) ? MK_OK : MK_ERR_CREDENTIAL;
}

uint8_t mk_credentials_private_key(const mk_link *link, uint8_t key[MK_EC_MAX_SCALAR_SIZE])
{
    const MK_ROM mk_edhoc_suite *suite = mk_edhoc_suite_rom(MK_IDENTITY(link)->suite);
    const MK_ROM mk_edhoc_suite_curve *own = MK_IDENTITY(link)->method == MK_EDHOC_METHOD_SIGNATURE
                                                 ? &suite->signature
                                                 : &suite->exchange;
    uint8_t len = (uint8_t)mk_ec_scalar_size(own->curve);

    return read_private_key(link, key, len) == MK_OK ? len : 0;
}

size_t mk_credentials_signature_len(const mk_link *link)
{
    return mk_edhoc_authority_signature_len(MK_IDENTITY(link)->suite);
}

mk_status mk_credentials_verify_begin(const mk_link *link, mk_ec_context *context,
                                      const uint8_t digest[32], const uint8_t *signature)
{
    if (!mk_credentials_are_certificates(link))
        return MK_ERR_NO_KEY;
    return mk_edhoc_authority_verify_begin(context, mk_credentials_edhoc_config(link),
                                           MK_IDENTITY(link)->suite, digest, signature);
}
