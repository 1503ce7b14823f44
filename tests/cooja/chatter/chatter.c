/* Of each three nodes the middle one listens, and the outer two send numbered packets at random. */
#include <stdio.h>
#include <string.h>

#include "contiki.h"
#include "lib/random.h"
#include "mk_net.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"
#include "sys/node-id.h"

/* A broadcast from a radio that is always on is a single frame, so each loss shows. */
#if MK_CONF_ALWAYS_ON
#define GAP         (CLOCK_SECOND / 8)
#define DESTINATION NULL
#else
#define GAP         CLOCK_SECOND
#define DESTINATION (&listener)
#endif

PROCESS(chatter_process, "chatter");
AUTOSTART_PROCESSES(&chatter_process);

static struct {
    uint16_t node, number;
    uint8_t padding[70];
} packet;

static void received(const void *data, uint16_t len, const linkaddr_t *from, const linkaddr_t *to)
{
    if (node_id % 3 == 2 && len == sizeof packet) {
        memcpy(&packet, data, len);
        printf("got %u of %u\n", packet.number, packet.node);
    }
}

PROCESS_THREAD(chatter_process, ev, data)
{
    static struct etimer timer;
    linkaddr_t listener;

    PROCESS_BEGIN();
    nullnet_set_input_callback(received);
    nullnet_buf = (uint8_t *)&packet;
    nullnet_len = sizeof packet;
    while (node_id % 3 != 2) {
        etimer_set(&timer, GAP / 2 + random_rand() % GAP);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        if (mk_net_keyed_neighbour(0, &listener)) {
            packet.node = node_id;
            printf("sent %u\n", (unsigned)++packet.number);
            NETSTACK_NETWORK.output(DESTINATION);
        }
    }
    PROCESS_WAIT_UNTIL(false);
    PROCESS_END();
}
