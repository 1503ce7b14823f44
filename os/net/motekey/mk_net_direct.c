/* The application's packets, in an image with no room for any to wait: each goes now, or fails. */
#include "mk_net_private.h"
#include "net/packetbuf.h"

#if !MK_NET_PACKETS_WAIT

static mac_callback_t senders_callback;

static void packet_left(void *argument, int status, int transmissions)
{
    size_t len;
    if (mk_net_take_back(status, &len)) {
        status = MAC_TX_ERR; /* its receiver is there, but lacks the key */
    }
    /* The link goes first, or an application that always has a next packet would starve it. */
    mk_net_send_own_frame();
    mac_call_sent_callback(senders_callback, argument, status, transmissions);
}

void mk_net_send(mac_callback_t callback, void *argument)
{
    int status = MAC_TX_QUEUE_FULL;
    if (mk_net_can_send(packetbuf_totlen())) {
        if (mk_net_seal()) {
            senders_callback = callback;
            csma_driver.send(packet_left, argument);
            return;
        }
        mk_net_report_no_key();
        status = MAC_TX_ERR;
    }
    mac_call_sent_callback(callback, argument, status, 0);
}

#endif
