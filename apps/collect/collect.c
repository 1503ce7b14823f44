/*
 * Every node samples its light sensor, and the readings travel hop by hop to node 1, which prints
 * them. The link layer secures each hop, so nothing here handles a key.
 */
#include "contiki.h"
#include "dev/light-sensor.h"
#include "lib/random.h"
#include "mk_route.h"
#include "sys/node-id.h"

#include "sys/log.h"
#define LOG_MODULE "collect"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* Seconds between a node's readings. */
#ifndef COLLECT_CONF_PERIOD
#define COLLECT_CONF_PERIOD 30
#endif

_Static_assert(COLLECT_CONF_PERIOD >= 1 && COLLECT_CONF_PERIOD <= UINT16_MAX, "in seconds");

/* Packed, since it may lie at any address of a packet. */
struct __attribute__((packed)) reading {
    uint16_t number, light;
};

PROCESS(collect_process, "collect");
AUTOSTART_PROCESSES(&collect_process);

static void print(uint16_t origin, uint8_t hops, const uint8_t *payload, uint8_t len)
{
    const struct reading *reading = (const void *)payload;
    if (len == sizeof *reading) {
        LOG_INFO("reading node=%u number=%u light=%u hops=%u\n", origin, reading->number,
                 reading->light, hops);
    }
}

static void take_reading(void)
{
    static uint16_t number;
    struct reading reading = {++number, light_sensor.value(0)};
    LOG_INFO("sample number=%u\n", number);
    if (!mk_route_send(&reading, sizeof reading)) {
        LOG_WARN("dropped a reading of node %u\n", node_id);
    }
}

PROCESS_THREAD(collect_process, ev, data)
{
    static struct etimer timer;

    PROCESS_BEGIN();
    mk_route_start(print);
    /* Readings begin with the node's first route, and go on while it looks for another. */
    do {
        etimer_set(&timer, CLOCK_SECOND);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
    } while (!mk_route_is_known());

    /* So that nodes are out of step. */
    etimer_set(&timer, (clock_time_t)random_rand() * COLLECT_CONF_PERIOD / (65536 / CLOCK_SECOND));
    for (;;) {
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        SENSORS_ACTIVATE(light_sensor);
        etimer_reset_with_new_interval(&timer, LIGHT_SENSOR_WARM_UP);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        take_reading();
        SENSORS_DEACTIVATE(light_sensor);
        etimer_reset_with_new_interval(&timer,
                                       COLLECT_CONF_PERIOD * CLOCK_SECOND - LIGHT_SENSOR_WARM_UP);
    }
    PROCESS_END();
}
