/*
 * The link layer reports from the middle of its work, while packetbuf holds its frame. So events
 * wait here until the application is free to send.
 */
#include <string.h>

#include "mk_net_private.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/*
 * One call of the link layer can lose every neighbour, and refuse one more. So events are packed: a
 * byte with the kind and the cause, a byte with a bit for each byte of the address that is not as
 * in this node's own, and those bytes. Within one network that is 4 bytes in all, as a rule.
 */
#define KIND_BITS   2
#define USUAL_SIZE  4
#define WORST_SIZE  (2 + LINKADDR_SIZE)
#define MOST_EVENTS (MK_CONF_NEIGHBOURS + 2)

/* A node that has RAM for its neighbours' keys has it for any addresses. */
#define UNUSUAL_EVENTS (MK_CONF_PARK_KEYS ? MIN(MK_CONF_NEIGHBOURS + 1, 9) : MOST_EVENTS)

static uint8_t queue[MAX(MOST_EVENTS * USUAL_SIZE, UNUSUAL_EVENTS *WORST_SIZE)];
static unsigned used;

_Static_assert(MK_NET_TURNED_AWAY < 1 << KIND_BITS, "the kinds fit");

static void (*event_callback)(const mk_net_event *event);
static void (*export_callback)(const linkaddr_t *neighbour);

PROCESS(mk_net_events_process, "motekey events");

static void enqueue(mk_net_event_kind kind, const mk_link_event *event)
{
    if (event_callback == NULL) {
        return;
    }
    uint8_t packed[WORST_SIZE] = {event->outcome << KIND_BITS | kind}, size = 2;
    for (uint8_t i = 0; i < LINKADDR_SIZE; i++) {
        if (event->peer[i] != linkaddr_node_addr.u8[i]) {
            packed[1] |= 1 << i;
            packed[size++] = event->peer[i];
        }
    }
    if (size > sizeof queue - used) {
        LOG_ERR("dropped an event\n");
        return;
    }
    memcpy(queue + used, packed, size);
    used += size;
    process_poll(&mk_net_events_process);
}

static void observe(const mk_link_event *event)
{
    if (event->kind == MK_LINK_NEIGHBOUR_KEYED) {
        if (export_callback != NULL) {
            linkaddr_t neighbour;
            memcpy(neighbour.u8, event->peer, LINKADDR_SIZE);
            export_callback(&neighbour);
        }
        enqueue(MK_NET_KEYED, event);
    } else if (event->kind == MK_LINK_NEIGHBOUR_LOST) {
        enqueue(MK_NET_LOST, event);
    } else if (event->kind == MK_LINK_NEIGHBOUR_REFUSED) {
        enqueue(MK_NET_REFUSED, event);
    } else if (event->kind == MK_LINK_TURNED_AWAY) {
        enqueue(MK_NET_TURNED_AWAY, event);
    }
}

static void deliver_first(void)
{
    mk_net_event event = {queue[0] % (1 << KIND_BITS), linkaddr_node_addr, queue[0] >> KIND_BITS};
    uint8_t size = 2;
    for (uint8_t i = 0; i < LINKADDR_SIZE; i++) {
        if (queue[1] >> i & 1) {
            event.neighbour.u8[i] = queue[size++];
        }
    }
    used -= size;
    memmove(queue, queue + size, used);
    if (event_callback != NULL) {
        event_callback(&event);
    }
}

PROCESS_THREAD(mk_net_events_process, ev, data)
{
    PROCESS_BEGIN();
    for (;;) {
        PROCESS_WAIT_EVENT_UNTIL(ev == PROCESS_EVENT_POLL);
        while (used > 0) {
            deliver_first();
        }
    }
    PROCESS_END();
}

void mk_net_set_event_callback(void (*callback)(const mk_net_event *event))
{
    event_callback = callback;
    mk_net_observer = observe;
    process_start(&mk_net_events_process, NULL);
}

void mk_net_set_export_callback(void (*callback)(const linkaddr_t *neighbour))
{
    export_callback = callback;
    mk_net_observer = observe;
}

mk_status mk_net_export(uint16_t label, const uint8_t *context, size_t context_len, uint8_t *out,
                        size_t len)
{
    return mk_net_joined ? mk_link_export(&mk_net.link, label, context, context_len, out, len)
                         : MK_ERR_STATE;
}
