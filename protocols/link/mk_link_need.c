#include "protocols/link/need.h"

#include "protocols/link/neighbours.h"
#include "protocols/link/pace.h"
#include "protocols/link/parts.h"
#include "protocols/link/records.h"

static bool is_in(const mk_link_slot *slot, uint8_t state)
{
    return slot && mk_neighbour_is(slot, state);
}

bool mk_need_has_few_links(const mk_link *link)
{
    return link->table.links < MK_PACE_FEW_LINKS && !mk_neighbours_are_full(link);
}

uint8_t mk_need_own_flags(const mk_link *link)
{
    return (mk_neighbours_are_full(link) ? MK_FLAG_FULL : 0) |
           (mk_parts_is_settled(link) ? MK_FLAG_SETTLED : 0);
}

/* A node with few links needs those that it has not had yet. If it needed the others too, it would
 * come back after each eviction. */
uint8_t mk_need_flags(const mk_link *link, const mk_link_slot *slot, const uint8_t *address)
{
    bool has_met = mk_records_has(link, address);
    uint8_t flags = mk_need_own_flags(link);

    if (has_met && !(slot && slot->is_unresumable))
        flags |= MK_FLAG_RESUMES;
    if (!link->table.links || (mk_need_has_few_links(link) && link->records.count && !has_met) ||
        (slot && slot->is_wanted) || is_in(slot, MK_NEIGHBOUR_AGED))
        flags |= MK_FLAG_NEEDS;
    return flags;
}

uint8_t mk_need_offer_flags(const mk_link *link, const mk_link_slot *slot)
{
    uint8_t flags = mk_need_flags(link, slot, slot->address);

    if (is_in(slot, MK_NEIGHBOUR_AGED))
        return flags & (uint8_t)~MK_FLAG_RESUMES;
    return is_in(slot, MK_NEIGHBOUR_DOUBTED) ? flags | MK_FLAG_PROBES : flags;
}

bool mk_need_welcomes(const mk_link *link, const mk_link_slot *slot, const mk_packet *packet,
                      uint8_t ours)
{
    return !mk_neighbours_are_full(link) || (slot && mk_neighbour_is_keyed(slot)) ||
           ((ours | packet->head.detail) & MK_FLAG_NEEDS) || mk_parts_differ(link, packet);
}
