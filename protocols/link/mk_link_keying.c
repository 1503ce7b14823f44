#include "protocols/link/keying.h"

#include "protocols/link/broadcast.h"
#include "protocols/link/clock.h"
#include "protocols/link/events.h"
#include "protocols/link/hello.h"
#include "protocols/link/keys.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/parts.h"

#define REVOKED_PENALTY (1024 * MK_LINK_SECOND)

/* Before either side of an eviction asks for the link again, unless its application does. */
#define EVICTED_REST (256 * MK_LINK_SECOND)

/* After so many quiet ticks, more seconds have passed than a claim can name. */
#define LONG_QUIET 18

void mk_keying_init(mk_link *link)
{
    link->last_heard = link->now;
}

void mk_keying_install(mk_link *link, mk_link_slot *peer, const mk_agreed_key *agreed)
{
    mk_keys_set_pairwise(link, peer, agreed->key, agreed->serial, agreed->age);
    mk_neighbour_new_key(peer);
    mk_hello_greet(link, peer, agreed->leads);
}

/*
 * A node that never heard the new key has sent no data under it, and goes back to the old one. One
 * that did cannot know which key its peer has settled on: it drops both, and so offers anew.
 */
bool mk_keying_conclude(mk_link *link, mk_link_slot *peer)
{
    if (!mk_neighbour_has_key(peer))
        return false; /* dropped meanwhile */
    if (mk_hello_is_acknowledged(peer)) {
        mk_keys_retire_previous(link, peer);
        mk_neighbour_confirm(link, peer);
        return true;
    }
    if (mk_keys_restore_previous(link, peer)) {
        mk_hello_cancel(peer, true);
        /* The peer may have settled on the new key after all, or have rebooted. */
        mk_neighbour_age(peer);
    } else {
        mk_keying_drop(link, peer, MK_LINK_TIMEOUT);
    }
    mk_neighbour_penalise(link, peer, MK_LINK_TIMEOUT);
    return false;
}

static void drop(mk_link *link, mk_link_slot *peer, mk_link_outcome cause)
{
    bool was_keyed = mk_neighbour_is_keyed(peer);

    mk_keys_wipe(link, peer);
    mk_broadcast_forget(peer);
    mk_hello_cancel(peer, false);
    mk_neighbour_lose(link, peer);
    mk_parts_lose(link, peer);
    if (cause == MK_LINK_EVICTED)
        mk_neighbours_keep_a_slot(link);
    if (cause == MK_LINK_REVOKED)
        mk_neighbour_shun(link, peer, REVOKED_PENALTY);
    else if (cause == MK_LINK_EVICTED && !peer->is_wanted)
        mk_neighbour_defer(link, peer, EVICTED_REST);
    if (was_keyed)
        mk_events_report(link, MK_LINK_NEIGHBOUR_LOST, peer->address, cause);
}

void mk_keying_drop(mk_link *link, mk_link_slot *peer, mk_link_outcome cause)
{
    uint16_t since = cause == MK_LINK_EVICTED ? MK_KEYING_NOTICE : 0;

    if (peer->quiet < LONG_QUIET && link->now - link->last_heard > since)
        link->last_heard = link->now - since;
    drop(link, peer, cause);
}

void mk_keying_note_heard(mk_link *link)
{
    link->last_heard = link->now;
}

void mk_keying_part(mk_link *link, mk_link_slot *peer)
{
    drop(link, peer, MK_LINK_EVICTED);
}

/* Seconds of 1,024 ms, and a clock that has wrapped, only make the claim smaller. */
uint8_t mk_keying_unheard(const mk_link *link, const uint8_t *address)
{
    const mk_link_slot *peer = mk_neighbours_find(link, address);
    uint32_t seconds = (link->now - link->last_heard) >> 10;

    if (peer && mk_neighbour_has_key(peer))
        return 0;
    return seconds < UINT8_MAX ? (uint8_t)seconds : UINT8_MAX;
}

void mk_keying_distrust_broadcast_keys(mk_link *link)
{
    MK_EACH_NEIGHBOUR (slot, link) {
        mk_broadcast_distrust(slot);
    }
    mk_hello_renew_broadcast_key(link, true);
}
