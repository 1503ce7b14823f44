/*
 * Distance vectors. A broadcast keeps the radio on for a whole wake-up interval, so adverts are
 * frequent only just after a change, and a single neighbour that needs one gets its own. A node
 * whose parent stops answering goes to its one spare, or else says so, which its other neighbours
 * answer: no table of alternatives is needed.
 */
#include <string.h>

#include "lib/random.h"
#include "mk_route_private.h"
#include "protocols/credentials/address.h"

#define LOG_MODULE MK_CONF_ROUTE_LOG_MODULE
#define LOG_LEVEL  LOG_LEVEL_INFO

/* Added to an advert's rank: its sender's parent does not answer. */
#define SEEKING 0x80

/* In place of a neighbour's number. */
#define NOBODY 0

/* Seconds between broadcasts. Each gap is four times the last, or eight in a crowd, and is drawn
 * from its second half. After SETTLED_GAP comes the longest; but a node with no route must be heard
 * even if many are lost, so its gaps grow no further.
 */
enum {
    SHORTEST_GAP = 2,
    SECOND_GAP = 8 * SHORTEST_GAP,
    SETTLED_GAP = 128,
    LONGEST_GAP = 2048
};

/* Seconds for which a parent may take no packet before the node looks for another, and then until
 * it has no route. One that is known to be there has only rebooted, evicted it, or filled up. */
enum {
    PATIENCE = 10,
    PATIENCE_IF_THERE = 90,
    SEEKING_TIME = 20
};

/* Seconds from a boot. */
#define RESUMING_TIME 10

/* Seconds within which one broadcast answers several neighbours. */
#define ANSWER_TIME 8

/* Contiki-NG's CSMA does not count them. */
#if CSMA_IS_MOTEKEYS
#define BUSY_CHANNELS(status) csma_busy_channels()
#else
#define BUSY_CHANNELS(status) ((status) == MAC_TX_COLLISION)
#endif

/* Whatever has changed, the least gap between broadcasts doubles with each four of crowding. */
#define CROWD          4
#define MOST_CROWDING  32
#define CROWDING_FADES 8 /* seconds for each */

/* The count of packets that have passed halves after so many seconds. */
#define LOAD_HALF_LIFE 64

/* About four nodes' packets, at two a minute. */
#define TRUNK_LOAD 12

linkaddr_t mk_route_parent;
uint8_t mk_route_rank = MK_ROUTE_UNREACHABLE, mk_route_hops;

/* Another neighbour that is as good as the parent. The two take turns, which spreads the load. */
static uint16_t spare;

static uint8_t trouble;      /* seconds until the parent is given up; 0 while it takes packets */
static uint8_t parents_rank; /* and its signal's weakness */
static bool has_news;

/* For a while after a route is lost, its rank: a node that is farther may still go by this one. */
static uint8_t farthest = MK_ROUTE_UNREACHABLE;

static uint8_t crowding, seconds_held;
static uint8_t load, parents_load;
static uint16_t gap, seconds_left; /* both 0 until there is something to tell */

/* The neighbour that is due an advert of its own. */
static uint16_t pupil;

uint16_t mk_route_number(const uint8_t *address)
{
    return mk_address_number(address);
}

static uint16_t parent(void)
{
    return mk_route_number(mk_route_parent.u8);
}

bool mk_route_find_keyed(uint16_t number, linkaddr_t *address)
{
    for (uint8_t index = 0; mk_net_keyed_neighbour(index, address); index++) {
        if (mk_route_number(address->u8) == number) {
            return true;
        }
    }
    return false;
}

bool mk_route_is_known(void)
{
    return mk_route_rank != MK_ROUTE_UNREACHABLE;
}

MK_NET_HOOK void mk_gateway_note_parent(void)
{
}

MK_NET_HOOK void mk_gateway_note_neighbour(void)
{
}

static void advertise_after(uint16_t seconds)
{
    gap = seconds;
    seconds_left = seconds - random_rand() % (seconds / 2 + 1);
}

static void advertise_within(uint16_t seconds)
{
    if (gap == 0 || gap > seconds) {
        advertise_after(seconds);
    }
}

/* It does not start the gaps anew. */
static void tell_all(void)
{
    if (seconds_left > ANSWER_TIME) {
        seconds_left = ANSWER_TIME - random_rand() % (ANSWER_TIME / 2);
    }
}

static bool is_seeking(void)
{
    return trouble > 0 && trouble <= SEEKING_TIME;
}

static void tell(uint16_t neighbour)
{
    if (!mk_route_is_known() || is_seeking()) {
        return;
    }
    if (pupil != NOBODY && pupil != neighbour) {
        tell_all();
    }
    pupil = neighbour;
}

/* A better way is no urgent news. Nor is that of a node that has just rebooted: its broadcast
 * would hold up the links that it is resuming, and each of those gets an advert. */
static void set_way(uint8_t rank, uint8_t hops)
{
    bool had_none = !mk_route_is_known();
    if (rank >= MK_ROUTE_UNREACHABLE ? had_none : rank == mk_route_rank && hops == mk_route_hops) {
        return;
    }
    spare = NOBODY;
    bool is_urgent = rank > mk_route_rank || had_none;
    advertise_within(is_urgent && clock_seconds() > RESUMING_TIME ? SHORTEST_GAP : SECOND_GAP);
    if (rank >= MK_ROUTE_UNREACHABLE) {
        rank = MK_ROUTE_UNREACHABLE;
        farthest = mk_route_rank;
        memset(&mk_route_parent, 0, sizeof mk_route_parent);
        trouble = 0;
        LOG_INFO("no route\n");
    } else if (had_none || hops != mk_route_hops) {
        LOG_INFO("route hops=%u\n", hops);
    }
    mk_route_rank = rank;
    mk_route_hops = hops;
}

void mk_route_start_at_sink(void)
{
    set_way(0, 0);
}

static void note_new_parent(void)
{
    mk_route_quality_begin(parent());
    mk_gateway_note_parent();
}

/* The parent becomes the spare. */
static bool swap_parents(void)
{
    linkaddr_t next;
    if (!mk_route_find_keyed(spare, &next)) {
        return false;
    }
    spare = parent();
    linkaddr_copy(&mk_route_parent, &next);
    return true;
}

static bool go_to_spare(void)
{
    if (!swap_parents()) {
        return false;
    }
    spare = NOBODY;
    note_new_parent();
    return true;
}

/* Of two ways that are as good, a node takes the less busy, but only by chance: its siblings have
 * heard the same advert. */
static bool is_better(uint8_t through, const mk_route_advert *advert)
{
    if (through >= MK_ROUTE_UNREACHABLE || through > mk_route_rank) {
        return false;
    }
    if (through < mk_route_rank) {
        return advert->rank <= farthest;
    }
    return is_seeking() || (advert->load + 2 * load < parents_load / 2 && random_rand() % 2);
}

static bool is_child(const mk_route_advert *advert)
{
    return mk_route_get(advert->parent) == node_id;
}

/* From a neighbour that is not the parent, and does not become it. */
static void hear_other(const mk_route_advert *advert, uint16_t sender, uint8_t through)
{
    bool seeks = advert->rank & SEEKING;
    uint8_t rank = advert->rank & ~SEEKING;
    if (!mk_route_is_known()) {
        if (through >= MK_ROUTE_UNREACHABLE && rank != MK_ROUTE_UNREACHABLE && !is_child(advert)) {
            LOG_WARN("too far from the sink\n");
        }
    } else if (!seeks && through == mk_route_rank && through == parents_rank + 1 &&
               advert->hops + 1 == mk_route_hops && spare == NOBODY) {
        spare = sender;
    } else if (seeks ? is_child(advert) || mk_route_rank < rank : rank > mk_route_rank + 1) {
        tell(sender); /* it may do better through this node, or has found it full */
    } else if (sender == pupil && rank == mk_route_rank + 1) {
        pupil = NOBODY; /* another was quicker */
    }
}

void mk_route_heard(const mk_route_advert *advert, const linkaddr_t *from)
{
    uint16_t sender = mk_route_number(from->u8);
    bool seeks = advert->rank & SEEKING;
    uint8_t rank = advert->rank & ~SEEKING;
    uint8_t weakness = mk_route_weakness();
    uint8_t through =
        is_child(advert) ? MK_ROUTE_UNREACHABLE : rank + weakness + mk_route_cost(sender);

    if (sender == spare) {
        spare = NOBODY;
    }
    if (sender == parent()) {
        if (rank == MK_ROUTE_UNREACHABLE && !packetbuf_holds_broadcast()) {
            return; /* it has rebooted, and only asks each new neighbour for a way */
        }
        trouble = trouble > 0 ? PATIENCE_IF_THERE + SEEKING_TIME : 0;
    } else if (!seeks && is_better(through, advert)) {
        linkaddr_copy(&mk_route_parent, from);
        note_new_parent();
        trouble = 0;
        has_news = true;
    } else {
        hear_other(advert, sender, through);
        return;
    }
    parents_load = advert->load;
    parents_rank = rank + weakness;
    set_way(through, advert->hops + 1);
}

/* A node that has just booted soon has a route again, so its children are not told at once. */
bool mk_route_used(uint8_t childs_rank, const linkaddr_t *child)
{
    if (childs_rank > mk_route_rank) {
        return true;
    }
    tell(mk_route_number(child->u8));
    if (!mk_route_is_known()) {
        advertise_within(SECOND_GAP);
    }
    return false;
}

/* Crowding settles where about one packet in four has to wait for the channel. */
static void note_channel(int status)
{
    if (status == MAC_TX_OK || status == MAC_TX_NOACK || status == MAC_TX_COLLISION) {
        uint8_t raised = crowding + 3 * BUSY_CHANNELS(status);
        crowding = MIN(raised, MOST_CROWDING + 1);
        crowding -= crowding > 0;
    }
}

/* A full queue, a busy channel or a parent that is full does not mean that the parent is gone. */
void mk_route_note_sending(int status)
{
    static bool lacked_key; /* at any time since the last success */
    note_channel(status);
    if (status == MAC_TX_OK) {
        trouble = 0;
        load += load < UINT8_MAX;
    } else if (status == MAC_TX_ERR && (trouble == 0 || !lacked_key)) {
        trouble = PATIENCE_IF_THERE + SEEKING_TIME;
    } else if (status == MAC_TX_NOACK && trouble == 0 && !go_to_spare()) {
        trouble = PATIENCE + SEEKING_TIME;
    }
    lacked_key = status == MAC_TX_ERR || (lacked_key && status != MAC_TX_OK);
}

/* In a crowd, tries are lost to other senders, and a longer way only adds to it. So verdicts fade
 * there. A trunk counts its tries all the same: it makes its own crowd, and a way that always
 * seemed good would draw every packet. With the gateway nothing changes in a crowd, since the way
 * down follows the way up. A rank that rises draws the neighbours' adverts. */
void mk_route_note_tries(uint8_t tries)
{
    bool is_crowded = crowding >= CROWD;
    if ((is_crowded && mk_gateway_is_linked()) || !mk_route_is_known()) {
        return;
    }
    if (is_crowded) {
        tries = mk_route_is_trunk() ? tries : 1;
        mk_route_quality_fade(parent());
    }
    mk_route_quality_note(parent(), tries);
    uint8_t rank = parents_rank + mk_route_cost(parent());
    if (rank <= mk_route_rank || !go_to_spare()) {
        set_way(rank, mk_route_hops);
    }
}

/* Not with little traffic, or each parent's time of waking would be forgotten in between. And not
 * while a link is in doubt, which is then measured alone. */
void mk_route_take_turns(void)
{
    if (crowding <= 2 * CROWD && load > 1 && mk_route_quality_is_good()) {
        swap_parents();
    }
}

bool mk_route_is_trunk(void)
{
    return load >= TRUNK_LOAD;
}

bool mk_route_has_news(void)
{
    bool had = has_news;
    has_news = false;
    return had;
}

static uint8_t least_gap(void)
{
    return (1 << crowding / 4) - 1;
}

static bool was_refused;

static void advert_left(void *unicast, int status, int transmissions)
{
    (void)transmissions;
    was_refused = status == MAC_TX_QUEUE_FULL;
    note_channel(status);
    if (unicast == NULL && !was_refused) {
        seconds_held = least_gap();
    } else if (status == MAC_TX_NOACK) {
        tell_all();
    }
}

/* To one neighbour, or with NOBODY to all. False if the MAC has no room for it now. */
static bool advertise(uint16_t to)
{
    linkaddr_t address;
    if (to != NOBODY ? !mk_route_find_keyed(to, &address) : !mk_net_keyed_neighbour(0, &address)) {
        return true;
    }
    mk_route_advert advert = {MK_ROUTE_ADVERT, mk_route_rank | (is_seeking() ? SEEKING : 0),
                              mk_route_hops, .load = MAX(load, parents_load)};
    mk_route_put(advert.parent, parent());
    packetbuf_copyfrom(&advert, sizeof advert);
    if (to != NOBODY) {
        packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &address);
    } else if (advert.rank < MK_ROUTE_UNREACHABLE) {                 /* all must hear of trouble */
        packetbuf_set_attr(PACKETBUF_ATTR_MAX_MAC_TRANSMISSIONS, 1); /* and so short in a crowd */
    }
    was_refused = false;
    mk_net_send_at_once(advert_left, (void *)(uintptr_t)to);
    return !was_refused;
}

void mk_route_greet(const uint8_t *address)
{
    uint16_t newcomer = mk_route_number(address);
    has_news = true;
    mk_gateway_note_neighbour();
    tell(newcomer);
    if (!mk_route_is_known()) {
        /* In case the neighbour's advert is lost: ours draws another. */
        advertise_within(SETTLED_GAP);
        pupil = newcomer;
    }
}

static void watch_parent(void)
{
    if (trouble == 0 || !mk_route_is_known()) {
        return;
    }
    if (--trouble == SEEKING_TIME) {
        seconds_left = 1;
    } else if (trouble == 0) {
        set_way(MK_ROUTE_UNREACHABLE, 0);
    }
}

static uint16_t next_gap(void)
{
    bool has_route = mk_route_is_known();
    if (has_route && gap >= SETTLED_GAP) {
        return LONGEST_GAP;
    }
    return MIN((has_route && crowding >= CROWD ? 8 : 4) * gap, SETTLED_GAP);
}

/* A broadcast may be lost unnoticed, so only in a crowd does one that is nearly due stand in. */
static void tell_pupil(void)
{
    bool shares = crowding >= CROWD && MAX(seconds_left, seconds_held) <= ANSWER_TIME;
    if (pupil != NOBODY && (shares || advertise(pupil))) {
        pupil = NOBODY;
    }
}

void mk_route_parent_tick(void)
{
    static uint8_t ticks;
    if (++ticks % LOAD_HALF_LIFE == 0) {
        load /= 2;
    }
    /* Without a route it sends nothing from which to learn that the crowd has gone. */
    if (!mk_route_is_known() && ticks % CROWDING_FADES == 0 && crowding > 0) {
        crowding--;
        seconds_held = MIN(seconds_held, least_gap());
    }
    watch_parent();
    seconds_held -= seconds_held > 0;
    tell_pupil();
    if (seconds_left != 1 || seconds_held > 0) {
        seconds_left -= seconds_left > 1;
    } else if (advertise(NOBODY)) {
        if (gap == LONGEST_GAP) {
            mk_route_quality_fade(parent());
        }
        farthest = gap < SECOND_GAP ? farthest : MK_ROUTE_UNREACHABLE;
        advertise_after(next_gap());
    }
}
