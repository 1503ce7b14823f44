#include "protocols/link/parts.h"

#include "protocols/link/random.h"

#define SETTLING_TICKS 32 /* 8.5 minutes: two of the slowest beacons */
#define NEWCOMER_TICKS 4

/* Labels wrap: one is the greater if it is less than half the range ahead. */
#define LONGEST_STRIDE 1024

static void take(mk_link *link, const mk_link_slot *parent, uint16_t label)
{
    link->part = (mk_link_part){parent, label, SETTLING_TICKS};
}

void mk_parts_init(mk_link *link)
{
    take(link, NULL, link->part.label + 1u + (uint16_t)mk_link_jitter(link, LONGEST_STRIDE));
}

void mk_parts_hear(mk_link *link, const mk_link_slot *peer, uint16_t label)
{
    uint16_t ahead = label - link->part.label;

    if (ahead && ahead <= UINT16_MAX / 2)
        take(link, peer, label);
}

void mk_parts_lose(mk_link *link, const mk_link_slot *peer)
{
    if (peer == link->part.parent)
        mk_parts_init(link);
}

void mk_parts_tick(mk_link *link)
{
    if (link->part.unsettled)
        link->part.unsettled--;
}

/* Setting a bit gives at least that many ticks, and never shortens a longer wait. */
void mk_parts_note_newcomer(mk_link *link)
{
    link->part.unsettled |= NEWCOMER_TICKS;
}

bool mk_parts_differ(const mk_link *link, const mk_packet *packet)
{
    return mk_parts_is_settled(link) && (packet->head.detail & MK_FLAG_SETTLED) &&
           packet->part != link->part.label;
}
