/*
 * The link layer makes whole frames, header included, since the MIC covers that. So CSMA gets them
 * as its payload, through a framer that adds nothing, and repeats them byte for byte. Frames that
 * come in go straight to the link layer, whose counters also remove the duplicates.
 */
#include <string.h>

#include "crypto/common/rom.h"
#include "mk_net_private.h"
#include "net/mac/csma/csma.h"
#include "net/netstack.h"
#include "net/packetbuf.h"
#include "protocols/link/ieee802154.h"

_Static_assert(PACKETBUF_SIZE >= MK_LINK_MAX_FRAME, "packetbuf must hold the link's frames");

#ifndef NETSTACK_NAME
#define NETSTACK_NAME(text) text
#endif

/* The application's frame that CSMA holds. */
static struct {
    mac_callback_t callback;
    void *argument;
    bool is_out;
} packet;

static void packet_left(void *unused, int status, int transmissions)
{
    (void)unused;
    linkaddr_t receiver = *packetbuf_addr(PACKETBUF_ADDR_RECEIVER);
    if (status == MAC_TX_NOACK) {
        size_t len;
        mk_link_unseal(&mk_net.link, packetbuf_hdrptr(), packetbuf_totlen(), &len, mk_net_now());
    }
    /* The link goes first, or an application that always has a next packet would starve it. */
    mk_net_send_own_frame(&mk_net_process);
    mk_net_stir();
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &receiver);
    packet.is_out = false;
    mac_call_sent_callback(packet.callback, packet.argument, status, transmissions);
}

static void send(mac_callback_t callback, void *argument)
{
    int status = mk_net_seal();
    mk_net_stir();
    if (status != MAC_TX_OK) {
        mac_call_sent_callback(callback, argument, status, 0);
    } else if (packet.is_out) {
        csma_driver.send(callback, argument);
    } else {
        packet.callback = callback;
        packet.argument = argument;
        packet.is_out = true;
        csma_driver.send(packet_left, NULL);
    }
}

static bool has_key_for(const uint8_t *frame, uint8_t length)
{
    return mk_net_joined && mk_link_would_take(&mk_net.link, frame, length);
}

#if CSMA_IS_MOTEKEYS
mac_rx_verdict mac_screen(const uint8_t *frame, uint8_t length, uint8_t ahead)
{
    (void)ahead;
    return has_key_for(frame, length) ? MAC_RX_ACKNOWLEDGE : MAC_RX_SILENT;
}
#endif

/* For boards whose radio driver leaves this to the MAC. */
static void acknowledge(const uint8_t *frame)
{
    mk_net_note_destination();
    if ((frame[0] & MK_FRAME_ACK_REQUEST) &&
        linkaddr_cmp(packetbuf_addr(PACKETBUF_ADDR_RECEIVER), &linkaddr_node_addr) &&
        has_key_for(frame, packetbuf_datalen())) {
        uint8_t ack[CSMA_ACK_LEN] = {MK_FRAME_ACK, 0, frame[MK_FRAME_SEQUENCE_AT]};
        NETSTACK_RADIO.send(ack, sizeof ack);
    }
}

static void input(void)
{
    uint8_t *frame = packetbuf_dataptr();
    if (packetbuf_datalen() == CSMA_ACK_LEN) {
        csma_driver.input();
        return;
    }
    if (!mk_net_joined) {
        return;
    }
    if (CSMA_SEND_SOFT_ACK) {
        acknowledge(frame);
    }
    mk_link_data data;
    mk_status status =
        mk_link_receive(&mk_net.link, frame, packetbuf_datalen(), mk_net_now(), &data);
    mk_net_stir();
    if (status == MK_OK && data.payload != NULL) {
        linkaddr_t source;
        memcpy(source.u8, data.source, LINKADDR_SIZE);
        packetbuf_set_addr(PACKETBUF_ADDR_SENDER, &source);
        packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER,
                           data.broadcast ? &linkaddr_null : &linkaddr_node_addr);
        packetbuf_hdrreduce(data.payload - frame);
        packetbuf_set_datalen(data.payload_len);
        NETSTACK_NETWORK.input();
    }
}

/* The radio stays off until the node has joined. */
static void init(void)
{
    csma_driver.init();
    csma_driver.off();
    process_start(&mk_net_process, NULL);
}

static int max_payload(void)
{
    return MK_LINK_MAX_PAYLOAD;
}

const MK_ROM struct mac_driver mk_net_mac_driver = {
    NETSTACK_NAME("motekey"), init, send, input, mk_net_on, mk_net_off, max_payload};

static int no_header(void)
{
    return 0;
}

/* Nothing reaches the network layer by way of CSMA. */
static int refuse(void)
{
    return FRAMER_FAILED;
}

const MK_ROM struct framer mk_net_framer = {no_header, no_header, refuse};
