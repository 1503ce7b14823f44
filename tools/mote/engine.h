/*
 * The inside of a network: network.c decides who runs when, movement.c where they are,
 * propagation.c how a frame arrives, and udgm.c what a listener makes of the frames that arrive.
 */
#ifndef MOTE_ENGINE_H
#define MOTE_ENGINE_H

#include <stdbool.h>
#include <stddef.h>

#include "tools/mote/checkpoint.h"
#include "tools/mote/network.h"

/* Shared by its sender and those who hear it; the last of them frees it. */
typedef struct {
    network_frame frame; /* `end` and the bytes are known once it has started */
    uint64_t cut;        /* when listeners hear it break off, or MOTE_NEVER */
    uint32_t users;
    uint32_t medium_kind;
} transmission;

/* A transmission at one listener. */
typedef struct {
    transmission *source;
    enum {
        ARRIVAL_COMING,
        ARRIVAL_PREAMBLE,
        ARRIVAL_BODY
    } phase;
    uint64_t delay; /* by which it happens later here than at the sender */
    int32_t dbm;
    bool is_receivable; /* in range, and lucky */
    bool is_received;
    bool has_collided;
} arrival;

typedef struct {
    uint32_t index;
    double distance;
    struct {
        double ratio, dbm;
        int32_t channel;
        uint64_t delay;
    } edge; /* in a directed graph, in place of the distance */
} neighbour;

/* The part of a pair's path loss that wanders. */
typedef struct {
    uint64_t steps;
    double db;
} fade;

typedef struct {
    uint64_t time; /* from the start of a round */
    uint32_t index;
    double x, y;
} move;

/* A growing array. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        uint32_t count, capacity;                                                                  \
    }

/* Adds a slot, and gives whether it could. If not, the run ends with NETWORK_NO_MEMORY. */
#define LIST_GROW(net, list)                                                                       \
    engine_grow(net, &(list).items, &(list).count, &(list).capacity, sizeof *(list).items)
#define LIST_LAST(list) ((list).items[(list).count - 1])

typedef struct {
    LIST(move) moves;
    uint32_t next;
    uint64_t period, round_start;
    uint64_t changes; /* how many moves so far have changed a position */
} movement;

typedef struct {
    uint32_t index;
    network_position position;
    uint64_t seed;
    uint64_t frames_sent;
    bool has_neighbours;   /* they are found at its first frame, and again after a move */
    uint64_t changes_seen; /* the movement's, when they were found */
    LIST(neighbour) neighbours;
    LIST(fade) fades; /* by the listener's index */
    transmission *sending;
} transmitter;

typedef struct {
    mote *mote;
    uint32_t events; /* at the mote's time, and not yet handled */
    uint32_t place;  /* in the queue */
    bool is_lent;    /* to the caller, who may have changed its next wake-up */
    bool has_crashed;
    bool is_ahead;     /* it has run on from `before`, with its radio off */
    bool is_listening; /* its radio is on, and `arrivals` are up to date */
    uint8_t channel;
    checkpoint *before;
    uint64_t next_arrival; /* the next time that one of `arrivals` changes phase, if it listens */
    LIST(arrival) arrivals;
    transmitter radio;
} node;

typedef struct {
    uint64_t due;
    uint32_t index;
} queue_entry;

struct network {
    network_medium medium;
    movement movement;
    uint64_t seed;
    uint64_t now;
    bool has_started, is_out_of_memory;
    LIST(node) nodes;
    LIST(queue_entry) queue; /* a binary heap of all the nodes */
    LIST(uint32_t) lent;
    LIST(network_frame) record;
    uint32_t record_taken;
    transmitter injector;
};

bool engine_grow(network *net, void *items, uint32_t *count, uint32_t *capacity, size_t size);
void engine_requeue(network *net, node *n);

void movement_catch_up(network *net, uint64_t time);

/* Brings `radio->neighbours`, all whom its frames may reach, up to that time. */
void propagation_find_neighbours(network *net, transmitter *radio, uint64_t time);

/* Fills in how `a->source` arrives; false if it does not. `seed` is that frame's own. */
bool propagation_reaches(network *net, transmitter *radio, const neighbour *to, uint64_t seed,
                         arrival *a);

/* Whether a listener that hears `earlier` cannot receive a frame that starts now. */
bool propagation_blocks(const arrival *earlier);

/* Whether `earlier` is received although `later` overlaps it. */
bool propagation_survives(const arrival *earlier, const arrival *later);

/* What a transmitter does, in this order. One of the last two ends it. */
void udgm_strobe(network *net, transmitter *radio, uint64_t start, uint32_t channel,
                 uint32_t power);
void udgm_begin(network *net, transmitter *radio, const uint8_t *bytes, uint32_t len);
void udgm_end(transmitter *radio);
void udgm_cut(network *net, transmitter *radio, uint64_t now);

void udgm_deliver(node *n); /* all that is due at the mote's time */
void udgm_tune(node *n);    /* the same, after the radio has gone on, off or to another channel */
void udgm_free(node *n);

#endif
