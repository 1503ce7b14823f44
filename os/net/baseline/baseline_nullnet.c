/* mk_net_nullnet.h, so that an application's pointers last as long as they do with motekey. */
#include <string.h>

#include "baseline.h"
#include "mk_net_nullnet.h"
#include "net/packetbuf.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

void mk_net_nullnet_deliver(nullnet_input_callback callback)
{
    static uint8_t payload[MK_NET_MAX_PAYLOAD + 1];
    const struct baseline_neighbour *sender = baseline_find(packetbuf_addr(PACKETBUF_ADDR_SENDER));
    uint16_t len = packetbuf_datalen();
    if (callback != NULL && sender != NULL && len < sizeof payload) {
        memcpy(payload, packetbuf_dataptr(), len);
        memset(payload + len, 0, sizeof payload - len);
        callback(payload, len, &sender->address,
                 packetbuf_holds_broadcast() ? &linkaddr_null : &linkaddr_node_addr);
    }
}

bool mk_net_nullnet_destination(const linkaddr_t *given, linkaddr_t *copy)
{
    const linkaddr_t *sender = packetbuf_addr(PACKETBUF_ADDR_SENDER);
    bool in_packet = given == packetbuf_addr(PACKETBUF_ADDR_RECEIVER) ||
                     (uintptr_t)given - (uintptr_t)packetbuf_hdrptr() < PACKETBUF_SIZE;
    /* While its sender is a neighbour, packetbuf still holds what was received. */
    bool was_cleared = in_packet ? baseline_find(sender) == NULL : given == sender;
    *copy = given != NULL ? *given : linkaddr_null;
    if (was_cleared && linkaddr_cmp(copy, &linkaddr_null)) {
        LOG_ERR("not sent: the destination is gone\n");
        return false;
    }
    return true;
}
