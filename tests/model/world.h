/*
 * The state of the model: docs/internals/model.md. There is one world, at one address, so the
 * pointers inside a link stay right when it is saved and put back.
 *
 * What only grows along a run lies in arrays outside it, and the world has their lengths.
 */
#ifndef MODEL_WORLD_H
#define MODEL_WORLD_H

#include <motekey/link.h>

/* Nodes are counted from 0 here, and from 1 in what is printed. */
#define MOST_NODES 4
#define SINK       0 /* takes the revocation list in */
#define CAPTIVE    2 /* is the one that the list revokes */
#define EVERYONE   MOST_NODES
#define NOBODY     8 /* has an address that a power cut has torn */

#define MOST_LINKS   2
#define QUEUE        2   /* frames that a MAC holds */
#define MOST_WAITING 6   /* packets that wait for a key */
#define MOST_PACKETS 640 /* in one run */

#define SECOND 1000u
#define MINUTE (60 * SECOND)
#define HOUR   (60 * MINUTE)

#define EACH_NODE(n) for (int n = 0; n < world.node_count; n++)

typedef struct {
    uint8_t len, from, to;
    uint8_t own_type; /* of one of the link's secured packets, or 0 */
    uint16_t packet;  /* the application's, counted from 1; or 0 */
    uint8_t bytes[MK_LINK_MAX_FRAME];
} frame;

typedef struct {
    uint16_t id; /* 0 for none */
    uint8_t to;
    bool is_ready;  /* to be sealed */
    bool is_unsure; /* it was unsealed, and may have arrived */
    bool was_sealed;
    uint32_t since; /* it was handed in, or first sealed */
} packet;

typedef struct {
    frame frame;
    uint32_t sealed_at;
} queued;

/* What happens to every try of the frame at the head of a queue. */
typedef struct {
    uint8_t deaf; /* a bit for each node that misses it */
    bool loses_acks;
    bool is_read_late;
} fate;

typedef struct {
    queued queue[QUEUE];
    uint8_t length, tries, sequence;
    fate fate;
    uint32_t due;
    packet waiting[MOST_WAITING];
} mac;

/* All that a reboot clears. */
typedef struct {
    mk_link link;
    mk_link_neighbour table[MOST_LINKS];
    uint8_t buffer[MK_EDHOC_CERTIFIED_BUFFER_SIZE];
    mac mac;
    uint32_t wake_at, computes_until, writes_until;
    uint16_t list_offset, last_written;
    bool withstood_forgeries; /* and has since taken no step, and no secured frame */
} ram;

typedef struct {
    ram ram;
    uint32_t booted_at, boots;
    uint64_t store_hash;
    uint8_t store[MK_STORE_SIZE]; /* last, since its hash stands in for it */
} node;

/* Where a run may deviate: before a frame is first sent, or in a write to a store. */
typedef struct {
    enum {
        AT_FRAME,
        AT_WRITE
    } kind;
    int node;
} choice_point;

/* The last stored secret from which a node resumed its link with a peer. */
typedef struct {
    uint8_t secret[MK_LINK_KEY_SIZE];
    uint32_t boot; /* 0 for none */
    uint32_t due;  /* by when it must have left the store */
} used_secret;

typedef struct {
    int node_count;
    uint8_t in_range[MOST_NODES]; /* a bit for each node */
    uint8_t jammed;               /* a bit for each node whose frames reach nobody */
    uint32_t now, jammed_until;
    choice_point point;
    uint32_t script_at, script_began;
    bool is_revoking;
    frame held; /* which comes late, if it has a length */
    uint32_t held_until;
    uint32_t recorded;
    uint64_t recorded_hash;

    /* What the checks remember. */
    uint16_t packets;
    uint8_t delivered[MOST_PACKETS]; /* a bit for each node */
    uint32_t sealings, forgeries, moves;
    used_secret used[MOST_NODES][MOST_NODES];
    uint8_t tried[MOST_NODES][MK_LINK_KEY_SIZE]; /* the secret behind the latest resumption */

    node nodes[MOST_NODES];
} state;

extern state world;

static inline bool has_come(uint32_t time)
{
    return time <= world.now;
}

static inline mk_link *link_of(int n)
{
    return &world.nodes[n].ram.link;
}

/* A node's clock starts anew at each boot: at 0, or so that it wraps soon after. */
static inline uint32_t clock_of(int n)
{
    return world.now - world.nodes[n].booted_at - (uint32_t)n * 700;
}

#endif
