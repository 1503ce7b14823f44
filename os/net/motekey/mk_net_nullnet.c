#include "mk_net_nullnet.h"

#include <string.h>

#include "mk_net_private.h"
#include "net/packetbuf.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

_Static_assert(_Alignof(linkaddr_t) <= _Alignof(uint16_t), "the link's addresses must serve");

/* The last payload, then zeros: it may be read as text, or cast to a structure. */
static _Alignas(uint32_t) uint8_t received[MK_LINK_MAX_PAYLOAD + 1];

static const linkaddr_t *lasting(const linkaddr_t *sender)
{
    const void *copy = mk_link_lasting_address(&mk_net.link, sender->u8);
    return copy != NULL ? copy : sender;
}

void mk_net_nullnet_deliver(nullnet_input_callback callback)
{
    uint16_t len = packetbuf_datalen();
    if (callback == NULL || len > MK_LINK_MAX_PAYLOAD) {
        return;
    }
    memset(received, 0, sizeof received);
    memcpy(received, packetbuf_dataptr(), len);
    callback(received, len, lasting(packetbuf_addr(PACKETBUF_ADDR_SENDER)),
             packetbuf_holds_broadcast() ? &linkaddr_null : &linkaddr_node_addr);
}

static bool lies_in(const void *pointer, const void *start, size_t size)
{
    return (uintptr_t)pointer - (uintptr_t)start < size;
}

/* Whether a null address at this place is what clearing has left, and not the application's wish.
 */
static bool was_cleared(const linkaddr_t *given)
{
    const linkaddr_t *sender = packetbuf_addr(PACKETBUF_ADDR_SENDER);
    if (given == packetbuf_addr(PACKETBUF_ADDR_RECEIVER) ||
        lies_in(given, packetbuf_hdrptr(), PACKETBUF_SIZE)) {
        return !mk_net_is_keyed(sender); /* else packetbuf still holds what was received */
    }
    return given == sender || lies_in(given, &mk_net_neighbours, sizeof mk_net_neighbours);
}

bool mk_net_nullnet_destination(const linkaddr_t *given, linkaddr_t *copy)
{
    linkaddr_copy(copy, given != NULL ? given : &linkaddr_null);
    if (linkaddr_cmp(copy, &linkaddr_null) && was_cleared(given)) {
        LOG_ERR("not sent: the destination is gone\n");
        return false;
    }
    return true;
}
