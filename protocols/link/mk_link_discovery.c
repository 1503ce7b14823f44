#include "protocols/link/discovery.h"

#include <string.h>

#include "protocols/link/admission.h"
#include "protocols/link/beacons.h"
#include "protocols/link/clock.h"
#include "protocols/link/edhoc.h"
#include "protocols/link/events.h"
#include "protocols/link/eviction.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/pace.h"
#include "protocols/link/parts.h"
#include "protocols/link/rations.h"
#include "protocols/link/records.h"
#include "protocols/link/reply.h"
#include "protocols/link/session.h"
#include "protocols/link/workspace.h"

/* Between offers to different nodes, unless the first answers sooner. */
#define OFFER_SPACING 250

/* What a notice asks its receiver to wait. A node that is busy with a full handshake offers by
 * itself once it is free, unless it is content with the key that it has. */
#define BUSY_SECONDS      16
#define BUSY_SOON_SECONDS 4
#define BRIEFLY_SECONDS   1
#define RATIONED_SECONDS  30
#define KEYED_SECONDS     60
#define LONGEST_SECONDS   120
#define UNTIL_NEEDED      0 /* the longest, unless the application wants the link */

/* After a resumption has been put off, for as long as its next offer may take. */
#define RESERVATION ((BUSY_SOON_SECONDS * 3 / 2 + 1) * MK_LINK_SECOND)

/* Which challenges our last offer may still answer: one that names its id, and one that does not.
 */
#define ANSWER_FRESH 0x01
#define ANSWER_OTHER 0x02

/* Whether a handshake could start now. */
static bool is_free(const mk_link *link)
{
    return mk_workspace_is_free(link) && mk_link_edhoc_is_prepared(link) &&
           mk_eviction_has_room(link);
}

static void space_offers(mk_link *link)
{
    mk_rations_hold_offers(link, OFFER_SPACING);
}

static bool is_in(const mk_link_slot *slot, uint8_t state)
{
    return slot && mk_neighbour_is(slot, state);
}

static bool has_few_links(const mk_link *link)
{
    return link->table.links < MK_PACE_FEW_LINKS && !mk_neighbours_are_full(link);
}

/* What we say of ourselves in any beacon, offer or challenge. */
static uint8_t own_flags(const mk_link *link)
{
    return (mk_neighbours_are_full(link) ? MK_FLAG_FULL : 0) |
           (mk_parts_is_settled(link) ? MK_FLAG_SETTLED : 0);
}

/*
 * And of the link with that address, whose slot may be NULL. A node with few links needs those that
 * it has not had yet: if it needed the others too, it would come back after each eviction.
 */
static uint8_t flags_for(const mk_link *link, const mk_link_slot *slot, const uint8_t *address)
{
    bool has_met = mk_records_has(link, address);
    uint8_t flags = own_flags(link);

    if (has_met && !(slot && slot->is_unresumable))
        flags |= MK_FLAG_RESUMES;
    if (!link->table.links || (has_few_links(link) && link->records.count && !has_met) ||
        (slot && slot->is_wanted) || is_in(slot, MK_NEIGHBOUR_AGED))
        flags |= MK_FLAG_NEEDS;
    return flags;
}

static uint8_t offer_flags(const mk_link *link, const mk_link_slot *slot)
{
    uint8_t flags = flags_for(link, slot, slot->address);

    if (is_in(slot, MK_NEIGHBOUR_AGED))
        return flags & (uint8_t)~MK_FLAG_RESUMES;
    return is_in(slot, MK_NEIGHBOUR_DOUBTED) ? flags | MK_FLAG_PROBES : flags;
}

/* Whether we would key the sender of an offer or a challenge, to which we would say `ours`. */
static bool is_welcome(const mk_link *link, const mk_link_slot *slot, const mk_packet *packet,
                       uint8_t ours)
{
    return !mk_neighbours_are_full(link) || (slot && mk_neighbour_is_keyed(slot)) ||
           ((ours | packet->head.detail) & MK_FLAG_NEEDS) || mk_parts_differ(link, packet);
}

static void note(mk_link *link, const uint8_t *address, mk_sighting how)
{
    mk_link_slot *slot = mk_neighbours_note(link, address, how);

    /* Every node in range has heard the same beacon: they must not all offer at once. */
    if (slot)
        mk_neighbour_defer(link, slot, OFFER_SPACING / 2);
}

/* Those that the node has met get offers, without waiting for their beacons. */
void mk_discovery_init(mk_link *link)
{
    uint8_t address[MK_LINK_ADDRESS_SIZE];

    link->discovery.reserved_until = link->now;
    link->discovery.complained = link->rations.period - 1;
    for (uint8_t index = 0; index < link->records.count; index++)
        if (mk_records_address(link, index, address) && !mk_neighbours_find(link, address))
            (void)mk_neighbours_note(link, address, MK_SIGHTING_RECALLED);
    mk_beacons_init(link, !mk_neighbour_is(link->table.first, MK_NEIGHBOUR_EMPTY));
}

void mk_discovery_hint(mk_link *link, const uint8_t *address, uint8_t why)
{
    mk_link_slot *slot = mk_neighbours_find(link, address);

    /* Only its sender knows whether it needs the link, so it is the one to offer. */
    if (why == MK_HINT_ADDRESSED &&
        (mk_neighbours_are_full(link) || mk_records_has(link, address))) {
        mk_packet frame = {.peer = address, .head.epoch = mk_admission_epoch(link)};

        if (!mk_reply_waits(link) && mk_rations_spend_reply_to(link, address))
            mk_reply(link, &frame, MK_PACKET_NOTICE, MK_NOTICE_NO_KEY, 0);
    } else if (!mk_rations_has_plenty_of_offers(link)) {
        return;
    } else if (slot) {
        mk_neighbour_doubt(slot);
    } else if (why != MK_HINT_OVERHEARD || has_few_links(link)) {
        note(link, address, MK_SIGHTING_UNCHECKED);
    }
}

/* A beacon or an offer with a right tag came in this name. If we want a key with it, we offer soon.
 */
static void encourage(mk_link *link, const mk_packet *packet)
{
    mk_link_slot *slot = mk_neighbours_find(link, packet->peer);
    bool costs_eviction = mk_neighbours_are_full(link) ||
                          ((packet->head.detail & MK_FLAG_FULL) && !has_few_links(link));

    /* A node that is behind could not check our offer. It makes its own. */
    if (packet->head.epoch != mk_admission_epoch(link))
        return;
    if (!slot) {
        if (!costs_eviction || mk_parts_differ(link, packet))
            note(link, packet->peer, MK_SIGHTING_TAGGED);
    } else if (!slot->standing.shunned && (packet->head.type == MK_PACKET_OFFER ||
                                           slot->standing.misses > MK_NEIGHBOUR_QUICK_OFFERS)) {
        mk_neighbour_forgive(slot);
        mk_neighbour_defer(link, slot, OFFER_SPACING / 2);
    }
}

void mk_discovery_receive_beacon(mk_link *link, const mk_packet *beacon)
{
    encourage(link, beacon);
}

/* When two offers cross, the lower address initiates. An older offer of ours was probably lost. */
static bool ours_prevails(const mk_link *link, const mk_link_slot *slot)
{
    return is_free(link) && slot->standing.offered && mk_rations_offers_are_held(link) &&
           memcmp(link->config->address, slot->address, MK_LINK_ADDRESS_SIZE) < 0;
}

/* A notice, and the seconds that it asks for. */
typedef struct {
    uint8_t says, seconds;
} objection;

static objection object_to(const mk_link *link, const mk_link_slot *slot, uint16_t epoch,
                           bool resumes)
{
    /* A revoked node holds an older key, and may have failed in this one's name. */
    bool excused = slot->was_behind && epoch == mk_admission_epoch(link);

    if (slot->standing.shunned && !excused) {
        uint16_t seconds = mk_neighbour_seconds(link, slot);

        return (objection){MK_NOTICE_DECLINED,
                           seconds < LONGEST_SECONDS ? (uint8_t)seconds + 1 : LONGEST_SECONDS};
    }
    if (!mk_rations_allow_handshake(link, slot, epoch, resumes))
        return (objection){MK_NOTICE_RATIONED, resumes ? BUSY_SECONDS / 2 : RATIONED_SECONDS};
    return (objection){0, 0};
}

static bool is_free_for(const mk_link *link, bool resumes)
{
    return is_free(link) && (resumes || mk_link_has_come(link, &link->discovery.reserved_until));
}

static void reply_busy(mk_link *link, const mk_link_slot *slot, const mk_packet *offer,
                       bool resumes)
{
    uint8_t seconds = BUSY_SOON_SECONDS;

    if (!link->session.peer || link->session.resumes) {
        if (resumes)
            seconds = BRIEFLY_SECONDS;
    } else if (resumes) {
        mk_link_set(link, &link->discovery.reserved_until, RESERVATION);
    } else if (!slot || mk_neighbour_needs_key(slot)) {
        seconds = BUSY_SECONDS;
    }
    mk_reply(link, offer, MK_PACKET_NOTICE, MK_NOTICE_BUSY, seconds);
    encourage(link, offer);
}

void mk_discovery_receive_offer(mk_link *link, mk_packet *offer)
{
    mk_link_slot *slot = mk_neighbours_find(link, offer->peer);
    uint8_t theirs = offer->head.detail, ours = flags_for(link, slot, offer->peer);
    bool resumes = theirs & ours & MK_FLAG_RESUMES;
    /* One that would resume where we cannot learns so from the challenge. */
    bool fresh = (resumes || !(theirs & MK_FLAG_RESUMES)) &&
                 mk_admission_is_fresh(link, offer->peer, offer->head.value);
    objection no = {0, 0};

    if (slot && (mk_session_answers(link, slot, offer) || ours_prevails(link, slot)))
        return;
    if (offer->head.epoch != mk_admission_epoch(link))
        ours |= MK_FLAG_NEEDS; /* it must get the list */

    if ((theirs & MK_FLAG_PROBES) && slot && mk_neighbour_is_keyed(slot)) {
        no = (objection){MK_NOTICE_KEYED, KEYED_SECONDS};
    } else if (!is_welcome(link, slot, offer, ours)) {
        no = (objection){MK_NOTICE_FULL, UNTIL_NEEDED};
    } else if (fresh && !slot && is_free_for(link, resumes)) {
        slot = mk_neighbours_admit(link, offer->peer, resumes);
        if (!slot) {
            no = (objection){MK_NOTICE_FULL, LONGEST_SECONDS};
            mk_events_report(link, MK_LINK_NEIGHBOUR_REFUSED, offer->peer, MK_LINK_TABLE_FULL);
        }
    }
    if (slot && !no.says) {
        if (fresh)
            mk_session_note_reboot(link, slot, offer);
        no = object_to(link, slot, offer->head.epoch, resumes);
        if (fresh && !no.says && is_free_for(link, resumes)) {
            mk_neighbour_mark_present(slot);
            mk_session_begin(link, slot, offer, resumes);
            return;
        }
    }

    if (mk_reply_waits(link) || !mk_rations_spend_reply_to(link, offer->peer))
        return;
    if (no.says) {
        mk_reply(link, offer, MK_PACKET_NOTICE, no.says, no.seconds);
    } else if (is_free_for(link, resumes) || (!fresh && mk_session_is_confirming(link, slot))) {
        offer->head.value = mk_admission_challenge(link, offer->peer);
        mk_reply(link, offer, MK_PACKET_CHALLENGE, 0, ours);
        /* Its answer should find us free, and not pass for an offer that crosses an old one. */
        if (!mk_rations_offers_are_held(link)) {
            space_offers(link);
            if (slot)
                mk_neighbour_mark_offered(slot, false);
        }
    } else {
        reply_busy(link, slot, offer, resumes);
    }
}

/*
 * A challenge depends on our address only. So one that a replay of our old offer drew serves as
 * well as any, and may be the only one that the peer's ration allows us. But only a fresh one's
 * word can cost us an eviction.
 */
void mk_discovery_receive_challenge(mk_link *link, mk_packet *challenge)
{
    /* Our offers are made in our own epoch. */
    if (challenge->head.epoch != mk_admission_epoch(link))
        return;

    mk_link_slot *slot = mk_neighbours_find(link, challenge->peer);
    bool fresh = mk_admission_is_fresh(link, challenge->peer, challenge->head.id);
    uint8_t kind = fresh ? ANSWER_FRESH : ANSWER_OTHER;
    uint8_t resumes = challenge->head.detail & MK_FLAG_RESUMES;

    /* It is there, even if another's challenge has come first. */
    if (fresh && slot && mk_neighbour_is(slot, MK_NEIGHBOUR_CANDIDATE))
        mk_neighbour_forgive(slot);
    if (!is_free(link) || !(link->discovery.answerable & kind))
        return;
    if (fresh && !slot)
        slot = mk_neighbours_admit(link, challenge->peer, false);
    if (!slot || !mk_neighbour_needs_key(slot) || slot->standing.shunned ||
        !(fresh || slot->standing.offered))
        return;

    uint8_t ours = offer_flags(link, slot) & (resumes | (uint8_t)~MK_FLAG_RESUMES);
    if (!fresh)
        challenge->head.detail = 0;
    if (!is_welcome(link, slot, challenge, ours)) {
        if (fresh)
            mk_neighbour_give_up(slot);
        return;
    }
    if (fresh && slot->standing.stale)
        mk_neighbour_mark_present(slot);
    mk_neighbour_mark_offered(slot, true);
    link->discovery.answerable &= (uint8_t)~kind;
    space_offers(link);
    challenge->head.id = mk_admission_challenge(link, challenge->peer);
    mk_reply(link, challenge, MK_PACKET_OFFER, 0, ours);
}

static bool may_answer_an_offer(const mk_link_packet_head *head)
{
    if (head->type == MK_PACKET_NOTICE)
        return head->number != MK_NOTICE_WORKING && head->number != MK_NOTICE_UNKNOWN;
    return head->type == MK_PACKET_REQUEST && mk_packet_starts_handshake(head->number);
}

static void receive_notice(mk_link *link, mk_link_slot *slot, const mk_link_packet_head *notice)
{
    uint8_t seconds = notice->detail < LONGEST_SECONDS ? notice->detail : LONGEST_SECONDS;
    mk_link_outcome cause = MK_LINK_BACKED_OFF;

    mk_rations_hold_offers(link, 0);
    if (seconds == UNTIL_NEEDED) {
        /* It has come to be wanted since our offer, and the next one will say so. */
        if (slot->is_wanted)
            return;
        seconds = LONGEST_SECONDS;
    }
    mk_neighbour_defer(link, slot, seconds * MK_LINK_SECOND);
    if (notice->number == MK_NOTICE_BUSY) {
        if (seconds > BRIEFLY_SECONDS)
            mk_pace_note_busy_peer(link);
        return;
    }
    if (notice->number == MK_NOTICE_KEYED) {
        mk_neighbour_reassure(slot);
        return;
    }
    if (notice->number == MK_NOTICE_FULL)
        cause = MK_LINK_TABLE_FULL;
    else if (notice->number == MK_NOTICE_RATIONED)
        cause = MK_LINK_RATIONED;
    mk_events_report(link, MK_LINK_TURNED_AWAY, slot->address, cause);
    mk_neighbour_mark_stale(slot);
    if (cause == MK_LINK_TABLE_FULL && link->table.links)
        mk_neighbour_give_up(slot);
}

bool mk_discovery_receive_answer(mk_link *link, const mk_packet *answer)
{
    const mk_link_packet_head *head = &answer->head;
    mk_link_slot *slot = mk_neighbours_find(link, answer->peer);

    if (!slot || !may_answer_an_offer(head))
        return false;
    /* It may be a replay, so it only makes us ask. */
    if (head->type == MK_PACKET_NOTICE && head->number == MK_NOTICE_NO_KEY) {
        mk_neighbour_doubt(slot);
        return true;
    }
    if (head->epoch != mk_admission_epoch(link) || !slot->standing.offered ||
        !mk_admission_is_fresh(link, answer->peer, head->id))
        return false;
    mk_neighbour_mark_offered(slot, false);
    mk_neighbour_mark_present(slot);
    if (head->type == MK_PACKET_NOTICE) {
        receive_notice(link, slot, head);
        return true;
    }

    bool resumes = head->number > MK_PACKET_RESUMPTION;
    if (!is_free(link) || object_to(link, slot, head->epoch, resumes).says)
        return false;
    mk_pace_note_success(link);
    mk_session_begin(link, slot, answer, resumes);
    return true;
}

/* Whether the rations let an offer go to it. The application's first tries are its own affair. */
static bool afford_offer(mk_link *link, const mk_link_slot *slot, uint8_t flags)
{
    if (mk_rations_allow_handshake(link, slot, mk_admission_epoch(link), flags & MK_FLAG_RESUMES))
        return !slot->standing.stale ||
               (slot->is_wanted && slot->standing.misses < MK_NEIGHBOUR_QUICK_OFFERS) ||
               mk_rations_spend_offer(link);
    if (link->discovery.complained != link->rations.period) {
        link->discovery.complained = link->rations.period;
        mk_events_report(link, MK_LINK_TURNED_AWAY, slot->address, MK_LINK_RATIONED);
    }
    return false;
}

/* Milliseconds until a frame that nobody waits for may go. */
static uint16_t leisure_wait(const mk_link *link)
{
    uint16_t paced = mk_pace_wait(link);
    uint16_t reserved = mk_link_until(link, &link->discovery.reserved_until);

    return paced > reserved ? paced : reserved;
}

bool mk_discovery_poll(mk_link *link, mk_packet *packet)
{
    mk_link_drag(link, &link->discovery.reserved_until);
    /* Beacons wait too: a busy node could not take the offers that they draw. */
    if (!is_free(link) || mk_rations_offers_are_held(link))
        return false;

    mk_link_slot *slot = mk_neighbours_next_to_offer(link);
    if (!(slot && slot->is_wanted)) {
        if (leisure_wait(link))
            return false;
        if (!mk_beacons_wait(link)) {
            packet->head.detail = own_flags(link);
            mk_beacons_take(link, packet);
            mk_pace_spend(link);
            return true;
        }
    }
    if (!slot)
        return false;

    uint8_t flags = offer_flags(link, slot);
    if (!afford_offer(link, slot, flags)) {
        mk_neighbour_defer(link, slot, MK_ADMISSION_PERIOD);
        return false;
    }
    mk_pace_spend(link);
    mk_neighbour_count_offer(link, slot);
    space_offers(link);
    link->discovery.answerable = ANSWER_FRESH | ANSWER_OTHER;
    packet->peer = slot->address;
    packet->head.type = MK_PACKET_OFFER;
    packet->head.detail = flags;
    packet->head.id = mk_admission_challenge(link, slot->address);
    return true;
}

uint16_t mk_discovery_wait(const mk_link *link, uint16_t wait)
{
    if (!is_free(link))
        return wait;

    uint16_t leisure = leisure_wait(link), next = mk_beacons_wait(link);
    uint16_t held = mk_link_until(link, &link->rations.offer_due);

    if (next < leisure)
        next = leisure;
    MK_EACH_NEIGHBOUR (slot, link) {
        if (!mk_neighbour_needs_key(slot))
            continue;

        uint16_t its = mk_neighbour_wait(link, slot);
        if (!slot->is_wanted && its < leisure)
            its = leisure;
        if (its < next)
            next = its;
    }
    if (next < held)
        next = held;
    return next < wait ? next : wait;
}
