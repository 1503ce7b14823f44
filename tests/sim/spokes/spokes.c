/* Every node sends to node 1, which broadcasts. None looks at keys. */
#include <stdio.h>

#include "contiki.h"
#include "mk_net.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"
#include "sys/node-id.h"

#define HUB    1
#define PERIOD (30 * CLOCK_SECOND)

PROCESS(spokes, "spokes");
AUTOSTART_PROCESSES(&spokes);

static void heard(const void *data, uint16_t len, const linkaddr_t *from, const linkaddr_t *to)
{
    printf("heard %u from %u\n", *(const uint8_t *)data, from->u8[LINKADDR_SIZE - 1]);
}

PROCESS_THREAD(spokes, ev, data)
{
    static const linkaddr_t hub = {{2, 0, 0, 0, 0, 0, 0, HUB}};
    static struct etimer pause;
    static uint8_t number;

    PROCESS_BEGIN();
    nullnet_buf = &number;
    nullnet_len = sizeof number;
    nullnet_set_input_callback(heard);
    mk_net_accept_revocations();
    etimer_set(&pause, node_id * 5 * CLOCK_SECOND);
    for (;;) {
        PROCESS_WAIT_UNTIL(etimer_expired(&pause));
        etimer_set(&pause, PERIOD);
        printf("sending %d\n", ++number);
        NETSTACK_NETWORK.output(node_id == HUB ? NULL : &hub);
    }
    PROCESS_END();
}
