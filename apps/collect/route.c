/*
 * Distance vectors. A broadcast keeps the radio on for a whole wake-up interval, so adverts are
 * frequent only just after a change, and a single neighbour that needs one gets its own. A node
 * whose parent stops answering says so, which its other neighbours answer: no table of alternatives
 * is needed.
 */
#include "collect.h"
#include "lib/random.h"
#include "mk_net.h"
#include "net/netstack.h"
#include "net/packetbuf.h"
#include "sys/node-id.h"

#include "sys/log.h"
#define LOG_MODULE "collect"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* Seconds between broadcasts. Each gap is eight times the last, and is drawn from its second half.
 */
enum {
    SHORTEST_GAP = 2,
    SECOND_GAP = 8 * SHORTEST_GAP,
    LONGEST_GAP = 512
};

/* Seconds since the parent first failed to take a reading, after which the node looks for another,
 * and after which it has no route. One that has rebooted, or has evicted it, is back before that.
 */
enum {
    SEEK_AFTER = 10,
    LOST_AFTER = 40
};

/* The count of readings that have passed halves after so many seconds. */
#define LOAD_HALF_LIFE 64

linkaddr_t route_parent;
uint8_t route_distance = UNREACHABLE;

static uint8_t trouble; /* those seconds, from 1; or 0 */
static uint8_t load, parents_load;
static uint16_t gap, seconds_left; /* both 0 until there is something to tell */

/* The neighbour that is due an advert of its own. */
static linkaddr_t pupil;
static bool has_pupil;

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

/* One broadcast serves several, and does not start the gaps anew. */
static void tell_all(void)
{
    seconds_left = MIN(seconds_left, SHORTEST_GAP);
}

static bool is_seeking(void)
{
    return trouble >= SEEK_AFTER;
}

static void tell(const linkaddr_t *neighbour)
{
    if (route_distance == UNREACHABLE || is_seeking()) {
        return;
    }
    if (has_pupil && !linkaddr_cmp(&pupil, neighbour)) {
        tell_all();
    }
    linkaddr_copy(&pupil, neighbour);
    has_pupil = true;
}

static void set_distance(uint8_t distance)
{
    trouble = 0;
    if (distance == route_distance) {
        return;
    }
    route_distance = distance;
    advertise_within(SHORTEST_GAP);
    if (distance == UNREACHABLE) {
        LOG_INFO("no route\n");
    } else {
        LOG_INFO("route hops=%u\n", distance);
    }
}

void route_start_at_sink(void)
{
    set_distance(0);
}

/* Of two ways that are as long, a node takes the less busy, but only by chance: its siblings have
 * heard the same advert. While it seeks, a way through a sibling will do. */
static bool is_better(uint8_t through, uint8_t its_load)
{
    if (through == UNREACHABLE || node_id == SINK) {
        return false;
    }
    if (through == route_distance && its_load + 2 * load < parents_load / 2 && random_rand() % 2) {
        return true;
    }
    return through < route_distance + (is_seeking() ? 2 : 0);
}

void route_heard(const struct advert *advert, const linkaddr_t *from)
{
    bool seeks = advert->distance & SEEKING, is_child = get(advert->parent) == node_id;
    uint8_t distance = advert->distance & ~SEEKING;
    uint8_t through = distance < UNREACHABLE && !is_child ? distance + 1 : UNREACHABLE;

    if (linkaddr_cmp(from, &route_parent) || (!seeks && is_better(through, advert->load))) {
        linkaddr_copy(&route_parent, through == UNREACHABLE ? &linkaddr_null : from);
        parents_load = advert->load;
        set_distance(through);
    } else if (seeks ? is_child || route_distance <= distance : distance > route_distance + 1) {
        tell(from); /* it would do better through this node, or has found it full */
    } else if (linkaddr_cmp(from, &pupil) && distance == route_distance + 1) {
        has_pupil = false; /* another was quicker */
    }
}

/* A node that has just booted soon has a route again, so its children are not told at once. */
bool route_used(uint8_t childs_distance, const linkaddr_t *child)
{
    if (childs_distance > route_distance) {
        return true;
    }
    tell(child);
    if (route_distance == UNREACHABLE) {
        advertise_within(SECOND_GAP);
    }
    return false;
}

/* A full queue or a busy channel is not the parent's fault. */
void route_note_sending(int status)
{
    if (status == MAC_TX_OK) {
        trouble = 0;
        load += load < UINT8_MAX;
    } else if (trouble == 0 && (status == MAC_TX_NOACK || status == MAC_TX_ERR)) {
        trouble = 1;
    }
}

static bool was_refused;

static void advert_left(void *unicast, int status, int transmissions)
{
    was_refused = status == MAC_TX_QUEUE_FULL;
    if (unicast != NULL && (status == MAC_TX_NOACK || status == MAC_TX_COLLISION)) {
        tell_all();
    }
}

/* To the pupil, or with NULL to all. False if the MAC has no room for it now. */
static bool advertise(linkaddr_t *to)
{
    linkaddr_t anyone;
    if (to != NULL ? !mk_net_is_keyed(to) : !mk_net_keyed_neighbour(0, &anyone)) {
        return true;
    }
    struct advert advert = {.distance = route_distance | (is_seeking() ? SEEKING : 0),
                            .load = MAX(load, parents_load)};
    put(advert.parent, get(route_parent.u8 + LINKADDR_SIZE - 2));
    packetbuf_copyfrom(&advert, sizeof advert);
    if (to != NULL) {
        packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, to);
    }
    was_refused = false;
    NETSTACK_MAC.send(advert_left, to);
    return !was_refused;
}

static void greet_new_neighbours(void)
{
    static uint8_t keyed;
    mk_link_counters counters;
    linkaddr_t newest;
    mk_net_get_counters(&counters);
    uint8_t more = counters.keyed - keyed;
    keyed = counters.keyed;
    if (more > 1) {
        tell_all();
    } else if (more == 1 && mk_net_newest_neighbour(&newest)) {
        tell(&newest);
    }
}

static void watch_parent(void)
{
    if (trouble == 0) {
        return;
    }
    if (++trouble == SEEK_AFTER) {
        advertise_within(SHORTEST_GAP);
    } else if (trouble == LOST_AFTER) {
        route_parent = linkaddr_null;
        set_distance(UNREACHABLE);
    }
}

void route_tick(void)
{
    static uint8_t ticks;
    if (++ticks % LOAD_HALF_LIFE == 0) {
        load /= 2;
    }
    watch_parent();
    greet_new_neighbours();
    if (seconds_left == 1) {
        if (advertise(NULL)) {
            has_pupil = false;
            advertise_after(MIN(8 * gap, LONGEST_GAP));
        }
        return;
    }
    seconds_left -= seconds_left > 0;
    if (has_pupil && seconds_left > SHORTEST_GAP && advertise(&pupil)) {
        has_pupil = false;
    }
}
