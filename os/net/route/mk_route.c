/* Routing's process, and its share of the packets that come in. */
#include <string.h>

#include "lib/random.h"
#include "mk_route_private.h"

#define LOG_MODULE MK_CONF_ROUTE_LOG_MODULE
#define LOG_LEVEL  LOG_LEVEL_INFO

PROCESS(mk_route_process, "route");

MK_NET_HOOK void mk_gateway_turn(bool is_tick)
{
    (void)is_tick;
}

void mk_route_boot(void)
{
    process_start(&mk_route_process, NULL);
}

void mk_route_start(mk_route_callback *callback)
{
    if (mk_gateway_is_linked()) {
        LOG_ERR("use either mk_route.h or mk_gateway.h\n");
    }
    mk_route_forward_to(callback);
    mk_route_boot();
}

void mk_port_wake(void)
{
    mk_route_stir();
}

void mk_route_stir(void)
{
    process_poll(&mk_route_process);
}

static bool is_ours(const uint8_t *packet, uint8_t len)
{
    return len > 0 && packet[0] >= MK_ROUTE_ADVERT && packet[0] <= MK_ROUTE_ESCAPE;
}

static void take_from_child(const mk_route_up *up, uint8_t len, const linkaddr_t *child)
{
    if (!mk_route_used(up->rank, child)) {
        mk_route_forward_rest();
    }
    if (len > MK_CONF_ROUTE_PAYLOAD || (mk_gateway_is_linked() && up->label.hops == 0) ||
        !mk_route_forward(&up->label, (const uint8_t *)(up + 1), len)) {
        LOG_WARN("dropped a packet of node %u\n", (unsigned)mk_route_get(up->label.origin));
    }
}

/* Any neighbour can forge a broadcast, and so none is forwarded. */
bool mk_route_claim(void)
{
    const linkaddr_t *from = packetbuf_addr(PACKETBUF_ADDR_SENDER);
    uint8_t *packet = packetbuf_dataptr(), len = packetbuf_datalen();
    if (!is_ours(packet, len)) {
        return false;
    }
    if (packet[0] == MK_ROUTE_ESCAPE) {
        packetbuf_hdrreduce(1);
        return false;
    }
    if (packet[0] == MK_ROUTE_ADVERT && len >= sizeof(mk_route_advert)) {
        mk_route_heard((const mk_route_advert *)packet, from);
    } else if (packetbuf_holds_broadcast()) {
        return true;
    } else if (packet[0] == MK_ROUTE_UP && len >= sizeof(mk_route_up)) {
        take_from_child((const mk_route_up *)packet, len - sizeof(mk_route_up), from);
    } else if (packet[0] == MK_ROUTE_DOWN && mk_gateway_is_linked() && len > 2 &&
               packet[1] < mk_route_rank) {
        /* Ranks rise on the way down, so no path or signpost can lead round a loop. */
        mk_route_forward_down(packet + 2, len - 2);
    }
    mk_route_send_next();
    return true;
}

/* Or a parent and a child that each hold a packet for the other would refuse each other. */
bool mk_route_makes_room(const uint8_t *source, uint8_t len)
{
    if (!mk_gateway_is_linked()) {
        return false;
    }
    for (uint8_t i = 0; i < LINKADDR_SIZE; i++) {
        if (source[i] != mk_route_parent.u8[LINKADDR_SIZE - 1 - i]) {
            return false;
        }
    }
    return mk_route_queue_can_take_down(len);
}

void mk_route_escape(void)
{
    if (is_ours(packetbuf_hdrptr(), packetbuf_totlen()) && packetbuf_hdralloc(1)) {
        *(uint8_t *)packetbuf_hdrptr() = MK_ROUTE_ESCAPE;
    }
}

static void tick(void)
{
    /* Not at boot, since a node may get its identity later. */
    if (mk_route_is_sink() && mk_route_rank != 0) {
        mk_route_start_at_sink();
        mk_net_open_port();
    }
    mk_route_queue_tell_room();
    mk_route_parent_tick();
    mk_route_forward_tick();
}

/* A tick comes at a random offset into each second, so that neighbours do not collide each time. */
PROCESS_THREAD(mk_route_process, ev, data)
{
    static struct etimer timer;
    static uint8_t offset; /* in 512ths of a second */

    PROCESS_BEGIN();
    etimer_set(&timer, CLOCK_SECOND);
    for (;;) {
        PROCESS_WAIT_EVENT();
        if (ev == PROCESS_EVENT_TIMER) {
            uint16_t rest = 512 - offset;
            offset = random_rand();
            etimer_reset_with_new_interval(&timer,
                                           (clock_time_t)(rest + offset) * CLOCK_SECOND / 512);
            tick();
        }
        if (mk_route_rank == 0) {
            mk_net_serve_port(ev, data);
        }
        mk_gateway_turn(ev == PROCESS_EVENT_TIMER);
    }
    PROCESS_END();
}
