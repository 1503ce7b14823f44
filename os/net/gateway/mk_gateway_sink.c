/* The sink passes packets between routing and its port, and opens none but its own. */
#include "mk_gateway_private.h"

#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* Not at boot, since a node may get its identity later. */
void mk_gateway_sink_turn(void)
{
    if (mk_route_is_sink()) {
        mk_gateway_room_keep_line();
    }
}

void mk_gateway_print(uint16_t origin, uint8_t hops, const uint8_t *payload, uint8_t len)
{
    LOG_INFO("up node=%u hops=%u bytes=", (unsigned)origin, (unsigned)hops);
    LOG_INFO_BYTES(payload, len);
    LOG_INFO_("\n");
}

bool mk_port_take_packet(uint8_t *packet, uint8_t len)
{
    bool is_taken = mk_route_send_down(packet, len);
    LOG_INFO("down sink=%u taken=%u", (unsigned)node_id, (unsigned)is_taken);
    return true;
}
