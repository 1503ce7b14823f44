/* Greets each keyed neighbour in turn. All that it sends and receives is encrypted and authentic.
 */
#include "contiki.h"
#include "mk_net.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"

#include "sys/log.h"
#define LOG_MODULE "ping"
#define LOG_LEVEL  LOG_LEVEL_INFO

PROCESS(ping_process, "ping");
AUTOSTART_PROCESSES(&ping_process);

static void received(const void *data, uint16_t len, const linkaddr_t *from, const linkaddr_t *to)
{
    if (len == 1) {
        LOG_INFO("ping %u from ", *(const uint8_t *)data);
        LOG_INFO_LLADDR(from);
        LOG_INFO_("\n");
    }
}

PROCESS_THREAD(ping_process, ev, data)
{
    static struct etimer timer;
    static uint8_t count, turn;
    linkaddr_t neighbour;

    PROCESS_BEGIN();
    nullnet_set_input_callback(received);
    nullnet_buf = &count;
    nullnet_len = 1;
    for (etimer_set(&timer, 2 * CLOCK_SECOND);; etimer_reset(&timer)) {
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        if (mk_net_keyed_neighbour(++turn, &neighbour) ||
            mk_net_keyed_neighbour(turn = 0, &neighbour)) {
            count++;
            LOG_INFO("sending %u\n", count);
            NETSTACK_NETWORK.output(&neighbour);
        }
    }
    PROCESS_END();
}
