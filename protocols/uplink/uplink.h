/*
 * The uplink: a node's end of its secured channel to the gateway. docs/internals/gateway.md gives
 * the reasons, and docs/reference/gateway-protocol.md the bytes.
 *
 * It takes and gives bodies, from their kind on, and knows nothing of how they travel. It borrows
 * the link's identity, store, generator and workspace, so it starts after the link. No call may
 * interrupt another, or one on that link.
 */
#ifndef MK_UPLINK_H
#define MK_UPLINK_H

#include <motekey/link.h>

#include "protocols/oscore/oscore.h"

#define MK_UPLINK_MAX_BODY    77
#define MK_UPLINK_MAX_PAYLOAD 40 /* of a message or a command */

#define MK_UPLINK_BOOT_ID_SIZE 8

/* Zero it to start. Each member is written only by the file that its comment names. */
typedef struct {
    struct {
        uint8_t stage;
        uint16_t serial;     /* of the gateway's certificate */
        uint8_t revocations; /* how many there were when it was last looked up */
        uint8_t boot_id[MK_UPLINK_BOOT_ID_SIZE];
        mk_oscore_number next;
        mk_oscore_keys keys;
    } context; /* mk_uplink_context.c */
    struct {
        uint8_t stage;
        uint8_t silence; /* seconds since it last got on */
        uint8_t message;
        uint8_t id[2];
        uint16_t offset, len;
        uint8_t recent; /* handshakes, for the ration */
        uint16_t since; /* seconds since the last began, or failed */
    } handshake;        /* mk_uplink_handshake.c */
    struct {
        mk_oscore_number number;
        uint8_t code;   /* 0 until one has come under these keys */
        uint8_t answer; /* is due, or seconds until a repeat gets one */
    } command;          /* mk_uplink_commands.c */
    /* mk_uplink.c, of the knock, the piece or the request that is out */
    uint8_t tries, caution;
    uint8_t wait;       /* seconds until the next */
    uint16_t first_try; /* the low bits of a request's first sequence number */
} mk_uplink;

typedef enum MK_ENUM_PACKING {
    MK_UPLINK_NOTHING,
    MK_UPLINK_WORKED,
    MK_UPLINK_KEYED,     /* a handshake has ended well */
    MK_UPLINK_REFUSED,   /* or badly: one end did not take the other's certificate or message */
    MK_UPLINK_TIMEOUT,   /* or has been given up, which frees the workspace */
    MK_UPLINK_CONFIRMED, /* the gateway has stored the request that was out */
    MK_UPLINK_COMMAND
} mk_uplink_news;

/* CoAP's codes of the two requests. */
typedef enum MK_ENUM_PACKING {
    MK_UPLINK_MESSAGE = 2,
    MK_UPLINK_REPORT = 3
} mk_uplink_request;

/* A command, inside the body that brought it. */
typedef struct {
    const uint8_t *bytes;
    uint8_t len;
} mk_uplink_command;

/*
 * Takes a body from the gateway, and opens it in place. `clock` is the node's, in seconds. Each
 * command is given once, and only if `command` is not NULL; otherwise it is declined.
 */
mk_uplink_news mk_uplink_receive(mk_uplink *uplink, mk_link *link, uint8_t *body, uint8_t len,
                                 uint32_t clock, mk_uplink_command *command);

/* Call it once a second. While `is_held`, the last body has not left the node. */
mk_uplink_news mk_uplink_tick(mk_uplink *uplink, mk_link *link, uint8_t hops, bool is_held);

/* There is a new way to the gateway, so the next try need not wait. */
void mk_uplink_hurry(mk_uplink *uplink);

/* Call it when mk_link_step has nothing to do. MK_UPLINK_NOTHING if this has nothing either. */
mk_uplink_news mk_uplink_step(mk_uplink *uplink, mk_link *link);

/* Whether a body from the gateway that starts so is an invitation, or of a handshake. */
bool mk_uplink_is_for_keying(uint8_t first_byte);

bool mk_uplink_is_keyed(const mk_uplink *uplink);

/* Whether that has work, now or once the link's workspace is free. */
bool mk_uplink_has_work(const mk_uplink *uplink);

/* Writes the answer to a command, a knock or a piece, if one is due, and gives its length. */
uint8_t mk_uplink_poll(mk_uplink *uplink, mk_link *link, uint8_t body[MK_UPLINK_MAX_BODY],
                       uint32_t clock);

/*
 * After a poll that gave nothing. If a request may go now, gives the place in `body` for what
 * follows the clock in its payload, and else NULL. Until it is confirmed, each try must be of the
 * same message, or of a report.
 */
uint8_t *mk_uplink_begin_request(mk_uplink *uplink, uint8_t body[MK_UPLINK_MAX_BODY],
                                 uint32_t clock);

/* Seals it, and gives the body's length. The payload must end MK_OSCORE_TAG_SIZE before the body.
 */
uint8_t mk_uplink_seal_request(mk_uplink *uplink, uint8_t body[MK_UPLINK_MAX_BODY],
                               mk_uplink_request request, const uint8_t *payload_end);

/* That body is on its way. Without this call, it stays due. */
void mk_uplink_note_sent(mk_uplink *uplink, mk_link *link, const uint8_t *body, uint8_t hops);

#endif
