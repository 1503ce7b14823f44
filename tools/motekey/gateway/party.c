/* One end of a handshake between a node and the gateway, for edhoc.py. */
#include <string.h>

#include "crypto/common/ct.h"
#include "protocols/edhoc/gateway.h"

#define CLAIM_LEN 10 /* an address and a serial */

/* edhoc.py mirrors this, and keeps what it points to. */
struct identity {
    void (*random)(uint8_t *out, size_t len);
    const uint8_t *private_key, *certificate, *authority_key;
    size_t private_key_len, certificate_len, authority_key_len;
    int suite, method;
};

struct party {
    mk_edhoc session;
    mk_edhoc_config config;
    const mk_edhoc_suite *suite;
    const struct identity *own;
    uint8_t claim[CLAIM_LEN];
    uint8_t buffer[MK_EDHOC_TED127_BUFFER_SIZE];
};

static const struct identity *own(void *user)
{
    return ((struct party *)user)->own;
}

static mk_status give(uint8_t *out, size_t room, const uint8_t *bytes, size_t len)
{
    if (len > room) {
        return MK_ERR_SPACE;
    }
    memcpy(out, bytes, len);
    return MK_OK;
}

static mk_status draw(void *user, uint8_t *out, size_t len)
{
    own(user)->random(out, len);
    return MK_OK;
}

static mk_status private_key(void *user, uint8_t *out, size_t len)
{
    return len == own(user)->private_key_len ? give(out, len, own(user)->private_key, len)
                                             : MK_ERR_NO_KEY;
}

static mk_status authority_key(void *user, uint8_t *out, size_t len)
{
    return len == own(user)->authority_key_len ? give(out, len, own(user)->authority_key, len)
                                               : MK_ERR_NO_KEY;
}

static mk_status certificate(void *user, uint8_t *out, size_t *len)
{
    size_t room = *len;

    *len = own(user)->certificate_len;
    return give(out, room, own(user)->certificate, *len);
}

/* The caller judges the claim once the handshake has proved it. */
static mk_status keep_claim(void *user, const uint8_t address[8], uint16_t serial)
{
    uint8_t *claim = ((struct party *)user)->claim;

    memcpy(claim, address, 8);
    claim[8] = (uint8_t)(serial >> 8);
    claim[9] = (uint8_t)serial;
    return MK_OK;
}

static mk_status finish(struct party *p, mk_status status)
{
    while (status == MK_AGAIN) {
        status = mk_edhoc_step(&p->session);
    }
    return status;
}

size_t party_size(void)
{
    return sizeof(struct party);
}

/* The gateway starts with message_1, and a node with NULL. */
int party_start(struct party *p, const struct identity *identity, const uint8_t *message,
                size_t len)
{
    static const uint8_t gateway_id = 1;

#define CHOOSE(wanted, symbol, name, number, ...)                                                  \
    if ((wanted) == (number)) {                                                                    \
        p->suite = &mk_edhoc_suite_##symbol;                                                       \
    }
    MK_EDHOC_SUITE_TABLE(CHOOSE, identity->suite)

    p->own = identity;
    p->config = (mk_edhoc_config){
        .user = p,
        .random = draw,
        .private_key = private_key,
        .credential = certificate,
        .authority_key = authority_key,
        .accept_certificate = keep_claim,
        .suites = &p->suite,
        .suite_count = 1,
        .method = (uint8_t)identity->method,
        .connection_id = &gateway_id,
        .connection_id_len = message != NULL,
    };
    mk_status status = mk_edhoc_init(&p->session, &p->config, p->buffer, sizeof p->buffer);
    if (status == MK_OK && message) {
        status = give(p->buffer, sizeof p->buffer, message, len);
    }
    if (status == MK_OK) {
        status =
            message ? mk_edhoc_respond(&p->session, len) : mk_edhoc_initiate(&p->session, NULL);
    }
    if (status == MK_AGAIN) {
        mk_edhoc_meet_gateway(&p->session);
    }
    return finish(p, status);
}

/* A message that anybody could have made, without the handshake's keys, changes nothing. */
int party_receive(struct party *p, const uint8_t *message, size_t len)
{
    struct party before = *p;
    mk_status status = give(p->buffer, sizeof p->buffer, message, len);

    if (status == MK_OK) {
        status = finish(p, mk_edhoc_receive(&p->session, len));
    }
    if (status == MK_ERR_FORMAT || status == MK_ERR_AUTH || status == MK_ERR_PEER) {
        *p = before; /* in its own place, so its pointers hold */
    }
    mk_wipe(&before, sizeof before);
    return status;
}

/* `out` has room for the longest message. */
size_t party_output(const struct party *p, uint8_t *out)
{
    size_t len = mk_edhoc_output_len(&p->session);

    memcpy(out, p->buffer, len);
    return len;
}

/* Gives the peer's claim, OSCORE's master secret (16) and its salt (8), and wipes the session. */
int party_conclude(struct party *p, uint8_t *out)
{
    mk_status status = mk_edhoc_export(&p->session, 0, NULL, 0, out + CLAIM_LEN, 16);

    if (status == MK_OK) {
        status = mk_edhoc_export(&p->session, 1, NULL, 0, out + CLAIM_LEN + 16, 8);
    }
    memcpy(out, p->claim, CLAIM_LEN);
    mk_edhoc_reset(&p->session);
    return status;
}
