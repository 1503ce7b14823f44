/* Sends routing's longest packet to the sink every five seconds. */
#include <avr/io.h>
#include <stdio.h>
#include <string.h>

#include "contiki.h"
#include "mk_route.h"

PROCESS(tracker_process, "tracker");
AUTOSTART_PROCESSES(&tracker_process);

static void take(uint16_t origin, uint8_t hops, const uint8_t *payload, uint8_t len)
{
    printf("from %u hops=%u len=%u last=%u stack=%u\n", origin, hops, len, payload[len - 1],
           RAMEND - SP);
}

PROCESS_THREAD(tracker_process, ev, data)
{
    static struct etimer timer;
    static uint8_t packet[MK_CONF_ROUTE_PAYLOAD];

    PROCESS_BEGIN();
    mk_route_start(take);
    for (;;) {
        etimer_set(&timer, 5 * CLOCK_SECOND);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        packet[sizeof packet - 1] += mk_route_send(packet, sizeof packet);
    }
    PROCESS_END();
}
