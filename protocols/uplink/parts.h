/*
 * Between the uplink's files. Each calls only those above it:
 *
 *   mk_uplink_context.c    the stored secret, this boot's keys and its sequence numbers
 *   mk_uplink_commands.c   the gateway's requests, and their answers
 *   mk_uplink_handshake.c  EDHOC, in pieces
 *   mk_uplink.c            the node's requests, and when to try again
 */
#ifndef MK_UPLINK_PARTS_H
#define MK_UPLINK_PARTS_H

#include "protocols/uplink/uplink.h"

/* A body's first byte. */
#define MK_BODY_KIND       0xe0
#define MK_BODY_OPTION_LEN 0x1f
#define MK_BODY_REQUEST    0x20
#define MK_BODY_RESPONSE   0x40
#define MK_BODY_KNOCK      0x60
#define MK_BODY_INVITATION 0x60
#define MK_BODY_PIECE      0x80

#define MK_BODY_TOKEN_SIZE 2

#define MK_COAP_POST         0x02
#define MK_COAP_CHANGED      0x44
#define MK_COAP_UNAUTHORIZED 0x81
#define MK_COAP_NOT_FOUND    0x84
#define MK_COAP_PAYLOAD      0xff

/* What every plaintext but a confirmation starts with: a code, the payload's marker, and a time. */
#define MK_BODY_OPENING_SIZE 6

static inline uint16_t mk_body_get(const uint8_t bytes[2])
{
    return (uint16_t)((uint16_t)bytes[0] << 8 | bytes[1]);
}

static inline void mk_body_put(uint8_t bytes[2], uint16_t value)
{
    bytes[0] = (uint8_t)(value >> 8);
    bytes[1] = (uint8_t)value;
}

/* A number's low bytes, by which a response names its request. */
static inline const uint8_t *mk_body_token(const mk_oscore_number *number)
{
    return number->bytes + MK_OSCORE_NUMBER_SIZE - MK_BODY_TOKEN_SIZE;
}

/* ---- mk_uplink_context.c ---- */

#define MK_CONTEXT_SECRET_SIZE 16
#define MK_CONTEXT_SALT_SIZE   8

/* The node's sender id. The gateway's is empty. */
extern const uint8_t mk_context_node_id[1];

#define MK_CONTEXT_NODE    ((mk_oscore_bytes){mk_context_node_id, sizeof mk_context_node_id})
#define MK_CONTEXT_GATEWAY ((mk_oscore_bytes){mk_context_node_id, 0})

bool mk_context_has_keys(const mk_uplink *uplink);
bool mk_context_has_work(const mk_uplink *uplink);

/* Drops the keys if a new list revokes the gateway. Call it before they are used. */
void mk_context_review(mk_uplink *uplink, const mk_link *link);

/* Takes the workspace over, whose buffer starts with a new master secret and its salt. */
void mk_context_renew(mk_uplink *uplink, mk_link *link, uint16_t serial);

/* MK_UPLINK_KEYED once a new secret has given keys. */
mk_uplink_news mk_context_step(mk_uplink *uplink, mk_link *link);

/* Writes the option for the next sequence number, and gives its length. */
uint8_t mk_context_write_option(const mk_uplink *uplink, uint8_t *out, bool is_request);

/* Seals under that number, and uses it up. `request` is the gateway's, or NULL for the node's own.
 */
void mk_context_seal(mk_uplink *uplink, const mk_oscore_number *request, uint8_t *text,
                     uint8_t len);

void mk_context_write_opening(uint8_t text[MK_BODY_OPENING_SIZE], uint32_t clock);

/* ---- mk_uplink_commands.c ---- */

void mk_commands_forget(mk_uplink *uplink);
mk_uplink_news mk_commands_receive(mk_uplink *uplink, uint8_t *body, uint8_t len, uint32_t clock,
                                   mk_uplink_command *command);

/* If one is due. */
uint8_t mk_commands_write_answer(mk_uplink *uplink, uint8_t *body, uint32_t clock);
void mk_commands_note_answered(mk_uplink *uplink);
void mk_commands_tick(mk_uplink *uplink);

/* ---- mk_uplink_handshake.c ---- */

bool mk_handshake_is_idle(const mk_uplink *uplink);
bool mk_handshake_has_work(const mk_uplink *uplink);
void mk_handshake_invite(mk_uplink *uplink);

enum {
    MK_PIECE_UNWANTED,
    MK_PIECE_TAKEN, /* and any more come by themselves */
    MK_PIECE_MISSED /* the gateway lacks one of ours, which is due again */
};

uint8_t mk_handshake_receive(mk_uplink *uplink, mk_link *link, const uint8_t *body, uint8_t len);

/* True if it gives up, as it does after `patience` seconds without getting on. */
bool mk_handshake_tick(mk_uplink *uplink, mk_link *link, uint8_t patience);
mk_uplink_news mk_handshake_step(mk_uplink *uplink, mk_link *link);

/* The piece that is out, if any. */
uint8_t mk_handshake_write_piece(const mk_uplink *uplink, const mk_link *link, uint8_t *body);

/* True if another follows it without an answer. */
bool mk_handshake_note_sent(mk_uplink *uplink);

#endif
