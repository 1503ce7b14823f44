#include <string.h>

#include "mk_gateway_private.h"
#include "protocols/link/credentials.h"

#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* What goes up: the parent's number, and the uplink's body. */
typedef struct {
    uint8_t parent[2];
    uint8_t body[MK_UPLINK_MAX_BODY];
} packet;

_Static_assert(sizeof(packet) + sizeof(mk_route_up) == MK_NET_MAX_PAYLOAD, "it fills a frame");
_Static_assert(MK_GATEWAY_MAX_PAYLOAD == MK_UPLINK_MAX_PAYLOAD, "the two agree");

static mk_uplink uplink;
static void (*input_callback)(const void *data, uint8_t len);

static uint8_t request; /* the mk_uplink_request that awaits its confirmation, or 0 */
static uint16_t number; /* of the oldest message */

bool mk_gateway_is_linked(void)
{
    return true;
}

#if !MK_ANY_CONFIG
bool mk_node_has_gateway(void)
{
    return true;
}
#endif

bool mk_gateway_send(const void *data, uint8_t len)
{
    if (len > MK_GATEWAY_MAX_PAYLOAD) {
        LOG_ERR("not sent: the message is over %u bytes\n", (unsigned)MK_GATEWAY_MAX_PAYLOAD);
        return false;
    }
    mk_route_stir();
    return mk_gateway_room_add(data, len);
}

void mk_gateway_set_input_callback(void (*callback)(const void *data, uint8_t len))
{
    input_callback = callback;
}

void mk_gateway_stir(void)
{
    mk_route_stir();
}

void mk_gateway_note_parent(void)
{
    mk_uplink_hurry(&uplink);
    mk_gateway_report_change();
}

static bool can_run(void)
{
    return mk_net_joined && mk_credentials_are_certificates(&mk_net.link);
}

/* A copy, since the callback may send, and may cast it to a structure. */
MK_NET_APART static void hand_over(mk_uplink_command command)
{
    _Alignas(uint32_t) uint8_t copy[MK_GATEWAY_MAX_PAYLOAD + 1] = {0};
    memcpy(copy, command.bytes, command.len);
    input_callback(copy, command.len);
}

void mk_gateway_take(uint8_t *body, uint8_t len)
{
    mk_uplink_command command;
    if (!can_run()) {
        return;
    }
    mk_uplink_news news = mk_uplink_receive(&uplink, &mk_net.link, body, len, clock_seconds(),
                                            input_callback != NULL ? &command : NULL);
    if (news == MK_UPLINK_COMMAND) {
        hand_over(command);
    } else if (news == MK_UPLINK_CONFIRMED) {
        if (request == MK_UPLINK_MESSAGE) {
            mk_gateway_room_remove_oldest();
            number++;
        }
        request = 0;
    }
    mk_route_stir();
}

void mk_gateway_boot(void)
{
    mk_route_boot();
}

bool mk_gateway_step(void)
{
    mk_uplink_news news = can_run() ? mk_uplink_step(&uplink, &mk_net.link) : MK_UPLINK_NOTHING;
    if (news == MK_UPLINK_KEYED) {
        LOG_INFO("gateway keyed serial=%u\n", (unsigned)uplink.context.serial);
        mk_gateway_report_soon();
    } else if (news == MK_UPLINK_REFUSED) {
        LOG_WARN("gateway handshake refused\n");
    }
    if (news != MK_UPLINK_NOTHING && !mk_uplink_has_work(&uplink)) {
        mk_route_stir();
    }
    return news != MK_UPLINK_NOTHING;
}

static uint8_t write_request(uint8_t *body)
{
    uint8_t len;
    const uint8_t *message = mk_gateway_room_oldest(&len);
    if (request == 0 && !mk_gateway_report_is_due() && message == NULL) {
        return 0;
    }
    uint8_t *end = mk_uplink_begin_request(&uplink, body, clock_seconds());
    if (end == NULL) {
        return 0;
    }
    if (request == 0 && mk_gateway_report_is_due()) {
        request = MK_UPLINK_REPORT;
        mk_gateway_report_begin();
    } else if (request == 0) {
        request = MK_UPLINK_MESSAGE;
    }
    if (request == MK_UPLINK_REPORT) {
        end = mk_gateway_report_write(end, body + MK_UPLINK_MAX_BODY - MK_OSCORE_TAG_SIZE);
    } else {
        mk_route_put(end, number);
        memcpy(end + sizeof number, message, len);
        end += sizeof number + len;
    }
    return mk_uplink_seal_request(&uplink, body, request, end);
}

/* One at a time, so that tries do not pile up behind a parent that is away. */
MK_NET_APART static void queue_next(void)
{
    packet out;
    if (!mk_route_is_known() || mk_route_queue_holds_own()) {
        return;
    }
    uint8_t len = mk_uplink_poll(&uplink, &mk_net.link, out.body, clock_seconds());
    if (len == 0) {
        len = write_request(out.body);
    }
    mk_route_put(out.parent, mk_gateway_parent());
    if (len > 0 && mk_route_queue_own(&out, sizeof out.parent + len)) {
        mk_uplink_note_sent(&uplink, &mk_net.link, out.body, mk_route_hops);
    }
}

static void tick(void)
{
    mk_gateway_radio_tick(mk_uplink_is_keyed(&uplink));
    mk_gateway_report_tick();
    if (mk_uplink_tick(&uplink, &mk_net.link, mk_route_hops, mk_route_queue_holds_own()) ==
        MK_UPLINK_TIMEOUT) {
        LOG_WARN("gateway handshake timed out, over %u hops\n", (unsigned)mk_route_hops);
        mk_net_stir();
    }
}

void mk_gateway_turn(bool is_tick)
{
    mk_gateway_sink_turn();
    if (!can_run()) {
        if (mk_net_joined && is_tick && clock_seconds() % 64 == 0) {
            LOG_ERR("no gateway: this node has no certificate\n");
        }
        return;
    }
    if (is_tick) {
        tick();
    }
    if (mk_uplink_has_work(&uplink)) {
        mk_net_stir();
    }
    queue_next();
    mk_route_send_next();
}
