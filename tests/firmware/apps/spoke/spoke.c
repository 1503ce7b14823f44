/* Every node sends a number straight to node 1 each minute. It never looks at keys. */
#include <stdio.h>
#include <string.h>

#include "contiki.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"
#include "sys/node-id.h"

PROCESS(spoke_process, "spoke");
AUTOSTART_PROCESSES(&spoke_process);

static void received(const void *data, uint16_t len, const linkaddr_t *from, const linkaddr_t *to)
{
    unsigned number;
    if (len == sizeof number) {
        memcpy(&number, data, len);
        printf("got %u from %u\n", number, from->u8[7]);
    }
}

PROCESS_THREAD(spoke_process, ev, data)
{
    static const linkaddr_t hub = {{2, 0, 0, 0, 0, 0, 0, 1}};
    static struct etimer timer;
    static unsigned number;

    PROCESS_BEGIN();
    nullnet_buf = (uint8_t *)&number;
    nullnet_len = sizeof number;
    nullnet_set_input_callback(received);
    etimer_set(&timer, 60 * CLOCK_SECOND);
    while (node_id != 1) {
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        printf("put %u\n", ++number);
        NETSTACK_NETWORK.output(&hub);
        etimer_reset(&timer);
    }
    PROCESS_END();
}
