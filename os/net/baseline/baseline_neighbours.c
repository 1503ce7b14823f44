/* The nodes that have been heard. Nothing is sent to keep one, and none is ever turned away. */
#include "baseline.h"
#include "mk_net_routing.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* How long a neighbour must fail to be lost: as long as motekey lets one be silent. */
#define TIMEOUT ((MK_CONF_NEIGHBOUR_TIMEOUT ? MK_CONF_NEIGHBOUR_TIMEOUT : 600) * CLOCK_SECOND)

#define END (baseline_neighbours + BASELINE_CONF_NEIGHBOURS)

struct baseline_neighbour baseline_neighbours[BASELINE_CONF_NEIGHBOURS];
mk_link_counters baseline_counters;
const struct baseline_neighbour *baseline_newest;
void (*baseline_observer)(mk_net_event_kind kind, const linkaddr_t *address);

/* Entries fill from the first, and never become unused again. */
static bool is_used(const struct baseline_neighbour *entry)
{
    return entry < END && entry->state != BASELINE_UNUSED;
}

static bool overflowed;

struct baseline_neighbour *baseline_find(const linkaddr_t *address)
{
    for (struct baseline_neighbour *entry = baseline_neighbours; is_used(entry); entry++) {
        if (linkaddr_cmp(&entry->address, address)) {
            return entry;
        }
    }
    return NULL;
}

bool baseline_is_present(const struct baseline_neighbour *neighbour)
{
    return neighbour != NULL && neighbour->state != BASELINE_LOST;
}

const struct baseline_neighbour *baseline_present(unsigned index)
{
    for (const struct baseline_neighbour *entry = baseline_neighbours; is_used(entry); entry++) {
        if (baseline_is_present(entry) && index-- == 0) {
            return entry;
        }
    }
    return NULL;
}

bool baseline_has_overflowed(void)
{
    return overflowed;
}

static struct baseline_neighbour *make_room(clock_time_t now)
{
    struct baseline_neighbour *entry = baseline_neighbours, *oldest = entry;
    for (; is_used(entry); entry++) {
        if (now - entry->since > now - oldest->since) {
            oldest = entry;
        }
    }
    overflowed = entry == END;
    return overflowed ? oldest : entry;
}

static void report(mk_net_event_kind kind, const linkaddr_t *address)
{
    if (baseline_observer != NULL) {
        baseline_observer(kind, address);
    }
}

MK_NET_HOOK void mk_route_greet(const uint8_t *address)
{
    (void)address;
}

bool baseline_heard(const linkaddr_t *address, uint32_t freshness, bool anew)
{
    struct baseline_neighbour *entry = baseline_find(address);
    /* One that takes another's place may well have been met before. */
    bool is_met = anew || (entry != NULL ? entry->state == BASELINE_LOST : !overflowed);
    clock_time_t now = clock_time();
    if (entry == NULL) {
        entry = make_room(now);
    }
    *entry = (struct baseline_neighbour){*address, BASELINE_HEARD, now, freshness};
    if (is_met) {
        baseline_counters.keyed++;
        baseline_newest = entry;
        mk_route_greet(address->u8);
        report(MK_NET_KEYED, address);
    }
    return is_met;
}

bool baseline_answered(const linkaddr_t *address, bool acknowledged)
{
    struct baseline_neighbour *entry = baseline_find(address);
    if (acknowledged) {
        baseline_heard(address, entry != NULL ? entry->freshness : 0, false);
        return false;
    }
    if (!baseline_is_present(entry)) {
        return false;
    }
    if (entry->state == BASELINE_HEARD) {
        entry->state = BASELINE_FAILING;
        entry->since = clock_time();
    }
    if (clock_time() - entry->since < TIMEOUT) {
        return false;
    }
    entry->state = BASELINE_LOST;
    baseline_counters.lost++;
    LOG_INFO("lost peer=");
    LOG_INFO_BYTES(address->u8, LINKADDR_SIZE);
    LOG_INFO_(" cause=timeout\n");
    report(MK_NET_LOST, address);
    return true;
}
