/*
 * EDHOC with the gateway, on the link's session and in its workspace. No neighbour is keyed
 * meanwhile. So it starts only once the gateway has answered, and gives up soon.
 */
#include <string.h>

#include "crypto/common/ct.h"
#include "protocols/edhoc/gateway.h"
#include "protocols/link/credentials.h"
#include "protocols/link/edhoc.h"
#include "protocols/link/random.h"
#include "protocols/link/workspace.h"
#include "protocols/revocation/spread.h"
#include "protocols/uplink/parts.h"

/* From EXCHANGING on, it holds the workspace. */
enum {
    IDLE,
    INVITED,
    EXCHANGING, /* it sends the pieces of an odd message, or asks for those of an even one */
    ARRIVED,
    COMPUTING,
    EXPORTING_SECRET,
    EXPORTING_SALT
};

/* RFC 9528, appendix A.1. */
enum {
    LABEL_SECRET,
    LABEL_SALT
};

typedef struct {
    uint8_t kind, id[2], message, offset[2], len[2];
    uint8_t bytes[];
} piece;

#define LONGEST_PIECE (MK_UPLINK_MAX_BODY - sizeof(piece))

/* But for the last. Or a relay could hold the workspace by sending byte by byte. */
#define SHORTEST_PIECE 16

/* Seconds for which an invitation holds, while the link has the workspace. */
#define INVITATION_TIME 20

/* Anyone on the way can invite. So the gap between two handshakes doubles, from 16 s to 68 minutes,
 * and the count behind it halves whenever that long has passed unused. */
#define FIRST_GAP   16u
#define MOST_RECENT 9
#define LONGEST_GAP (FIRST_GAP << (MOST_RECENT - 1))

/* Seconds for which one may hold the workspace, whatever the parent says of the way. A node that is
 * too deep for that gets a quarter of its gap, once that is longer. */
#define LONGEST_HOLD 256

static uint16_t gap(const mk_uplink *uplink)
{
    return uplink->handshake.recent ? FIRST_GAP << (uplink->handshake.recent - 1) : 0;
}

bool mk_handshake_is_idle(const mk_uplink *uplink)
{
    return uplink->handshake.stage == IDLE;
}

bool mk_handshake_has_work(const mk_uplink *uplink)
{
    return uplink->handshake.stage != IDLE && uplink->handshake.stage != EXCHANGING;
}

static void enter(mk_uplink *uplink, uint8_t stage)
{
    uplink->handshake.stage = stage;
    uplink->handshake.silence = 0;
}

void mk_handshake_invite(mk_uplink *uplink)
{
    if (mk_handshake_is_idle(uplink) && uplink->handshake.since >= gap(uplink))
        enter(uplink, INVITED);
}

static void give_up(mk_uplink *uplink, mk_link *link)
{
    mk_link_edhoc.end(link);
    mk_workspace_give_back(link);
    uplink->handshake.since = 0;
    enter(uplink, IDLE);
}

bool mk_handshake_tick(mk_uplink *uplink, mk_link *link, uint8_t patience)
{
    uint16_t since = ++uplink->handshake.since;
    uint8_t silence = ++uplink->handshake.silence;

    if (since == 2 * LONGEST_GAP) {
        uplink->handshake.since = LONGEST_GAP;
        uplink->handshake.recent /= 2;
    }
    if (uplink->handshake.stage == INVITED && silence > INVITATION_TIME)
        enter(uplink, IDLE);

    /* Any neighbour can claim a newer list. So only the first of several tries makes way. */
    bool makes_way = uplink->handshake.recent == 1 && mk_spread_has_fresh_claim_waiting(link);
    bool is_over =
        uplink->handshake.stage == EXCHANGING &&
        (silence >= patience || (since >= LONGEST_HOLD && since >= gap(uplink) / 4) || makes_way);
    if (is_over)
        give_up(uplink, link);
    return is_over;
}

static bool is_sending(const mk_uplink *uplink)
{
    return uplink->handshake.message % 2;
}

/* Of the next piece that it sends. */
static uint8_t count_to_send(const mk_uplink *uplink)
{
    uint16_t left = uplink->handshake.len - uplink->handshake.offset;

    return left < LONGEST_PIECE ? (uint8_t)left : LONGEST_PIECE;
}

uint8_t mk_handshake_write_piece(const mk_uplink *uplink, const mk_link *link, uint8_t *body)
{
    piece *out = (piece *)(void *)body;
    uint8_t count = is_sending(uplink) ? count_to_send(uplink) : 0;

    if (uplink->handshake.stage != EXCHANGING)
        return 0;
    out->kind = MK_BODY_PIECE;
    memcpy(out->id, uplink->handshake.id, sizeof out->id);
    out->message = uplink->handshake.message;
    mk_body_put(out->offset, uplink->handshake.offset);
    mk_body_put(out->len, count ? uplink->handshake.len : 0);
    memcpy(out->bytes, mk_workspace_buffer(link) + uplink->handshake.offset, count);
    return sizeof *out + count;
}

bool mk_handshake_note_sent(mk_uplink *uplink)
{
    uint16_t sent = uplink->handshake.offset + count_to_send(uplink);
    bool has_more = is_sending(uplink) && sent < uplink->handshake.len;

    if (has_more) {
        uplink->handshake.offset = sent;
        enter(uplink, EXCHANGING);
    }
    return has_more;
}

uint8_t mk_handshake_receive(mk_uplink *uplink, mk_link *link, const uint8_t *body, uint8_t len)
{
    const piece *in = (const piece *)(const void *)body;

    if (uplink->handshake.stage != EXCHANGING || len < sizeof *in ||
        memcmp(in->id, uplink->handshake.id, sizeof in->id) != 0)
        return MK_PIECE_UNWANTED;

    uint16_t offset = mk_body_get(in->offset), whole = mk_body_get(in->len);
    uint8_t count = len - sizeof *in;
    bool fits = count > 0 && whole <= MK_SETTINGS(link)->buffer_size && offset < whole &&
                count <= whole - offset && (count >= SHORTEST_PIECE || count == whole - offset);

    if (is_sending(uplink)) {
        if (in->message == uplink->handshake.message && offset < uplink->handshake.offset) {
            uplink->handshake.offset = offset;
            return MK_PIECE_MISSED;
        }
        if (!fits || in->message != uplink->handshake.message + 1 || offset != 0)
            return MK_PIECE_UNWANTED;
        uplink->handshake.message++;
        uplink->handshake.len = whole;
    } else if (!fits || in->message != uplink->handshake.message ||
               offset != uplink->handshake.offset || whole != uplink->handshake.len) {
        return MK_PIECE_UNWANTED;
    }
    memcpy(mk_workspace_buffer(link) + offset, in->bytes, count);
    uplink->handshake.offset = offset + count;
    enter(uplink, uplink->handshake.offset == whole ? ARRIVED : EXCHANGING);
    return MK_PIECE_TAKEN;
}

static mk_status begin(mk_uplink *uplink, mk_link *link)
{
    mk_workspace_take(link, MK_HOLDER_UPLINK);
    uplink->handshake.recent += uplink->handshake.recent < MOST_RECENT;
    uplink->handshake.since = 0;
    uplink->handshake.message = 0;
    mk_link_random(link, uplink->handshake.id, sizeof uplink->handshake.id);
    mk_declassify(uplink->handshake.id, sizeof uplink->handshake.id);

    mk_status status = mk_edhoc_initiate(&link->edhoc, NULL);
    mk_edhoc_meet_gateway(&link->edhoc);
    return status;
}

static mk_uplink_news go_on(mk_uplink *uplink, mk_link *link, mk_status status)
{
    if (status == MK_AGAIN) {
        enter(uplink, COMPUTING);
    } else if (status != MK_OK) {
        give_up(uplink, link);
        return MK_UPLINK_REFUSED;
    } else if (mk_edhoc_get_state(&link->edhoc) == MK_EDHOC_COMPLETE) {
        enter(uplink, EXPORTING_SECRET);
    } else {
        uplink->handshake.message++;
        uplink->handshake.offset = 0;
        uplink->handshake.len = (uint16_t)mk_edhoc_output_len(&link->edhoc);
        enter(uplink, EXCHANGING);
    }
    return MK_UPLINK_WORKED;
}

/* Neither export can fail, once the handshake is complete. */
mk_uplink_news mk_handshake_step(mk_uplink *uplink, mk_link *link)
{
    uint8_t *buffer = mk_workspace_buffer(link);

    switch (uplink->handshake.stage) {
    case INVITED:
        if (!mk_workspace_is_free(link))
            return MK_UPLINK_NOTHING;
        return go_on(uplink, link, begin(uplink, link));
    case ARRIVED:
        return go_on(uplink, link, mk_edhoc_receive(&link->edhoc, uplink->handshake.len));
    case COMPUTING:
        return go_on(uplink, link, mk_edhoc_step(&link->edhoc));
    case EXPORTING_SECRET:
        (void)mk_link_edhoc.derive(link, LABEL_SECRET, NULL, 0, buffer, MK_CONTEXT_SECRET_SIZE);
        enter(uplink, EXPORTING_SALT);
        return MK_UPLINK_WORKED;
    case EXPORTING_SALT:
        (void)mk_link_edhoc.derive(link, LABEL_SALT, NULL, 0, buffer + MK_CONTEXT_SECRET_SIZE,
                                   MK_CONTEXT_SALT_SIZE);
        mk_link_edhoc.end(link);
        mk_context_renew(uplink, link, mk_credentials_serial(link));
        enter(uplink, IDLE);
        return MK_UPLINK_WORKED;
    default:
        return MK_UPLINK_NOTHING;
    }
}
