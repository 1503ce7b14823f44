#include "collect.h"

#include "dev/light-sensor.h"
#include "lib/random.h"
#include "mk_net.h"
#include "net/netstack.h"
#include "net/packetbuf.h"
#include "sys/node-id.h"

#include "sys/log.h"
#define LOG_MODULE "collect"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* Seconds between a node's readings. */
#ifndef COLLECT_CONF_PERIOD
#define COLLECT_CONF_PERIOD 30
#endif

_Static_assert(COLLECT_CONF_PERIOD >= 1 && COLLECT_CONF_PERIOD <= UINT16_MAX, "in seconds");

PROCESS(collect_process, "collect");
AUTOSTART_PROCESSES(&collect_process);

static void init(void)
{
}

static void input(void)
{
    const linkaddr_t *from = packetbuf_addr(PACKETBUF_ADDR_SENDER);
    if (packetbuf_datalen() == sizeof(struct advert)) {
        route_heard(packetbuf_dataptr(), from);
    } else if (packetbuf_datalen() == sizeof(struct report)) {
        const struct report *report = packetbuf_dataptr();
        if (!route_used(report->distance, from)) {
            forward_rest();
        }
        forward(&report->reading);
    }
}

/* collect sends straight to the MAC, which tells whether a packet was acknowledged. */
const MK_ROM struct network_driver collect_driver = {NETSTACK_NAME("collect"), init, input, NULL};

static void take_reading(void)
{
    static uint16_t number;
    struct reading reading = {.tag = random_rand() & 0xff};
    put(reading.origin, node_id);
    put(reading.number, ++number);
    put(reading.light, light_sensor.value(0));
    LOG_INFO("sample number=%u\n", number);
    forward(&reading);
}

/* Readings begin with the node's first route, and go on while it looks for another. */
static bool is_time_to_sample(void)
{
    static uint16_t seconds_left;
    if (seconds_left == 0 && route_distance != UNREACHABLE) {
        seconds_left = 1 + random_rand() % COLLECT_CONF_PERIOD; /* so that nodes are out of step */
    }
    if (seconds_left == 0 || --seconds_left > 0) {
        return false;
    }
    seconds_left = COLLECT_CONF_PERIOD;
    return true;
}

PROCESS_THREAD(collect_process, ev, data)
{
    static struct etimer timer;
    static uint16_t offset;

    PROCESS_BEGIN();
    forward_init();
    for (etimer_set(&timer, CLOCK_SECOND);;) {
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        /* Not at boot, since a node may get its identity later. */
        if (node_id == SINK && route_distance != 0) {
            route_start_at_sink();
            mk_net_accept_revocations();
        }
        route_tick();
        forward_tick();
        if (is_time_to_sample()) {
            SENSORS_ACTIVATE(light_sensor);
            etimer_reset_with_new_interval(&timer, LIGHT_SENSOR_WARM_UP);
            offset += LIGHT_SENSOR_WARM_UP;
            PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
            take_reading();
            SENSORS_DEACTIVATE(light_sensor);
        }
        /* At a random offset into each second, so that neighbours do not collide each time. */
        uint16_t rest = CLOCK_SECOND - offset;
        offset = random_rand() % (CLOCK_SECOND / 2);
        etimer_reset_with_new_interval(&timer, rest + offset);
    }
    PROCESS_END();
}
