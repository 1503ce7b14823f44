/* The MAC driver. As motekey's does, it hands CSMA whole frames, through an empty framer. */
#include <string.h>

#include "baseline.h"
#include "mk_net_routing.h"
#include "net/mac/csma/csma.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

_Static_assert(PACKETBUF_SIZE >= MK_LINK_MAX_FRAME, "packetbuf must hold the longest frame");

/* The unicast frames in CSMA's queue, which cannot hold more. A free place has no destination. */
static struct unicast {
    linkaddr_t destination;
    mac_callback_t callback;
    void *argument;
} unicasts[CSMA_CONF_QUEUE_BYTES / MK_LINK_UNICAST_HEADER_SIZE + 1];

static bool has_identity;

static void unicast_left(void *place, int status, int transmissions)
{
    struct unicast left = *(struct unicast *)place;
    ((struct unicast *)place)->destination = linkaddr_null;
    if ((status == MAC_TX_OK || status == MAC_TX_NOACK) &&
        baseline_answered(&left.destination, status == MAC_TX_OK)) {
        baseline_hello_call();
    }
    mac_call_sent_callback(left.callback, left.argument, status, transmissions);
}

/* Turns the payload in packetbuf into a frame. Gives MAC_TX_OK, or why it cannot go. */
static int seal(const uint8_t *destination)
{
    uint16_t payload_len = packetbuf_totlen();
    if (payload_len > MK_NET_MAX_PAYLOAD) {
        LOG_ERR("not sent: the payload is over %u bytes\n", (unsigned)MK_NET_MAX_PAYLOAD);
        return MAC_TX_ERR_FATAL;
    }
    uint8_t len =
        has_identity ? baseline_seal(packetbuf_hdrptr(), payload_len, destination, false) : 0;
    if (len == 0) {
        baseline_counters.no_key++;
        return MAC_TX_ERR;
    }
    baseline_counters.sent++;
    packetbuf_set_datalen(len - packetbuf_hdrlen());
    return MAC_TX_OK;
}

void mk_net_send_at_once(mac_callback_t callback, void *argument)
{
    const linkaddr_t *destination = packetbuf_addr(PACKETBUF_ADDR_RECEIVER);
    int status = seal(packetbuf_holds_broadcast() ? NULL : destination->u8);
    if (status != MAC_TX_OK) {
        mac_call_sent_callback(callback, argument, status, 0);
    } else if (packetbuf_holds_broadcast()) {
        csma_driver.send(callback, argument);
    } else {
        struct unicast *place = unicasts;
        while (!linkaddr_cmp(&place->destination, &linkaddr_null)) {
            place++;
        }
        *place = (struct unicast){*destination, callback, argument};
        csma_driver.send(unicast_left, place);
    }
}

MK_NET_HOOK bool mk_route_claim(void)
{
    return false;
}

MK_NET_HOOK void mk_route_escape(void)
{
}

static void send(mac_callback_t callback, void *argument)
{
    mk_route_escape();
    mk_net_send_at_once(callback, argument);
}

static volatile uint8_t room = UINT8_MAX, least_length;

void mk_net_set_room(uint8_t packets, uint8_t least_len)
{
    least_length = baseline_unicast_overhead + MIN(least_len, MK_NET_MAX_PAYLOAD);
    room = packets;
}

/* Every unicast frame is the application's, and none lacks its key. */
mac_rx_verdict mac_screen(const uint8_t *frame, uint8_t length, uint8_t ahead)
{
    (void)frame;
    return ahead >= room && length >= least_length ? MAC_RX_REFUSE : MAC_RX_ACKNOWLEDGE;
}

bool mac_compute(void)
{
    return false;
}

static void take_hello(const linkaddr_t *source, uint32_t freshness, uint8_t kind)
{
    if (baseline_heard(source, freshness, kind == BASELINE_CALL_ALL) && kind != BASELINE_ANSWER) {
        baseline_hello_answer();
    }
}

void mac_input(void)
{
    uint8_t *frame = packetbuf_dataptr();
    mk_link_header header;
    bool hello;
    if (packetbuf_datalen() == CSMA_ACK_LEN) {
        csma_driver.input();
        return;
    }
    if (!has_identity || !baseline_read(&header, &hello, frame, packetbuf_datalen())) {
        return;
    }
    linkaddr_t source;
    memcpy(source.u8, header.source, LINKADDR_SIZE);
    const struct baseline_neighbour *known = baseline_find(&source);
    uint32_t freshness = known != NULL ? known->freshness : 0;
    mk_status status = baseline_open(&header, frame, &freshness);
    if (status == MK_ERR_REPLAY) {
        baseline_counters.replayed++;
    } else if (status != MK_OK) {
        baseline_counters.unauthentic++;
    } else if (!hello) {
        baseline_heard(&source, freshness, false);
        baseline_counters.delivered++;
        packetbuf_set_addr(PACKETBUF_ADDR_SENDER, &source);
        packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER,
                           header.broadcast ? &linkaddr_null : &linkaddr_node_addr);
        packetbuf_hdrreduce(header.size);
        packetbuf_set_datalen(header.payload_len);
        if (!mk_route_claim()) {
            NETSTACK_NETWORK.input();
        }
    } else if (header.payload_len > 0) {
        take_hello(&source, freshness, frame[header.size]);
    }
}

static void init(void)
{
    mk_store_identity identity;
    csma_driver.init();
    csma_driver.off();
    has_identity = baseline_take_identity(&identity);
    if (!has_identity) {
        LOG_ERR("not joining: no keys\n");
        return;
    }
    LOG_INFO("ready address=");
    LOG_INFO_BYTES(identity.address, LINKADDR_SIZE);
    LOG_INFO_(" pan=%04x security=", (unsigned)identity.pan_id);
    baseline_security_start(&identity);
    csma_driver.on();
    baseline_hello_call();
}

static int on(void)
{
    return !has_identity || csma_driver.on();
}

static int off(void)
{
    return csma_driver.off();
}

static int max_payload(void)
{
    return MK_NET_MAX_PAYLOAD;
}

const MK_ROM struct mac_driver mk_net_mac_driver = {
    NETSTACK_NAME("baseline"), init, send, mac_input, on, off, max_payload};

static int adds_nothing(void)
{
    return 0;
}

static int parses_nothing(void)
{
    return FRAMER_FAILED;
}

const MK_ROM struct framer mk_net_framer = {adds_nothing, adds_nothing, parses_nothing};
