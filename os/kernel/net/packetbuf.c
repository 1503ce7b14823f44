#include "net/packetbuf.h"

#include <string.h>

#include "sys/cc.h"

static _Alignas(uint32_t) uint8_t bytes[MAX(PACKETBUF_SIZE, PACKETBUF_RADIO_ROOM)];

static struct {
    uint8_t header_length;
    uint8_t data_length;
    packetbuf_attr_t attributes[PACKETBUF_ADDR_SENDER];
    linkaddr_t addresses[2];
} packet;

void packetbuf_clear(void)
{
    memset(&packet, 0, sizeof packet);
}

int packetbuf_copyfrom(const void *data, uint16_t length)
{
    uint8_t taken = MIN(length, PACKETBUF_SIZE);
    memmove(bytes, data, taken);
    packetbuf_clear();
    packet.data_length = taken;
    return taken;
}

int packetbuf_copyto(void *to)
{
    memcpy(to, bytes, packetbuf_totlen());
    return packetbuf_totlen();
}

void *packetbuf_hdrptr(void)
{
    return bytes;
}

void *packetbuf_dataptr(void)
{
    return bytes + packet.header_length;
}

uint8_t packetbuf_hdrlen(void)
{
    return packet.header_length;
}

uint16_t packetbuf_datalen(void)
{
    return packet.data_length;
}

uint16_t packetbuf_totlen(void)
{
    return packet.header_length + packet.data_length;
}

void packetbuf_set_datalen(uint16_t length)
{
    uint8_t room = PACKETBUF_SIZE - packet.header_length;
    packet.data_length = MIN(length, room);
}

int packetbuf_hdralloc(int size)
{
    if ((unsigned)size > PACKETBUF_SIZE - packetbuf_totlen()) {
        return 0;
    }
    memmove(bytes + size, bytes, packetbuf_totlen());
    packet.header_length += size;
    return 1;
}

int packetbuf_hdrreduce(int size)
{
    if ((unsigned)size > packet.data_length) {
        return 0;
    }
    packet.header_length += size;
    packet.data_length -= size;
    return 1;
}

packetbuf_attr_t packetbuf_attr(uint8_t type)
{
    return packet.attributes[type];
}

void packetbuf_set_attr(uint8_t type, packetbuf_attr_t value)
{
    packet.attributes[type] = value;
}

const linkaddr_t *packetbuf_addr(uint8_t type)
{
    return &packet.addresses[type - PACKETBUF_ADDR_SENDER];
}

void packetbuf_set_addr(uint8_t type, const linkaddr_t *address)
{
    linkaddr_copy(&packet.addresses[type - PACKETBUF_ADDR_SENDER], address);
}

bool packetbuf_holds_broadcast(void)
{
    const linkaddr_t *receiver = packetbuf_addr(PACKETBUF_ADDR_RECEIVER);
    uint8_t bits = 0;
    for (uint8_t i = 0; i < LINKADDR_SIZE; i++) {
        bits |= receiver->u8[i];
    }
    return bits == 0; /* as linkaddr_null is, which would take RAM */
}
