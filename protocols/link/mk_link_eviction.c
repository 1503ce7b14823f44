#include "protocols/link/eviction.h"

#include "crypto/common/size.h"
#include "protocols/link/clock.h"
#include "protocols/link/keying.h"
#include "protocols/link/keys.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/packet.h"
#include "protocols/link/parts.h"
#include "protocols/link/rations.h"
#include "protocols/link/vault.h"

#define ANSWER_TIME MK_KEYING_NOTICE
#define DRAIN_TIME  250 /* for frames that have been acknowledged to reach mk_link_receive */

/* As busy as no neighbour can be. */
#define SPANS_THE_PART 16

bool mk_eviction_has_room(const mk_link *link)
{
    return !link->eviction.leaving && mk_vault_has_room(link);
}

static void evict(mk_link *link, mk_link_slot *victim)
{
    link->eviction.leaving = victim;
    link->eviction.stage = MK_EVICTION_UNTOLD;
    link->eviction.due = link->now;
}

MK_ONE_COPY static uint8_t worth(const mk_link *link, const mk_link_slot *slot)
{
    return slot->traffic + (slot == link->part.parent ? SPANS_THE_PART : 0);
}

/*
 * The last newcomer, the guest, goes unless another is less busy or it has yet to carry anything.
 * To stay, it must have its keys parked; so a hub whose senders take turns writes nothing.
 */
void mk_eviction_make_room(mk_link *link, mk_link_slot *newcomer)
{
    mk_link_slot *guest = link->eviction.guest, *victim = guest;

    if (link->table.links <= link->table.limit)
        return;
    MK_EACH_NEIGHBOUR (slot, link) {
        if (slot != newcomer && (!victim || worth(link, slot) < worth(link, victim) ||
                                 (victim == guest && !worth(link, slot))))
            victim = slot;
    }
    if (guest && victim != guest && !link->vault.homes &&
        !(mk_rations_has_plenty_of_writes(link) && mk_rations_spend_write(link)))
        victim = guest;
    link->eviction.guest = newcomer;
    if (victim != guest)
        mk_parts_note_newcomer(link);
    evict(link, victim);
}

/* Forgets the slots whose keys have gone, for whatever cause. */
static void tidy(mk_link *link)
{
    mk_link_eviction *state = &link->eviction;

    if (state->guest && !mk_neighbour_has_key(state->guest))
        state->guest = NULL;
    if (state->leaving && !mk_neighbour_has_key(state->leaving))
        state->leaving = NULL;
}

void mk_eviction_receive(mk_link *link, mk_link_slot *peer, uint8_t type)
{
    if (type == MK_SECURED_GOODBYE)
        link->eviction.dismisser = peer;
    else if (peer == link->eviction.leaving)
        mk_keying_part(link, peer);
    tidy(link);
}

static size_t send(mk_link *link, mk_link_slot *peer, uint8_t type, uint8_t *frame,
                   uint8_t sequence)
{
    frame[MK_SECURED_OFFSET] = type;
    return mk_keys_seal_own(link, peer, frame, 1, sequence);
}

/* Both cells hold keys that cannot be parked now, for their homes' rations or wear. */
static bool lacks_a_cell(const mk_link *link)
{
    return !link->session.peer && !link->eviction.leaving && mk_vault_is_idle(link) &&
           !mk_vault_has_room(link);
}

static void free_a_cell(mk_link *link)
{
    mk_link_slot *one = link->vault.cells[0].owner, *other = link->vault.cells[1].owner;

    if (link->eviction.guest) {
        link->eviction.guest = NULL;
        mk_vault_wake(link);
    } else {
        evict(link, worth(link, one) < worth(link, other) ? one : other);
    }
}

size_t mk_eviction_poll(mk_link *link, uint8_t *frame, uint8_t sequence)
{
    mk_link_eviction *state = &link->eviction;
    mk_link_slot *peer = state->dismisser;
    size_t len = 0;

    tidy(link);
    if (lacks_a_cell(link))
        free_a_cell(link);
    if (peer) {
        state->dismisser = NULL;
        if (mk_neighbour_has_key(peer)) {
            len = send(link, peer, MK_SECURED_GOODBYE_TOO, frame, sequence);
            mk_keying_part(link, peer);
        }
    } else if (state->leaving && mk_link_has_come(link, &state->due)) {
        mk_link_set(link, &state->due, DRAIN_TIME);
        if (state->stage == MK_EVICTION_UNTOLD) {
            mk_link_set(link, &state->due, ANSWER_TIME);
            len = send(link, state->leaving, MK_SECURED_GOODBYE, frame, sequence);
        } else if (state->stage == MK_EVICTION_CLOSED) {
            mk_keying_drop(link, state->leaving, MK_LINK_EVICTED);
        }
        state->stage++;
    }
    tidy(link);
    return len;
}

uint16_t mk_eviction_wait(const mk_link *link, uint16_t wait)
{
    if (link->eviction.dismisser || lacks_a_cell(link))
        return 0;
    return link->eviction.leaving ? mk_link_sooner(link, wait, &link->eviction.due) : wait;
}
