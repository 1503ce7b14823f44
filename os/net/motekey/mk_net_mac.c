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
#include "protocols/link/frame.h"
#include "protocols/link/ieee802154.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

_Static_assert(PACKETBUF_SIZE >= MK_LINK_MAX_FRAME, "packetbuf must hold the link's frames");

#ifndef NETSTACK_NAME
#define NETSTACK_NAME(text) text
#endif

/* As mk_net_set_room() was last told, with the length of a whole frame. An interrupt reads them.
 * They are not volatile, so that they are constants in an image that never sets them. */
static uint8_t room = UINT8_MAX, least_length;

MK_NET_HOOK bool mk_route_claim(void)
{
    return false;
}

MK_NET_HOOK bool mk_route_makes_room(const uint8_t *source, uint8_t len)
{
    (void)source;
    (void)len;
    return false;
}

MK_NET_HOOK void mk_route_escape(void)
{
}

MK_NET_HOOK void mk_gateway_boot(void)
{
}

static void send(mac_callback_t callback, void *argument)
{
    mk_route_escape();
    if (packetbuf_totlen() > MK_LINK_MAX_PAYLOAD) {
        LOG_ERR("not sent: the payload is over %u bytes\n", (unsigned)MK_LINK_MAX_PAYLOAD);
        mac_call_sent_callback(callback, argument, MAC_TX_ERR_FATAL, 0);
        return;
    }
    mk_net_send(callback, argument);
    mk_net_stir();
}

void mk_net_set_room(uint8_t packets, uint8_t least_len)
{
    least_length = MK_LINK_PAYLOAD_OFFSET + MIN(least_len, MK_LINK_MAX_PAYLOAD) + MK_LINK_MIC_SIZE;
    __asm__ volatile("" : : : "memory"); /* in this order */
    room = packets;
}

/* Each of the frames `ahead` of it may take a place first. */
static bool lacks_room_for(const uint8_t *frame, uint8_t length, uint8_t ahead)
{
    return ahead >= room && length >= least_length && (frame[0] & MK_FRAME_SECURED) &&
           mk_link_holds_data(frame) &&
           !mk_route_makes_room(frame + MK_LINK_UNICAST_HEADER_SIZE - LINKADDR_SIZE,
                                length - MK_LINK_PAYLOAD_OFFSET - MK_LINK_MIC_SIZE);
}

static bool has_key_for(const uint8_t *frame, uint8_t length)
{
    return mk_net_joined && mk_link_would_take(&mk_net.link, frame, length);
}

#if CSMA_IS_MOTEKEYS
mac_rx_verdict mac_screen(const uint8_t *frame, uint8_t length, uint8_t ahead)
{
    if (lacks_room_for(frame, length, ahead)) {
        return MAC_RX_REFUSE;
    }
    return has_key_for(frame, length) ? MAC_RX_ACKNOWLEDGE : MAC_RX_SILENT;
}
#endif

/* For boards whose radio driver leaves this to the MAC. False if the frame is refused. */
static bool acknowledge(const uint8_t *frame, uint8_t length)
{
    mk_net_note_destination();
    if (!(frame[0] & MK_FRAME_ACK_REQUEST) ||
        !linkaddr_cmp(packetbuf_addr(PACKETBUF_ADDR_RECEIVER), &linkaddr_node_addr)) {
        return true;
    }
    if (lacks_room_for(frame, length, 0)) {
        return false;
    }
    if (has_key_for(frame, length)) {
        uint8_t ack[CSMA_ACK_LEN] = {MK_FRAME_ACK, 0, frame[MK_FRAME_SEQUENCE_AT]};
        NETSTACK_RADIO.send(ack, sizeof ack);
    }
    return true;
}

MK_NET_APART static void note_addresses(const mk_link_data *data)
{
    linkaddr_t address;
    memcpy(address.u8, data->source, LINKADDR_SIZE);
    packetbuf_set_addr(PACKETBUF_ADDR_SENDER, &address);
    memset(&address, 0, sizeof address);
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, data->broadcast ? &address : &linkaddr_node_addr);
}

static void input(void)
{
    uint8_t *frame = packetbuf_dataptr();
    if (packetbuf_datalen() == CSMA_ACK_LEN) {
        csma_driver.input();
        return;
    }
    if (!mk_net_joined || (CSMA_SEND_SOFT_ACK && !acknowledge(frame, packetbuf_datalen()))) {
        return;
    }
    mk_link_data data;
    mk_status status =
        mk_link_receive(&mk_net.link, frame, packetbuf_datalen(), mk_net_now(), &data);
    mk_net_stir();
    if (status == MK_OK && data.payload != NULL) {
        note_addresses(&data);
        packetbuf_hdrreduce(data.payload - frame);
        packetbuf_set_datalen(data.payload_len);
        if (!mk_route_claim()) {
            NETSTACK_NETWORK.input();
        }
    } else if (status == MK_OK && mk_link_says_no_key(frame)) {
        mk_net_drop_futile_frame();
    }
}

#if CSMA_IS_MOTEKEYS
void mac_input(void)
{
    input();
}
#endif

/* The radio stays off until the node has joined. */
static void init(void)
{
    csma_driver.init();
    csma_driver.off();
    process_start(&mk_net_process, NULL);
    mk_gateway_boot();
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
