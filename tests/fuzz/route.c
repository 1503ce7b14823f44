/*
 * Routing and the gateway's room, under any packets from any neighbour and any verdicts of the MAC.
 * Nothing too long for a frame is sent, and the messages that wait come out as they went in. A node
 * with nothing to send up is not held up, which would keep its radio awake.
 */
#include <string.h>

#include "fuzz.h"
#include "mk_gateway_private.h"

static script in;
static mac_callback_t awaited;
static void *its_argument;
static unsigned added, removed;

clock_time_t clock_time(void)
{
    return 0;
}

unsigned long clock_seconds(void)
{
    return 100;
}

void mk_net_send_at_once(mac_callback_t callback, void *argument)
{
    REQUIRE(packetbuf_totlen() > 0 && packetbuf_totlen() <= MK_NET_MAX_PAYLOAD);
    if (awaited != NULL || next(&in) > 200) {
        callback(argument, awaited != NULL ? MAC_TX_QUEUE_FULL : MAC_TX_ERR, 0);
    } else {
        awaited = callback;
        its_argument = argument;
    }
}

bool mk_net_keyed_neighbour(unsigned index, linkaddr_t *neighbour)
{
    *neighbour = (linkaddr_t){{2, [7] = (uint8_t)(index + 1)}};
    return index < 4;
}

bool mk_net_recall(uint16_t number, linkaddr_t *address)
{
    *address = (linkaddr_t){{2, [7] = 9}};
    return number == 9;
}

void mk_net_set_room(uint8_t packets, uint8_t least_len)
{
    REQUIRE(packets <= 1 && least_len > sizeof(mk_route_advert));
}

void mk_net_open_port(void)
{
}

void mk_net_serve_port(process_event_t event, const void *data)
{
    (void)event, (void)data;
}

bool mk_gateway_is_linked(void)
{
    return true;
}

/* cppcheck-suppress constParameter */
void mk_gateway_take(uint8_t *body, uint8_t len)
{
    REQUIRE(len > 0 && (lies_in(body, len, packetbuf_dataptr(), packetbuf_datalen()) ||
                        lies_in(body, len, mk_port_line(), mk_port_line_size())));
}

static void at_sink(uint16_t origin, uint8_t hops, const uint8_t *payload, uint8_t len)
{
    (void)origin, (void)hops;
    REQUIRE(node_id == 1 && lies_in(payload, len, packetbuf_hdrptr(), PACKETBUF_SIZE));
}

static void fill_packetbuf(void)
{
    linkaddr_t from = {{2, [7] = next(&in) % 5}}, to = {{next(&in) ? 0 : 2}};
    uint8_t packet[MK_NET_MAX_PAYLOAD], len = next(&in) % (sizeof packet + 1);

    for (int i = 0; i < len; i++)
        packet[i] = next(&in);
    if (len > 0)
        packet[0] = MK_ROUTE_ADVERT + packet[0] % 5;
    packetbuf_copyfrom(packet, len);
    packetbuf_set_addr(PACKETBUF_ADDR_SENDER, &from);
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &to);
}

/* A message's length and bytes follow from its number. */
static uint8_t make_message(uint8_t *message, unsigned number)
{
    memset(message, (uint8_t)number, MK_GATEWAY_MAX_PAYLOAD);
    return number % 2 ? MK_GATEWAY_MAX_PAYLOAD : number % (MK_GATEWAY_MAX_PAYLOAD + 1);
}

static void check_oldest(void)
{
    uint8_t expected[MK_GATEWAY_MAX_PAYLOAD], len;
    const uint8_t *oldest = mk_gateway_room_oldest(&len);

    REQUIRE((oldest != NULL) == (added > removed));
    if (oldest != NULL) {
        REQUIRE(len == make_message(expected, removed++) && memcmp(oldest, expected, len) == 0);
        mk_gateway_room_remove_oldest();
    }
}

static void act(uint8_t deed)
{
    mac_callback_t callback = awaited;
    uint8_t message[MK_GATEWAY_MAX_PAYLOAD];

    if (deed == 0) {
        fill_packetbuf();
        mk_route_claim();
    } else if (deed == 1 && callback != NULL) {
        awaited = NULL;
        callback(its_argument, next(&in) % (MAC_TX_QUEUE_FULL + 1), next(&in));
    } else if (deed == 2) {
        mk_route_parent_tick();
        mk_route_forward_tick();
    } else if (deed == 3) {
        fill_packetbuf();
        mk_route_send(packetbuf_dataptr(), packetbuf_datalen());
    } else if (deed == 4) {
        bool is_added = mk_gateway_room_add(message, make_message(message, added));

        REQUIRE(is_added || added - removed >= 4);
        added += is_added;
    } else if (deed == 5) {
        check_oldest();
    } else if (deed == 6 && node_id == 1) {
        mk_gateway_room_keep_line();
        for (int i = 0; i < mk_port_line_size(); i++)
            mk_port_line()[i] = next(&in);
        mk_route_send_down(mk_port_line() + 2, next(&in) % (MK_ROUTE_DOWN_MAX + 1));
    }
}

/* Routing's state is static, and so carries over from one input to the next. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    in = (script){bytes, len};
    node_id = 1 + next(&in) % 2;
    mk_route_forward_to(at_sink);
    while (in.left) {
        act(next(&in) % 7);
        REQUIRE(!mk_route_is_held_up() || mk_route_queue_oldest(false) != NULL);
    }
    return 0;
}
