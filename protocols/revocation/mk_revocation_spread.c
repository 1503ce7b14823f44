#include "protocols/revocation/spread.h"

#include "crypto/common/ct.h"
#include "protocols/link/keys.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/packet.h"
#include "protocols/link/session.h"
#include "protocols/link/settings.h"
#include "protocols/revocation/in_force.h"
#include "protocols/revocation/intake.h"

/* A neighbour's `lists`, which is 0 under a new key. */
#define OWED     0x07 /* 1 + the index of the piece that it wants, or OWED itself for HAVE_TOO */
#define CURRENT  0x08 /* has our list, or a newer */
#define TOLD     0x10 /* got HAVE in this round, and is not current */
#define TOLD_YET 0x20 /* got HAVE in any round */
#define AHEAD    0x40 /* claims a newer list */
#define TRIED    0x80 /* has been fetched from, and our list is still the same */

#define PIECES     6
#define HEAD_PIECE 52 /* two of these, */
#define REST_PIECE 68 /* then up to four of these */

/* Times are counted in ticks. */
#define TICK_MS     2048u
#define TOLERANCE   8   /* of a handshake, whose peer may be the one that the list revokes */
#define FIRST_ROUND 2   /* doubling to LONGEST */
#define FIRST_REST  8   /* likewise */
#define LONGEST     128 /* 262 s */

#define STORE_MS 4 /* half a byte's time in the ATmega128's EEPROM */

_Static_assert(2 * HEAD_PIECE == sizeof(mk_list_head) &&
                   2 * HEAD_PIECE + (PIECES - 2) * REST_PIECE + MK_STORE_CRC_LEN == sizeof(mk_list),
               "the pieces cover the longest list");
_Static_assert(2 + REST_PIECE <= MK_SECURED_MAX_LEN, "a piece fits a frame");

static uint16_t piece_at(uint8_t index)
{
    return index < 2 ? index * HEAD_PIECE : 2 * HEAD_PIECE + (index - 2) * REST_PIECE;
}

/* In a list of `count` serials. 0 for a piece past its end. */
static uint8_t piece_len(uint8_t index, uint8_t count)
{
    uint16_t at = piece_at(index), end = piece_at(index + 1), len = mk_list_len(count);

    if (end > len)
        end = len;
    return end > at ? (uint8_t)(end - at) : 0;
}

/* The neighbour's byte; only a keyed one's counts. */
static uint8_t marks(const mk_link_slot *peer)
{
    return mk_neighbour_is_keyed(peer) ? peer->lists : CURRENT;
}

/* Set if the neighbour is to get HAVE now. */
static bool is_untold(const mk_link *link, uint8_t its)
{
    return link->list.number && !(its & (CURRENT | TOLD));
}

/*
 * A neighbour that claims a newer list is fetched from at once, but once only. Further tries share
 * one rest between them, and go round the table, so liars cost little and delay others only so far.
 */
static bool may_fetch(const mk_link *link, uint8_t its)
{
    return (its & AHEAD) && !((its & TRIED) && link->spread.rest_left);
}

static bool wants_workspace(const mk_link *link)
{
    if (link->spread.has_claims) {
        MK_EACH_NEIGHBOUR (peer, link)
            if (may_fetch(link, marks(peer)))
                return true;
    }
    return link->spread.port_waits;
}

static uint8_t doubled(uint8_t ticks)
{
    return ticks < LONGEST ? (uint8_t)(2 * ticks) : LONGEST;
}

/* A new list is in force: every neighbour is to hear of it. */
static void start_anew(mk_link *link)
{
    MK_EACH_NEIGHBOUR (peer, link)
        peer->lists = 0;
    link->spread.rest_left = link->spread.rest = 0;
    link->spread.has_claims = false;
}

void mk_spread_queue_port(mk_link *link)
{
    link->spread.port_waits = true;
}

void mk_spread_ask(mk_link *link, uint8_t neighbour, uint8_t piece, mk_link_list_reader *reader)
{
    mk_link_spread *state = &link->spread;

    state->question.reader = reader;
    state->question.neighbour = neighbour;
    state->question.piece = piece;
    state->question.unsent = true;
}

static void answer_question(mk_link_spread *state, const uint8_t *bytes, uint8_t len)
{
    mk_link_list_reader *reader = state->question.reader;
    uint8_t piece = state->question.piece;
    uint8_t hidden = piece_at(piece) == offsetof(mk_list, key) ? MK_LIST_KEY_LEN : 0;

    state->question.reader = NULL;
    if (reader && len >= hidden)
        reader(piece, bytes + hidden, len - hidden);
}

void mk_spread_receive(mk_link *link, mk_link_slot *peer, const uint8_t *packet, uint8_t len)
{
    mk_link_spread *state = &link->spread;
    uint8_t its = peer->lists;

    if (len < 2)
        return;

    uint8_t type = packet[0], index = packet[1];
    if (type == MK_SECURED_PIECE && index == state->question.piece &&
        peer == mk_neighbours_first(link) + state->question.neighbour)
        answer_question(state, packet + 2, len - 2);
    if ((type == MK_SECURED_HAVE || type == MK_SECURED_HAVE_TOO) && len >= 3) {
        uint16_t number = mk_list_u16(packet + 1);

        if (number >= link->list.number)
            its = (its | CURRENT) & (uint8_t)~TOLD;
        if (number > link->list.heeded) {
            if (mk_in_force_can_change(link)) {
                its |= AHEAD;
                state->has_claims = true;
            }
        } else if (type == MK_SECURED_HAVE) {
            its |= OWED;
        }
    } else if (type == MK_SECURED_WANT && index < PIECES && link->list.number) {
        its = (its & (uint8_t)~OWED) | (uint8_t)(index + 1);
    } else if (type == MK_SECURED_PIECE && index < PIECES && mk_intake_awaits(link) &&
               link->intake.source != MK_INTAKE_PORT &&
               peer == mk_neighbours_first(link) + link->intake.source &&
               piece_at(index) == link->intake.position &&
               len - 2 == piece_len(index, mk_intake_head(link)->fields.count)) {
        /* Only whole pieces count, so a neighbour cannot hold the workspace by sending byte by
         * byte. */
        mk_intake_take(link, packet + 2, len - 2u);
    }
    peer->lists = its;
}

/* Writes the packet that the neighbour with that index is due, and returns its length, or 0. */
static uint8_t compose(mk_link *link, mk_link_slot *peer, uint8_t index, uint8_t *packet)
{
    mk_link_spread *state = &link->spread;
    uint8_t its = peer->lists, owed = its & OWED, len = 3;

    if (mk_intake_awaits(link) && !link->intake.asked && link->intake.source == index) {
        mk_intake_note_asked(link);
        packet[0] = MK_SECURED_WANT;
        packet[1] = 0;
        while (piece_at(packet[1]) < link->intake.position)
            packet[1]++;
        return 2;
    }
    if (!owed && !is_untold(link, its)) {
        /* The port's question comes last, since it can ask faster than the radio sends. */
        if (!state->question.unsent || state->question.neighbour != index)
            return 0;
        state->question.unsent = false;
        packet[0] = MK_SECURED_WANT;
        packet[1] = state->question.piece;
        return 2;
    }
    packet[0] = MK_SECURED_HAVE_TOO;
    packet[1] = (uint8_t)(link->list.number >> 8);
    packet[2] = (uint8_t)link->list.number;
    if (!owed) {
        if (!(its & TOLD_YET))
            state->round = FIRST_ROUND;
        its |= TOLD | TOLD_YET;
        state->round_left = state->round;
        packet[0] = MK_SECURED_HAVE;
    } else if (owed-- != OWED) {
        len = piece_len(owed, link->list.count);
        packet[0] = MK_SECURED_PIECE;
        packet[1] = owed;
        mk_in_force_read(link, piece_at(owed), packet + 2, len);
        len += 2;
    }
    peer->lists = its & (uint8_t)~OWED;
    return len;
}

bool mk_spread_has_fresh_claim_waiting(const mk_link *link)
{
    if (link->spread.waited < TOLERANCE)
        return false;
    MK_EACH_NEIGHBOUR (peer, link)
        if ((marks(peer) & (AHEAD | TRIED)) == AHEAD)
            return true;
    return link->spread.port_waits;
}

void mk_spread_tick(mk_link *link)
{
    mk_link_spread *state = &link->spread;

    if ((uint16_t)(link->now - state->ticked) < TICK_MS)
        return;
    state->ticked = (uint16_t)link->now;
    mk_intake_tick(link);
    if (mk_intake_is_busy(link) || !wants_workspace(link))
        state->waited = 0;
    else if (state->waited < TOLERANCE)
        state->waited++;
    else
        mk_session_lose_patience(link);
    if (state->rest_left)
        state->rest_left--;
    if (!state->round_left || --state->round_left)
        return;
    state->round = doubled(state->round);
    MK_EACH_NEIGHBOUR (peer, link)
        peer->lists &= (uint8_t)~TOLD;
}

/* Moves an index on round the table. */
static mk_link_slot *next(const mk_link *link, uint8_t *index)
{
    if (++*index > link->table.limit)
        *index = 0;
    return mk_neighbours_first(link) + *index;
}

size_t mk_spread_poll(mk_link *link, uint8_t *frame, uint8_t sequence)
{
    mk_link_spread *state = &link->spread;
    uint8_t *packet = frame + MK_SECURED_OFFSET;

    /* In turn, so that one neighbour's stream of requests cannot shut another out. */
    for (uint8_t left = link->table.limit + 1; left; left--) {
        mk_link_slot *peer = next(link, &state->served);
        uint8_t len = mk_neighbour_is_keyed(peer) ? compose(link, peer, state->served, packet) : 0;
        size_t frame_len = len ? mk_keys_seal_own(link, peer, frame, len, sequence) : 0;

        if (frame_len)
            return frame_len;
        mk_wipe(packet, len);
    }
    mk_intake_note_asked(link); /* the port, or a neighbour that is gone, is not asked */
    state->question.unsent = false;
    return 0;
}

static void fetch_from(mk_link *link, uint8_t source)
{
    link->spread.waited = 0;
    mk_intake_start(link, source);
}

bool mk_spread_step(mk_link *link)
{
    mk_link_spread *state = &link->spread;
    uint8_t index = state->turn;

    if (mk_intake_is_busy(link)) {
        uint8_t progress = mk_intake_step(link);

        if (progress == MK_INTAKE_APPLIED)
            start_anew(link);
        return progress != MK_INTAKE_WAITS;
    }
    if (!mk_workspace_is_free(link) || !wants_workspace(link))
        return false;
    if (state->port_waits) {
        state->port_waits = false;
        fetch_from(link, MK_INTAKE_PORT);
        return true;
    }
    for (uint8_t left = link->table.limit + 1; left; left--) {
        mk_link_slot *peer = next(link, &index);

        if (!may_fetch(link, marks(peer)))
            continue;
        fetch_from(link, index);
        peer->lists = (peer->lists | TRIED) & (uint8_t)~AHEAD;
        if (!state->rest_left) {
            state->rest_left = state->rest = state->rest ? doubled(state->rest) : FIRST_REST;
            state->turn = index;
        }
        return true;
    }
    return false;
}

uint16_t mk_spread_wait(const mk_link *link)
{
    const mk_link_spread *state = &link->spread;
    const mk_store *store = MK_STORE(link);
    uint16_t elapsed = (uint16_t)link->now - state->ticked;

    if (state->question.unsent)
        return 0;
    MK_EACH_NEIGHBOUR (peer, link) {
        uint8_t its = marks(peer);

        if ((its & OWED) || is_untold(link, its))
            return 0;
    }
    if (mk_intake_awaits(link)) {
        if (!link->intake.asked || mk_intake_is_overdue(link))
            return 0;
    } else if (mk_intake_is_busy(link)) {
        return mk_store_is_busy(store) ? STORE_MS : 0;
    } else if (wants_workspace(link)) {
        if (mk_workspace_is_free(link))
            return 0;
    } else if (!(state->round_left | state->rest_left)) {
        return UINT16_MAX;
    }
    return elapsed < TICK_MS ? (uint16_t)(TICK_MS - elapsed) : 0;
}
