/* Packets that go now, or fail: routing's, and the application's if it has no room for any to wait.
 */
#include "mk_net_private.h"
#include "net/packetbuf.h"

static mac_callback_t senders_callback;

static void packet_left(void *argument, int status, int transmissions)
{
    size_t len;
    mac_callback_t callback = senders_callback;
    mk_net_forbid_followers(false);
    if (mk_net_take_back(status, &len)) {
        status = MAC_TX_ERR; /* its receiver is there, but lacks the key */
    }
    /* These go first, or a sender that always has a next packet would starve them. */
    mk_net_send_own_frame();
    mk_net_waiting_serve();
    mac_call_sent_callback(callback, argument, status, transmissions);
}

void mk_net_send_at_once(mac_callback_t callback, void *argument)
{
    int status = MAC_TX_QUEUE_FULL;
    mk_net_stir();
    if (mk_net_can_send(packetbuf_totlen())) {
        if (mk_net_seal()) {
            senders_callback = callback;
            mk_net_forbid_followers(true);
            csma_driver.send(packet_left, argument);
            return;
        }
        mk_net_report_no_key();
        status = MAC_TX_ERR;
    }
    mac_call_sent_callback(callback, argument, status, 0);
}
