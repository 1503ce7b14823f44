/*
 * The built-in engine: motes on a radio medium with the rules of one of Cooja's.
 *
 * It is a host of mote.h like any other. Nodes are numbered from 0 in the order they were added.
 * The same seed and calls give the same run, however it is cut into calls of network_run.
 */
#ifndef MOTE_NETWORK_H
#define MOTE_NETWORK_H

#include <stdbool.h>

#include "tools/mote/mote.h"

#define NETWORK_INJECTED UINT32_MAX /* the sender of a frame from network_inject */

typedef struct network network;

enum {
    NETWORK_UDGM,
    NETWORK_CONSTANT_LOSS,
    NETWORK_LOGISTIC_LOSS,
    NETWORK_DIRECTED_GRAPH
};

/* The names are Cooja's. A kind of medium ignores the settings of the others. */
typedef struct {
    double transmitting_range;
    double interference_range;
    double success_ratio_tx;
    double success_ratio_rx;
    double rx_sensitivity;
    double rssi_inflection_point;
    double path_loss_exponent;
    double awgn_sigma;
    double time_variation_min_pl_db;
    double time_variation_max_pl_db;
    bool enable_time_variation;
    uint32_t kind;
} network_medium;

typedef struct {
    double x, y, z;
} network_position;

typedef struct {
    uint64_t start; /* of the preamble */
    uint64_t end;
    uint32_t sender;
    uint8_t channel;
    uint8_t power; /* PA_LEVEL */
    uint8_t len;
    uint8_t bytes[MOTE_FRAME_SIZE]; /* the length byte, then the frame with its FCS */
} network_frame;

typedef enum {
    NETWORK_TIME,
    NETWORK_LINE,  /* take it with mote_serial_read */
    NETWORK_FAULT, /* that node stays stopped until network_reboot; the others can go on */
    NETWORK_NO_MEMORY
} network_stop;

network *network_new(const network_medium *medium, uint64_t seed);
void network_free(network *net);

/* Adds a mote that is switched on at the time `boot`. 0 without memory, or after the first run. */
uint32_t network_add(network *net, mote_image *image, const network_position *position,
                     uint64_t boot);

/* An edge of a directed graph, on one channel or (-1) on all. 0 without memory or such nodes. */
uint32_t network_add_edge(network *net, uint32_t from, uint32_t to, double ratio, double dbm,
                          int32_t channel, uint64_t delay);

/* Has a node jump to (x, y). Add moves in the order of time. 0 without memory or such a node. */
uint32_t network_add_move(network *net, uint32_t index, uint64_t time, double x, double y);

/* Starts the moves again every `period`, which none of their times may exceed. 0: never. */
void network_repeat_moves(network *net, uint64_t period);

/*
 * Runs until the time `until`, the end of a console line or a fault, in the order of their times.
 * For the last two, `node` says whose.
 */
network_stop network_run(network *net, uint64_t until, uint32_t *node);
uint64_t network_time(const network *net);

/*
 * A node's mote, for everything but running it, its radio and its power. Valid until the next run.
 * Its time is network_time if it stopped the run, and otherwise at most 130 us later.
 */
mote *network_mote(network *net, uint32_t node);

void network_reboot(network *net, uint32_t node, uint64_t off_cycles);

/* Sends `bytes` (as in network_frame) from `position` at full power, 192 us from now. */
void network_inject(network *net, const network_position *position, uint32_t channel,
                    const uint8_t *bytes, uint32_t len);

/* Takes the oldest of the frames that have started, heard or not, and returns how many. */
uint32_t network_take_frames(network *net, network_frame *frames, uint32_t capacity);

#endif
