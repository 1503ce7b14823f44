/* Link layers for the targets. Each of a node's blocks has its own allocation, of its exact size.
 */
#ifndef FUZZ_RIG_H
#define FUZZ_RIG_H

#include <motekey/link.h>

#include "fuzz.h"

#define RIG_SLOTS    2
#define RIG_NETWORKS 6
#define RIG_NODES    4 /* one has more neighbours than slots */
#define RIG_TABLE    MK_LINK_PARKED_TABLE_SIZE(RIG_SLOTS)

typedef struct {
    uint8_t len;
    uint8_t bytes[127];
} rig_frame;

typedef struct {
    mk_link *link;
    mk_link_neighbour *neighbours;
    uint8_t *buffer;
    uint8_t *eeprom;
    mk_link_config config;
    mk_store store;
    uint8_t sequence, boots;
    bool shaking;
    unsigned handshakes, delivered;
} rig_node;

extern uint32_t rig_now;

/* The EEPROM of a node in one of the networks that the file FUZZ_IMAGES holds. */
const uint8_t *rig_image(uint8_t network, int node);

/* A node with a copy of `image`, not yet booted. `node` is zeros, or was used before. */
void rig_flash(rig_node *node, const uint8_t *image);
mk_status rig_boot(rig_node *node);

/* Steps until the node has a frame or nothing to do. Returns false in the second case. */
bool rig_poll(rig_node *node, rig_frame *frame);
bool rig_seal(rig_node *node, const rig_node *to, rig_frame *frame);

/* Seals `len` bytes of the script as one of the link's own packets. False if there is no key. */
bool rig_say(rig_node *node, const rig_node *to, script *in, uint8_t len, rig_frame *frame);

void rig_receive(rig_node *node, const rig_frame *frame);

/* Moves the clock to the next thing that any of the nodes has to do. */
void rig_wait(const rig_node *nodes, int count);
bool rig_is_keyed(const rig_node pair[2]);

/* Gives the frame the length and the changes that the script asks for. */
void rig_alter(rig_frame *frame, script *in);

#endif
