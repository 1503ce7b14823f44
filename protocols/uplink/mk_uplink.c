/* The uplink's entry points. One body at a time awaits its answer: a knock, a piece or a request.
 */
#include <string.h>

#include "protocols/link/random.h"
#include "protocols/uplink/parts.h"

/* In seconds. A wait is drawn from its upper half once it has reached the longest. */
#define SHORTEST_WAIT 6
#define WAIT_A_HOP    2
#define LONGEST_WAIT  128

/* The gateway remembers a knock, and invites when it has time. */
#define KNOCK_DOUBLINGS    2
#define LONGEST_KNOCK_WAIT 254

/* A request that needed repeats makes the next ones wait longer, for their answers and between each
 * other: after an outage, every node has a backlog. */
#define MOST_CAUTION 3

/* Between the pieces of a message, so that each has gone some hops before the next. And for which
 * the gateway's next one is awaited. */
#define PIECE_GAP       2
#define NEXT_PIECE_WAIT 12

/* Of a piece, before the handshake is given up. */
#define MOST_TRIES 5

/* Of a request, before an invitation is believed: the gateway may have lost the secret. */
#define TRIES_IN_VAIN 2

static uint8_t at_most(uint16_t value, uint8_t limit)
{
    return value < limit ? (uint8_t)value : limit;
}

/* For a body to go up, and its answer to come down. */
static uint8_t round_trip(uint8_t hops)
{
    return at_most(SHORTEST_WAIT + WAIT_A_HOP * hops, UINT8_MAX);
}

static void start_anew(mk_uplink *uplink)
{
    uplink->tries = uplink->wait = 0;
}

static bool is_at_rest(const mk_uplink *uplink)
{
    return mk_handshake_is_idle(uplink) && !mk_context_has_work(uplink);
}

static void note_confirmation(mk_uplink *uplink)
{
    if (uplink->tries > 1)
        uplink->caution += uplink->caution < MOST_CAUTION;
    else
        uplink->caution -= uplink->caution > 0;
    uplink->tries = 0;
    uplink->wait = uplink->caution * SHORTEST_WAIT;
}

/* Any try of the request that is out will do. The token gives the low bytes of its number. */
static bool is_confirmation(mk_uplink *uplink, uint8_t *body, uint8_t len)
{
    mk_oscore_number number = uplink->context.next;
    const mk_oscore_stamp request = {MK_CONTEXT_NODE, &number};
    uint8_t *text = body + 1 + MK_BODY_TOKEN_SIZE;

    if (len != 1 + MK_BODY_TOKEN_SIZE + 1 + MK_OSCORE_TAG_SIZE || uplink->tries == 0)
        return false;

    uint16_t token = mk_body_get(body + 1);
    if (token < uplink->first_try || token >= mk_body_get(mk_body_token(&number)))
        return false;
    mk_body_put(number.bytes + MK_OSCORE_NUMBER_SIZE - MK_BODY_TOKEN_SIZE, token);
    return mk_oscore_open(&uplink->context.keys, &request, &request, text, 1) &&
           text[0] == MK_COAP_CHANGED;
}

mk_uplink_news mk_uplink_receive(mk_uplink *uplink, mk_link *link, uint8_t *body, uint8_t len,
                                 uint32_t clock, mk_uplink_command *command)
{
    mk_context_review(uplink, link);

    bool has_keys = mk_context_has_keys(uplink);
    if (len == 0)
        return MK_UPLINK_NOTHING;
    if (body[0] == MK_BODY_PIECE) {
        uint8_t verdict = mk_handshake_receive(uplink, link, body, len);

        if (verdict != MK_PIECE_UNWANTED)
            uplink->wait = verdict == MK_PIECE_TAKEN ? NEXT_PIECE_WAIT : 0;
    } else if (body[0] == MK_BODY_INVITATION && !mk_context_has_work(uplink) &&
               (!has_keys || uplink->tries >= TRIES_IN_VAIN)) {
        mk_handshake_invite(uplink);
    } else if (body[0] == MK_BODY_RESPONSE && has_keys && is_at_rest(uplink) &&
               is_confirmation(uplink, body, len)) {
        note_confirmation(uplink);
        return MK_UPLINK_CONFIRMED;
    } else if ((body[0] & MK_BODY_KIND) == MK_BODY_REQUEST && has_keys) {
        return mk_commands_receive(uplink, body, len, clock, command);
    }
    return MK_UPLINK_NOTHING;
}

mk_uplink_news mk_uplink_tick(mk_uplink *uplink, mk_link *link, uint8_t hops, bool is_held)
{
    mk_commands_tick(uplink);
    if (uplink->wait > 0 && !is_held)
        uplink->wait--;
    return mk_handshake_tick(uplink, link, at_most(MOST_TRIES * round_trip(hops), UINT8_MAX))
               ? MK_UPLINK_TIMEOUT
               : MK_UPLINK_NOTHING;
}

void mk_uplink_hurry(mk_uplink *uplink)
{
    uplink->wait = 0;
}

bool mk_uplink_is_for_keying(uint8_t first_byte)
{
    return first_byte == MK_BODY_INVITATION || first_byte == MK_BODY_PIECE;
}

bool mk_uplink_is_keyed(const mk_uplink *uplink)
{
    return mk_context_has_keys(uplink) && mk_handshake_is_idle(uplink);
}

bool mk_uplink_has_work(const mk_uplink *uplink)
{
    return mk_context_has_work(uplink) || mk_handshake_has_work(uplink);
}

mk_uplink_news mk_uplink_step(mk_uplink *uplink, mk_link *link)
{
    if (!mk_uplink_has_work(uplink))
        return MK_UPLINK_NOTHING;
    start_anew(uplink);
    if (!mk_context_has_work(uplink))
        return mk_handshake_step(uplink, link);
    mk_commands_forget(uplink);
    return mk_context_step(uplink, link);
}

uint8_t mk_uplink_poll(mk_uplink *uplink, mk_link *link, uint8_t body[MK_UPLINK_MAX_BODY],
                       uint32_t clock)
{
    mk_context_review(uplink, link);

    uint8_t len = mk_context_has_keys(uplink) ? mk_commands_write_answer(uplink, body, clock) : 0;
    if (len > 0 || uplink->wait > 0)
        return len;
    if (!is_at_rest(uplink))
        return mk_handshake_write_piece(uplink, link, body);
    /* Also while no handshake is allowed: the way to the nodes below depends on its parent. */
    body[0] = MK_BODY_KNOCK;
    return !mk_context_has_keys(uplink);
}

static uint8_t *text_of(uint8_t *request)
{
    return request + 1 + (request[0] & MK_BODY_OPTION_LEN);
}

uint8_t *mk_uplink_begin_request(mk_uplink *uplink, uint8_t body[MK_UPLINK_MAX_BODY],
                                 uint32_t clock)
{
    if (uplink->wait > 0 || !mk_context_has_keys(uplink) || !is_at_rest(uplink))
        return NULL;
    body[0] = MK_BODY_REQUEST | mk_context_write_option(uplink, body + 1, true);
    mk_context_write_opening(text_of(body), clock);
    return text_of(body) + MK_BODY_OPENING_SIZE;
}

/* Where the low bytes of the numbers wrap, the tries before that are forgotten. */
uint8_t mk_uplink_seal_request(mk_uplink *uplink, uint8_t body[MK_UPLINK_MAX_BODY],
                               mk_uplink_request request, const uint8_t *payload_end)
{
    uint16_t token = mk_body_get(mk_body_token(&uplink->context.next));
    uint8_t *text = text_of(body);

    if (uplink->tries == 0 || token < uplink->first_try)
        uplink->first_try = token;
    text[0] = request;
    mk_context_seal(uplink, NULL, text, (uint8_t)(payload_end - text));
    return (uint8_t)(payload_end - body + MK_OSCORE_TAG_SIZE);
}

/* A piece's waits do not grow, since it holds the workspace. */
void mk_uplink_note_sent(mk_uplink *uplink, mk_link *link, const uint8_t *body, uint8_t hops)
{
    uint16_t wait = round_trip(hops);

    if ((body[0] & MK_BODY_KIND) == MK_BODY_RESPONSE) {
        mk_commands_note_answered(uplink);
        return;
    }
    if (body[0] == MK_BODY_PIECE && mk_handshake_note_sent(uplink))
        wait = PIECE_GAP;

    bool knocks = body[0] == MK_BODY_KNOCK;
    uint8_t longest = knocks ? LONGEST_KNOCK_WAIT : LONGEST_WAIT;
    if (body[0] != MK_BODY_PIECE) {
        uint16_t doublings = uplink->tries + (knocks ? KNOCK_DOUBLINGS : uplink->caution / 2);

        for (; doublings > 0 && wait < longest; doublings--)
            wait *= 2;
        uplink->tries += uplink->tries < UINT8_MAX;
    }
    if (wait >= longest)
        wait = longest - (uint8_t)mk_link_jitter(link, longest / 2);
    uplink->wait = (uint8_t)wait;
}
