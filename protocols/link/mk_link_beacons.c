#include "protocols/link/beacons.h"

#include "protocols/link/broadcast.h"
#include "protocols/link/clock.h"
#include "protocols/link/keys.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/pace.h"
#include "protocols/link/parts.h"
#include "protocols/link/random.h"
#include "protocols/link/settings.h"

/* A beacon goes out in the second half of an interval, which doubles from 1 s to 128 s, and once
 * more for a node with many links. Where radios sleep it then becomes 256 s, or 2,048 s for a node
 * with a few links: its beacons are no signs of life, and a newcomer's own draw an answer. */
#define INTERVAL       MK_LINK_SECOND
#define DOUBLINGS      7
#define RARE_DOUBLINGS 11
#define SOLICITING     6 /* the first so many, and more while a node has no link */
#define SOLICITED      3 /* doublings: a solicited beacon comes within 8 s */
#define HURRIED        1
#define AFTER_RESUMING 4 /* 8 to 16 s */

/* In ticks of 16 s. A node that is astray beacons at every second at first, and then at every
 * eighth. */
#define EAGER_TICKS 12
#define MOST_ASTRAY 64

static bool has_many_links(const mk_link *link)
{
    return link->table.links > MK_PACE_MANY_LINKS;
}

static bool may_be_rare(const mk_link *link)
{
    return MK_SETTINGS(link)->radios_sleep && link->table.links && !has_many_links(link);
}

static void schedule(mk_link *link, uint8_t doublings)
{
    uint32_t half = INTERVAL / 2 << doublings;

    mk_link_set(link, &link->beacons.due, half + mk_link_jitter(link, half));
}

static void bring_forward(mk_link *link, uint8_t doublings)
{
    if (mk_link_ahead(link, &link->beacons.due) > INTERVAL << doublings)
        schedule(link, doublings);
}

/* True once in a period. */
static bool may_hurry(mk_link *link)
{
    bool may = link->beacons.hurried != link->rations.period;

    link->beacons.hurried = link->rations.period;
    return may;
}

void mk_beacons_init(mk_link *link, bool resumes)
{
    link->beacons.hurried = link->rations.period - 1;
    link->beacons.sent = resumes ? AFTER_RESUMING : 0;
    schedule(link, link->beacons.sent);
}

/* Where a beacon is dear, one unanswered frame is put down to a lossy link, until a tick. */
void mk_beacons_seek(mk_link *link)
{
    bool may_wait = MK_SETTINGS(link)->radios_sleep && !link->beacons.astray;

    if (!may_wait && !has_many_links(link) && !mk_pace_doublings(link) && may_hurry(link))
        bring_forward(link, HURRIED);
    if (MK_SETTINGS(link)->radios_sleep)
        link->beacons.astray = 1;
}

void mk_beacons_note_loss(mk_link *link)
{
    if (may_be_rare(link) && link->beacons.sent > SOLICITING) {
        link->beacons.sent = SOLICITING;
        bring_forward(link, DOUBLINGS);
    }
}

void mk_beacons_note_stranger(mk_link *link)
{
    bring_forward(link, DOUBLINGS + 1);
}

void mk_beacons_note_company(mk_link *link)
{
    link->beacons.astray = 0;
}

void mk_beacons_tick(mk_link *link)
{
    uint8_t ticks = link->beacons.astray;

    mk_link_drag(link, &link->beacons.due); /* the pace may hold it up for hours */
    /* It may have gained or lost links since the next beacon was set. */
    if (!may_be_rare(link))
        mk_beacons_note_stranger(link);
    if (!ticks)
        return;
    link->beacons.astray = ticks < MOST_ASTRAY ? ticks + 1 : 0;
    if (ticks < EAGER_TICKS ? ticks % 2 == 0 : ticks % 8 == 0)
        bring_forward(link, HURRIED);
}

void mk_beacons_receive(mk_link *link, const mk_packet *beacon)
{
    mk_link_slot *slot = mk_neighbours_find(link, beacon->peer);
    bool has_key = slot && mk_neighbour_has_key(slot);

    /* Any of its neighbours could have signed it. But among many, hellos would fill the air. */
    if (has_key && mk_broadcast_check_beacon(link, slot, beacon)) {
        mk_parts_hear(link, slot, beacon->part);
        mk_beacons_note_company(link);
        if (has_many_links(link) && mk_neighbour_is(slot, MK_NEIGHBOUR_KEYED))
            mk_keys_note_life(slot);
        return;
    }
    if (!(beacon->head.detail & MK_FLAG_SOLICITS))
        return;

    /* One beacon answers all who solicit, so no flood can take an honest node's turn. With the
     * offers spent there is a flood, in which a newcomer needs more chances. */
    uint8_t doublings = link->rations.offers ? SOLICITED : SOLICITED - 1;

    /* A keyed neighbour has probably rebooted, and gets no offer: it need not wait so long. */
    if (has_key && may_hurry(link))
        doublings = HURRIED;
    link->beacons.answers = true;
    bring_forward(link, doublings + mk_pace_doublings(link) / 2 + 2 * has_many_links(link));
}

uint16_t mk_beacons_wait(const mk_link *link)
{
    return mk_link_until(link, &link->beacons.due);
}

/* In a crowd a node hears enough others, and the first quick beacons are passed over. */
void mk_beacons_take(mk_link *link, mk_packet *packet)
{
    uint8_t sent = link->beacons.sent;

    packet->head.type = MK_PACKET_BEACON;
    /* Two nodes that cannot get a link must not go on answering each other. */
    if (sent < SOLICITING || !(link->table.links || link->beacons.answers))
        packet->head.detail |= MK_FLAG_SOLICITS;
    link->beacons.answers = false;
    mk_broadcast_sign_beacon(link, packet);
    if (sent == DOUBLINGS && MK_SETTINGS(link)->radios_sleep) {
        schedule(link, may_be_rare(link) ? RARE_DOUBLINGS : DOUBLINGS + 1);
        return;
    }
    sent += 1 + mk_pace_doublings(link);
    link->beacons.sent = sent < DOUBLINGS ? sent : DOUBLINGS;
    schedule(link, link->beacons.sent + has_many_links(link));
}
