/* mk_net.h, where "keyed" means no more than "heard, and not lost since". */
#include <string.h>

#include "baseline.h"
#include "mk_net_routing.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* The radio and CSMA each give at most one event a turn. */
#define QUEUE_LEN 4

const bool baseline_app_asks = true;

bool mk_net_is_keyed(const linkaddr_t *neighbour)
{
    if (neighbour == NULL || linkaddr_cmp(neighbour, &linkaddr_null)) {
        return false;
    }
    const struct baseline_neighbour *entry = baseline_find(neighbour);
    return entry != NULL ? baseline_is_present(entry) : baseline_has_overflowed();
}

bool mk_net_keyed_neighbour(unsigned index, linkaddr_t *neighbour)
{
    const struct baseline_neighbour *entry = baseline_present(index);
    if (entry != NULL) {
        *neighbour = entry->address;
    }
    return entry != NULL;
}

bool mk_net_newest_neighbour(linkaddr_t *neighbour)
{
    if (baseline_is_present(baseline_newest)) {
        *neighbour = baseline_newest->address;
    }
    return baseline_is_present(baseline_newest);
}

void mk_net_get_counters(mk_link_counters *counters)
{
    *counters = baseline_counters;
}

/* Events wait here until packetbuf is free for the application. */
static mk_net_event queue[QUEUE_LEN];
static uint8_t queued;
static void (*event_callback)(const mk_net_event *event);

PROCESS(baseline_events_process, "baseline events");

static void observe(mk_net_event_kind kind, const linkaddr_t *address)
{
    if (queued == QUEUE_LEN) {
        LOG_ERR("dropped an event\n");
        return;
    }
    mk_link_outcome cause = kind == MK_NET_LOST ? MK_LINK_TIMEOUT : MK_LINK_OK;
    queue[queued++] = (mk_net_event){kind, *address, cause};
    process_poll(&baseline_events_process);
}

PROCESS_THREAD(baseline_events_process, ev, data)
{
    PROCESS_BEGIN();
    for (;;) {
        PROCESS_WAIT_EVENT_UNTIL(ev == PROCESS_EVENT_POLL);
        while (queued > 0) {
            mk_net_event first = queue[0];
            memmove(queue, queue + 1, --queued * sizeof first);
            if (event_callback != NULL) {
                event_callback(&first);
            }
        }
    }
    PROCESS_END();
}

void mk_net_set_event_callback(void (*callback)(const mk_net_event *event))
{
    event_callback = callback;
    baseline_observer = observe;
    process_start(&baseline_events_process, NULL);
}

/* A baseline has no certificate to revoke, and no secret of two nodes to derive a key from. */

void mk_net_accept_revocations(void)
{
}

void mk_net_open_port(void)
{
}

void mk_net_serve_port(process_event_t event, const void *data)
{
    (void)event;
    (void)data;
}

bool mk_net_recall(uint16_t number, linkaddr_t *address)
{
    (void)number;
    (void)address;
    return false;
}

void mk_net_set_export_callback(void (*callback)(const linkaddr_t *neighbour))
{
    if (callback != NULL) {
        LOG_ERR("a baseline exports no keys\n");
    }
}

mk_status mk_net_export(uint16_t label, const uint8_t *context, size_t context_len, uint8_t *out,
                        size_t len)
{
    (void)label;
    (void)context;
    (void)context_len;
    (void)out;
    (void)len;
    return MK_ERR_STATE;
}
