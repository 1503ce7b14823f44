/*
 * Routing (docs/internals/routing.md). It uses only what Contiki-NG and mk_net.h offer, so that it
 * serves that system's boards and the baselines too. Each file calls only those above it:
 *
 *   mk_route_queue.c    the packets that wait, and the names of those that have passed
 *   mk_route_quality.c  which links are poor
 *   mk_route_parent.c   which neighbour is the best way to the sink, and the adverts that tell
 *   mk_route_down.c     packets on their way down, in an image with the gateway
 *   mk_route_forward.c  packets on their way up, and whose turn it is
 *   mk_route.c          the process, and the packets that come in
 *
 * Packets are bytes only. docs/reference/gateway-protocol.md has their formats.
 */
#ifndef MK_ROUTE_PRIVATE_H
#define MK_ROUTE_PRIVATE_H

#include "mk_net.h"
#include "mk_net_routing.h"
#include "mk_route.h"
#include "net/mac/csma/csma.h"
#include "net/packetbuf.h"
#include "sys/node-id.h"

#include "sys/log.h"

enum {
    MK_ROUTE_ADVERT = 0x1c,
    MK_ROUTE_UP,
    MK_ROUTE_DOWN,
    MK_ROUTE_ESCAPE
};

/* A rank is the cost of the way to the sink: one for a hop, and more for a poor link. */
#define MK_ROUTE_UNREACHABLE 127

typedef struct {
    uint8_t type;
    uint8_t rank, hops; /* its sender's */
    uint8_t parent[2];  /* which must not take the sender for a way to the sink */
    uint8_t load;       /* of the busiest node on that way: packets in the last two minutes or so */
} mk_route_advert;

/* What a packet keeps on its way up. Its payload follows. */
typedef struct {
    uint8_t origin[2];
    uint8_t sequence[2]; /* from a random start, since it is lost in a reboot */
    uint8_t hops;        /* that it has made */
} mk_route_label;

typedef struct {
    uint8_t type;
    uint8_t rank; /* its sender's */
    mk_route_label label;
} mk_route_up;

_Static_assert(sizeof(mk_route_up) + MK_CONF_ROUTE_PAYLOAD <= MK_NET_MAX_PAYLOAD,
               "MK_CONF_ROUTE_PAYLOAD is at most 79");

static inline void mk_route_put(uint8_t field[2], uint16_t value)
{
    field[0] = value >> 8;
    field[1] = value & 0xff;
}

static inline uint16_t mk_route_get(const uint8_t field[2])
{
    return (uint16_t)field[0] << 8 | field[1];
}

static inline bool mk_route_is_sink(void)
{
    return node_id == MK_CONF_SINK;
}

/* ---- mk_route_queue.c ---- */

#if MK_CONF_ROUTE_BYTES > UINT8_MAX
typedef uint16_t mk_route_length;
#else
typedef uint8_t mk_route_length;
#endif

typedef struct {
    uint8_t len : 7;
    bool goes_down : 1;
    uint8_t bytes[];
} mk_route_entry;

_Static_assert(sizeof(mk_route_entry) + sizeof(mk_route_label) == MK_ROUTE_OVERHEAD, "as told");

/* Tells the MAC how many more packets there is room for. The calls below do so too. */
void mk_route_queue_tell_room(void);

/* Whether a packet that goes down fits, if need be in place of those that go up. */
bool mk_route_queue_can_take_down(uint8_t len);

/* The place for a new entry's bytes, or NULL. */
uint8_t *mk_route_queue_add(bool goes_down, uint8_t len);
mk_route_entry *mk_route_queue_oldest(bool goes_down);
void mk_route_queue_remove_oldest(bool goes_down);

/* Whether a packet of this node's own waits to go up. */
bool mk_route_queue_holds_own(void);

/* The last packets to come, as many as the room that is free holds. */
bool mk_route_queue_remembers(const mk_route_label *label);
void mk_route_queue_remember(const mk_route_label *label);

/* Lends out the bytes before that end, in place of any earlier loan. The newest entries make way.
 */
uint8_t *mk_route_queue_end(void);
void mk_route_queue_lend(mk_route_length count);

/* ---- mk_route_quality.c ---- */

/* What a weak signal adds to a rank, by the packet in packetbuf. */
uint8_t mk_route_weakness(void);

/* What the link to that neighbour adds to a rank. */
uint8_t mk_route_cost(uint16_t neighbour);

void mk_route_quality_begin(uint16_t parent);
void mk_route_quality_note(uint16_t parent, uint8_t tries);

/* Whether the latest packets have needed fewer than three tries each. */
bool mk_route_quality_is_good(void);

/* Gives some of the poor links another chance. */
void mk_route_quality_fade(uint16_t parent);

/* ---- mk_route_parent.c ---- */

/* Only that file writes these. The last two mean nothing while the rank is MK_ROUTE_UNREACHABLE. */
extern uint8_t mk_route_rank, mk_route_hops;
extern linkaddr_t mk_route_parent;

uint16_t mk_route_number(const uint8_t *address);
bool mk_route_find_keyed(uint16_t number, linkaddr_t *address);

void mk_route_start_at_sink(void);
/* Call it about once a second. */
void mk_route_parent_tick(void);
void mk_route_heard(const mk_route_advert *advert, const linkaddr_t *from);
/* A neighbour of this rank takes this node for its parent. False if there may be a loop. */
bool mk_route_used(uint8_t childs_rank, const linkaddr_t *child);
/* The MAC's status for a packet that was sent to the parent, and what that says of the link. */
void mk_route_note_sending(int status);
void mk_route_note_tries(uint8_t tries);
/* No packet waits, so the next may go to another parent. */
void mk_route_take_turns(void);
/* Whether several nodes' packets have lately gone by this one. */
bool mk_route_is_trunk(void);
/* Whether there is a new parent or a new key since the last call, and so a reason to try again. */
bool mk_route_has_news(void);

/* ---- mk_route_down.c ---- */

/* From `skip` on, after the type and the sender's rank. */
#define MK_ROUTE_DOWN_MAX (MK_NET_MAX_PAYLOAD - 2)

/* Delivers or queues such a packet. False if there is no room for it. */
bool mk_route_down_take(uint8_t *packet, uint8_t len);

/* Then this can put it into packetbuf, as for its next hop. */
bool mk_route_down_load_packet(const uint8_t *packet, uint8_t len);

/* Or the next one in the queue that may leave, if there is any. */
bool mk_route_down_load(void);
void mk_route_down_note_sending(int status);
void mk_route_down_tick(void);

/* ---- mk_route_forward.c ---- */

void mk_route_forward_to(mk_route_callback *callback);
/* Call it about once a second. */
void mk_route_forward_tick(void);
/* Whether packets to the parent have lately needed second tries, or none has gone yet. */
bool mk_route_is_lossy(void);
/* Whether the parent has refused the last few rounds of tries, or the channel was busy. */
bool mk_route_is_held_up(void);
/* Sends nothing up for a moment, in which routes can settle. */
void mk_route_forward_rest(void);

/* Delivers it at the sink, and queues it elsewhere, unless it has been here lately. */
bool mk_route_forward(const mk_route_label *label, const uint8_t *payload, uint8_t len);

/* mk_route_send in two halves, so that the caller's buffer need not lie under the sealing. The
 * second sends whatever may leave now. */
bool mk_route_queue_own(const void *payload, uint8_t len);
void mk_route_send_next(void);

/* A packet from the air, from `skip` on. */
void mk_route_forward_down(uint8_t *packet, uint8_t len);

/* At the sink, a packet from `skip` on. False if it can neither wait nor leave now. */
bool mk_route_send_down(uint8_t *packet, uint8_t len);

/* ---- mk_route.c ---- */

/* mk_route_start, for the gateway. */
void mk_route_boot(void);

/* Has mk_gateway_turn() called soon. */
void mk_route_stir(void);

#endif
