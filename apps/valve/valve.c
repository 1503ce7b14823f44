/*
 * Every node reports its light sensor and its valve to the gateway, which can open and close that
 * valve. It is one that latches, so a short pulse moves it. Two LEDs stand in for its coils.
 */
#include <avr/pgmspace.h>
#include <stdio.h>

#include "contiki.h"
#include "dev/leds.h"
#include "dev/light-sensor.h"
#include "lib/random.h"
#include "mk_gateway.h"

#include "sys/log.h"
#define LOG_MODULE "valve"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* Seconds between a node's readings. */
#ifndef VALVE_CONF_PERIOD
#define VALVE_CONF_PERIOD 300
#endif

PROCESS(valve_process, "valve");
AUTOSTART_PROCESSES(&valve_process);

static bool is_open;

/* PSTR keeps the two words out of RAM. */
static void obey(const void *command, uint8_t len)
{
    if (len == 4 && memcmp_P(command, PSTR("open"), len) == 0) {
        is_open = true;
        leds_set(LEDS_GREEN);
        LOG_INFO("valve open\n");
    } else if (len == 5 && memcmp_P(command, PSTR("close"), len) == 0) {
        is_open = false;
        leds_set(LEDS_RED);
        LOG_INFO("valve closed\n");
    } else {
        LOG_WARN("unknown command\n");
        return;
    }
    process_poll(&valve_process);
}

static void report(void)
{
    static unsigned number;
    char text[MK_GATEWAY_MAX_PAYLOAD + 1];
    unsigned light = light_sensor.value(0);
    int len = is_open ? snprintf(text, sizeof text, "n=%u light=%u valve=open", ++number, light)
                      : snprintf(text, sizeof text, "n=%u light=%u valve=closed", ++number, light);
    if (mk_gateway_send(text, len)) {
        LOG_INFO("queued n=%u\n", number);
    } else {
        LOG_WARN("no room for n=%u\n", number);
    }
}

PROCESS_THREAD(valve_process, ev, data)
{
    static struct etimer timer;

    PROCESS_BEGIN();
    mk_gateway_set_input_callback(obey);
    /* At random, so that nodes are out of step. */
    etimer_set(&timer, random_rand() % MIN(VALVE_CONF_PERIOD, 30) * CLOCK_SECOND);
    for (;;) {
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer) || ev == PROCESS_EVENT_POLL);
        SENSORS_ACTIVATE(light_sensor);
        etimer_set(&timer, LIGHT_SENSOR_WARM_UP);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        report();
        SENSORS_DEACTIVATE(light_sensor);
        leds_off(LEDS_ALL);
        etimer_reset_with_new_interval(&timer,
                                       VALVE_CONF_PERIOD * CLOCK_SECOND - LIGHT_SENSOR_WARM_UP);
    }
    PROCESS_END();
}
