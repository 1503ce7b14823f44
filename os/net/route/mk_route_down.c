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

/* What a round of tries counts as, if the channel was busy or the neighbour full. */
#define BUSY_ROUND 3

typedef struct {
    uint8_t skip, count;
} head; /* The path follows it, and then the payload. */

/* The next hop of packets whose path is too long to carry. */
static uint8_t signpost[NUMBER_SIZE];

static uint8_t failures;
static bool rests;

MK_NET_HOOK void mk_gateway_take(uint8_t *body, uint8_t len)
{
    (void)body;
    (void)len;
}

MK_NET_HOOK void mk_gateway_note_down(uint8_t first_byte)
{
    (void)first_byte;
}

/* A packet as its next hop gets it. */
typedef struct {
    uint8_t hop[NUMBER_SIZE];
    head head;
} onward;

/* Gives where the rest of the packet starts, or NULL if it goes no further. */
static const uint8_t *advance(onward *out, const uint8_t *packet, uint8_t len)
{
    const head *in = (const head *)packet;
    const uint8_t *path = packet + sizeof *in;
    if (len < sizeof *in || len - sizeof *in < NUMBER_SIZE * in->count) {
        return NULL;
    }
    out->head = *in;
    if (in->skip > 0) {
        out->head.skip--;
        memcpy(out->hop, signpost, NUMBER_SIZE);
        return path;
    }
    if (in->count == 0) {
        return NULL;
    }
    out->head.count--;
    memcpy(out->hop, path, NUMBER_SIZE);
    if (len - sizeof *in == NUMBER_SIZE * in->count) {
        memcpy(signpost, path, NUMBER_SIZE);
    }
    return path + NUMBER_SIZE;
}

bool mk_route_down_take(uint8_t *packet, uint8_t len)
{
    onward out;
    const uint8_t *rest = advance(&out, packet, len);
    size_t body_at =
        len > sizeof(head) ? sizeof(head) + NUMBER_SIZE * ((head *)packet)->count : len;
    if (body_at < len) {
        mk_gateway_note_down(packet[body_at]);
    }
    if (rest == NULL) {
        if (len > sizeof(head) && packet[offsetof(head, count)] == 0) {
            mk_gateway_take(packet + sizeof(head), len - sizeof(head));
        }
        return true;
    }
    len -= rest - packet;
    uint8_t *place = mk_route_queue_add(true, sizeof out + len);
    if (place != NULL) {
        memcpy(place, &out, sizeof out);
        memcpy(place + sizeof out, rest, len);
    }
    return place != NULL;
}

/* False if the next hop is unknown. */
static bool load(const onward *out, const uint8_t *rest, uint8_t len)
{
    linkaddr_t hop;
    uint16_t number = mk_route_get(out->hop);
    if (!mk_route_find_keyed(number, &hop) && !mk_net_recall(number, &hop)) {
        return false;
    }
    const uint8_t opening[] = {MK_ROUTE_DOWN, mk_route_rank, out->head.skip, out->head.count};
    packetbuf_copyfrom(opening, sizeof opening);
    memcpy((uint8_t *)packetbuf_dataptr() + sizeof opening, rest, len);
    packetbuf_set_datalen(sizeof opening + len);
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &hop);
    return true;
}

bool mk_route_down_load_packet(const uint8_t *packet, uint8_t len)
{
    onward out;
    const uint8_t *rest = advance(&out, packet, len);
    return rest != NULL && load(&out, rest, packet + len - rest);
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
        if (load((const onward *)entry->bytes, entry->bytes + sizeof(onward),
                 entry->len - sizeof(onward))) {
            return true;
        }
        drop_oldest();
    }
    return false;
}

/* The MAC's own tries take seconds, so a neighbour that does not answer gets only one round. */
void mk_route_down_note_sending(int status)
{
    failures += status == MAC_TX_COLLISION ? BUSY_ROUND : 1;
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
