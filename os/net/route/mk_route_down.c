/*
 * A packet that goes down carries its path, so no node keeps a table of those below it. Its origin
 * repeats it until it is answered. So it is soon given up here, and never holds the way up for
 * long.
 */
#include <string.h>

#include "mk_route_private.h"

#define NUMBER_SIZE 2

/* A neighbour without a key gets this many seconds to resume its link. */
#define PATIENCE 8

typedef struct {
    uint8_t skip, count;
    uint8_t path[]; /* and then the payload */
} head;

/* The next hop of packets whose path is too long to carry. */
static uint8_t signpost[NUMBER_SIZE];

static uint8_t failures;
static bool rests;

MK_NET_HOOK void mk_gateway_take(uint8_t *body, uint8_t len)
{
    (void)body;
    (void)len;
}

/* An entry is the next hop's number, and then the packet as that gets it. */
bool mk_route_down_take(uint8_t *packet, uint8_t len)
{
    head *in = (head *)packet;
    if (len < sizeof *in || len - sizeof *in < NUMBER_SIZE * in->count) {
        return true;
    }
    head out = *in;
    const uint8_t *hop = signpost, *rest = in->path;
    len -= sizeof *in;
    if (out.skip > 0) {
        out.skip--;
    } else if (out.count > 0) {
        hop = in->path;
        if (len == NUMBER_SIZE * out.count--) {
            memcpy(signpost, hop, NUMBER_SIZE);
        }
        rest += NUMBER_SIZE;
        len -= NUMBER_SIZE;
    } else {
        if (len > 0) {
            mk_gateway_take(in->path, len);
        }
        return true;
    }
    uint8_t *place = mk_route_queue_add(true, NUMBER_SIZE + sizeof out + len);
    if (place != NULL) {
        memcpy(place, hop, NUMBER_SIZE);
        memcpy(place + NUMBER_SIZE, &out, sizeof out);
        memcpy(place + NUMBER_SIZE + sizeof out, rest, len);
    }
    return place != NULL;
}

static void drop_oldest(void)
{
    mk_route_queue_remove_oldest(true);
    failures = 0;
}

bool mk_route_down_load(void)
{
    const mk_route_entry *entry;
    while (!rests && (entry = mk_route_queue_oldest(true)) != NULL) {
        linkaddr_t hop;
        uint16_t number = mk_route_get(entry->bytes);
        if (mk_route_find_keyed(number, &hop) || mk_net_recall(number, &hop)) {
            /* The type takes the place of the number's second byte. */
            packetbuf_copyfrom(entry->bytes + 1, entry->len - 1);
            *(uint8_t *)packetbuf_dataptr() = MK_ROUTE_DOWN;
            packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &hop);
            return true;
        }
        drop_oldest();
    }
    return false;
}

/* The MAC's own tries take seconds, so a neighbour that does not answer gets only one round. */
void mk_route_down_note_sending(int status)
{
    failures += status == MAC_TX_COLLISION ? PATIENCE / 2 : 1;
    if (status == MAC_TX_OK || status == MAC_TX_NOACK || failures >= PATIENCE) {
        drop_oldest();
    } else {
        rests = true;
    }
}

void mk_route_down_tick(void)
{
    rests = false;
}
