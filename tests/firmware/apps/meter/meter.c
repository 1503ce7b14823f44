/* Uses the gateway and NullNet side by side, on any board. It sends each command back. */
#include <stdio.h>

#include "contiki.h"
#include "mk_gateway.h"
#include "net/netstack.h"
#include "net/nullnet/nullnet.h"

#ifdef __AVR__
#include <avr/io.h>
#define STACK_USED ((unsigned)(RAMEND - SP))
#else
#define STACK_USED 0u
#endif

PROCESS(meter_process, "meter");
AUTOSTART_PROCESSES(&meter_process);

static void echo(const void *command, uint8_t len)
{
    printf("command stack=%u\n", STACK_USED);
    mk_gateway_send(command, len);
}

static void hear(const void *data, uint16_t len, const linkaddr_t *from, const linkaddr_t *to)
{
    printf("heard first=%x len=%u\n", *(const uint8_t *)data, len);
}

/* The broadcasts start with each of routing's first bytes in turn, and those beside them. */
PROCESS_THREAD(meter_process, ev, data)
{
    static struct etimer timer;
    static uint8_t packet[8], count;

    PROCESS_BEGIN();
    mk_gateway_set_input_callback(echo);
    nullnet_set_input_callback(hear);
    for (count = 0; mk_gateway_send("forty bytes, the most that a message has", 40);) {
        count++;
    }
    printf("queued %u\n", count);
    for (;;) {
        etimer_set(&timer, 7 * CLOCK_SECOND);
        PROCESS_WAIT_EVENT_UNTIL(etimer_expired(&timer));
        packet[0] = 0x1b + count++ % 6;
        nullnet_buf = packet;
        nullnet_len = sizeof packet;
        NETSTACK_NETWORK.output(NULL);
    }
    PROCESS_END();
}
