/*
 * One array serves three needs, since a node seldom has them all at once:
 *
 *   | entries, oldest first | names of packets that have come, newest first | lent out |
 */
#include <string.h>

#include "mk_route_private.h"

#define LONGEST_ENTRY (MK_ROUTE_OVERHEAD + MK_CONF_ROUTE_PAYLOAD)

/* What packets from below leave free, for this node's own and for those that go down. */
#define RESERVED                  (MK_CONF_ROUTE_BYTES / 4)
#define RESERVED_FOR_CONFIRMATION 36

#define NAME_SIZE 4

_Static_assert(MK_CONF_ROUTE_BYTES >= RESERVED + LONGEST_ENTRY,
               "MK_CONF_ROUTE_BYTES holds a packet, and a quarter is to spare");

static uint8_t bytes[MK_CONF_ROUTE_BYTES];
static mk_route_length used, lent;
static uint8_t longest_down;

MK_NET_HOOK bool mk_gateway_is_linked(void)
{
    return false;
}

#define EACH_ENTRY(entry)                                                                          \
    for (mk_route_entry *entry = (mk_route_entry *)bytes; (uint8_t *)entry < bytes + used;         \
         entry = (mk_route_entry *)(entry->bytes + entry->len))

static mk_route_length room(void)
{
    return sizeof bytes - lent - used;
}

/* Packets have many lengths, and the room may be no more than one. So the MAC refuses just those
 * that do not fit. An empty queue keeps nothing free, or a node with many messages would cut its
 * children off. The sink queues none that comes up. */
static void tell_room_with_gateway(void)
{
    mk_route_length left = room(), for_down = sizeof bytes - lent;
    EACH_ENTRY (entry) {
        for_down -= entry->goes_down ? sizeof *entry + entry->len : 0;
    }
    longest_down = MIN(for_down, UINT8_MAX);
    if (used > 0) {
        left -= MIN(left, RESERVED_FOR_CONFIRMATION);
    }
    bool takes_any = left >= LONGEST_ENTRY || mk_route_is_sink();
    mk_net_set_room(takes_any,
                    takes_any ? MK_NET_MAX_PAYLOAD : MAX(left + 2u, sizeof(mk_route_up)));
}

void mk_route_queue_tell_room(void)
{
    uint8_t packets = 0;
    if (mk_gateway_is_linked()) {
        tell_room_with_gateway();
        return;
    }
    for (mk_route_length left = room(); left >= RESERVED + LONGEST_ENTRY && packets < UINT8_MAX - 1;
         left -= LONGEST_ENTRY) {
        packets++;
    }
    mk_net_set_room(packets, sizeof(mk_route_up));
}

bool mk_route_queue_can_take_down(uint8_t len)
{
    return len < longest_down;
}

/* The oldest names fall off the end. */
static uint8_t *push_names(uint8_t count)
{
    memmove(bytes + used + count, bytes + used, room() - count);
    return bytes + used;
}

uint8_t *mk_route_queue_add(bool goes_down, uint8_t len)
{
    if (len >= room()) {
        return NULL;
    }
    mk_route_entry *entry = (mk_route_entry *)push_names(sizeof *entry + len);
    *entry = (mk_route_entry){len, goes_down};
    used += sizeof *entry + len;
    mk_route_queue_tell_room();
    return entry->bytes;
}

mk_route_entry *mk_route_queue_oldest(bool goes_down)
{
    EACH_ENTRY (entry) {
        if (entry->goes_down == goes_down) {
            return entry;
        }
    }
    return NULL;
}

/* A loan may have taken it. */
void mk_route_queue_remove_oldest(bool goes_down)
{
    mk_route_entry *entry = mk_route_queue_oldest(goes_down);
    if (entry != NULL) {
        const uint8_t *next = entry->bytes + entry->len;
        used -= sizeof *entry + entry->len;
        memmove(entry, next, bytes + sizeof bytes - lent - next);
        mk_route_queue_tell_room();
    }
}

bool mk_route_queue_holds_own(void)
{
    EACH_ENTRY (entry) {
        if (!entry->goes_down && entry->bytes[offsetof(mk_route_label, hops)] == 0) {
            return true;
        }
    }
    return false;
}

/* One that comes back to a relay with more hops has been round a loop. As the only copy it must go
 * on, so there its hops are a part of its name. */
static void make_name(uint8_t name[NAME_SIZE], const mk_route_label *label)
{
    memcpy(name, label, NAME_SIZE);
    if (!mk_route_is_sink()) {
        name[offsetof(mk_route_label, sequence)] += label->hops;
    }
}

bool mk_route_queue_remembers(const mk_route_label *label)
{
    uint8_t name[NAME_SIZE];
    make_name(name, label);
    const uint8_t *each = bytes + used;
    for (mk_route_length left = room() / NAME_SIZE; left > 0; left--, each += NAME_SIZE) {
        if (memcmp(each, name, NAME_SIZE) == 0) {
            return true;
        }
    }
    return false;
}

void mk_route_queue_remember(const mk_route_label *label)
{
    if (room() >= NAME_SIZE) {
        make_name(push_names(NAME_SIZE), label);
    }
}

uint8_t *mk_route_queue_end(void)
{
    return bytes + sizeof bytes;
}

void mk_route_queue_lend(mk_route_length count)
{
    EACH_ENTRY (entry) {
        if (entry->bytes + entry->len > bytes + sizeof bytes - count) {
            used = (uint8_t *)entry - bytes;
            break;
        }
    }
    lent = count;
    mk_route_queue_tell_room();
}
