/* The link's memory and clock, and what applications may ask of it. */
#include <string.h>

#include "mk_net_board.h"
#include "mk_net_private.h"
#include "protocols/credentials/address.h"
#include "protocols/credentials/store_seed.h"
#include "protocols/link/records.h"

mk_net_memory mk_net;
mk_net_table mk_net_neighbours;
bool mk_net_joined, mk_net_is_held_up;
const uint8_t *mk_net_newest;

/* 128 of the MICAz's ticks are 125 ms. So one byte, which counts the clock's half turns, extends it
 * until the milliseconds wrap. */
static uint32_t now_at_1024_hz(uint32_t ticks)
{
    static uint8_t halves;
    halves += (halves ^ ticks >> 31) & 1;
    uint32_t eighths = (uint32_t)halves << 24 | ticks << 1 >> 8;
    return eighths * 125 + ((uint8_t)ticks % 128 * 125u >> 7);
}

uint32_t mk_net_now(void)
{
    if (CLOCK_SECOND == 1024 && sizeof(clock_time_t) == sizeof(uint32_t)) {
        return now_at_1024_hz(clock_time());
    }
    static clock_time_t mark; /* a whole second, in ticks and in milliseconds */
    static uint32_t mark_ms;
    clock_time_t elapsed = clock_time() - mark;
    if (elapsed >= CLOCK_SECOND) {
        mark += elapsed - elapsed % CLOCK_SECOND;
        mark_ms += elapsed / CLOCK_SECOND * 1000;
    }
    /* Every step asks, and an 8-bit processor shifts quickly only by whole bytes. */
    return mark_ms + (elapsed % CLOCK_SECOND * ((1000UL << 16) / CLOCK_SECOND) >> 16);
}

bool mk_net_is_keyed(const linkaddr_t *neighbour)
{
    return mk_net_joined && neighbour != NULL && mk_link_is_keyed(&mk_net.link, neighbour->u8);
}

bool mk_net_keyed_neighbour(unsigned index, linkaddr_t *neighbour)
{
    const uint8_t *address = NULL;
    if (mk_net_joined && index < MK_CONF_NEIGHBOURS + 1) {
        address = mk_link_keyed_neighbour(&mk_net.link, index);
    }
    if (address != NULL) {
        memcpy(neighbour->u8, address, LINKADDR_SIZE);
    }
    return address != NULL;
}

bool mk_net_newest_neighbour(linkaddr_t *neighbour)
{
    bool is_keyed = mk_net_newest != NULL && mk_link_is_keyed(&mk_net.link, mk_net_newest);
    if (is_keyed) {
        memcpy(neighbour->u8, mk_net_newest, LINKADDR_SIZE);
    }
    return is_keyed;
}

bool mk_net_recall(uint16_t number, linkaddr_t *address)
{
    for (uint8_t index = 0; mk_net_joined && index < mk_net.link.records.count; index++) {
        if (mk_records_address(&mk_net.link, index, address->u8) &&
            mk_address_number(address->u8) == number) {
            return true;
        }
    }
    return false;
}

void mk_net_add_noise(const void *bytes, size_t len)
{
    if (!mk_net_joined) {
        mk_store_mix_in(&mk_net.boot.hash, mk_net.boot.noise, bytes, len);
    }
}

void *mk_net_sample_room(void)
{
    return mk_net.boot.samples;
}
