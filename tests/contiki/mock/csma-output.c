/* A MAC that sends each frame once, at once. It tells how long it would wait for an answer. */
#include <stdio.h>
#include <stdlib.h>

#include "net/mac/csma/csma.h"
#include "net/packetbuf.h"

rtimer_clock_t board_ack_wait(void)
{
    return atoi(getenv("ACK_WAIT"));
}

__attribute__((constructor)) static void tell_the_wait(void)
{
    printf("ack wait %u\n", (unsigned)CSMA_ACK_WAIT_TIME);
}

static void send(mac_callback_t callback, void *argument)
{
    NETSTACK_RADIO.send(packetbuf_hdrptr(), packetbuf_totlen());
    mac_call_sent_callback(callback, argument, MAC_TX_OK, 1);
}

static void nothing(void)
{
}

static int switched(void)
{
    return 1;
}

const struct mac_driver csma_driver = {
    .init = nothing, .input = nothing, .send = send, .on = switched, .off = switched};
