/* Between the MAC, motekey's or a baseline's, and the parts above it that an image may lack. */
#ifndef MK_NET_ROUTING_H
#define MK_NET_ROUTING_H

#include "contiki.h"
#include "net/linkaddr.h"
#include "net/mac/mac.h"

/* contiki.h has read project-conf.h, so the node's defaults may follow. */
#define MK_PROJECT_CONF_READ
#include <motekey/options.h>

/* As the MAC driver's send, for a payload that is not too long. It never waits: for want of a key
 * it gives MAC_TX_ERR, and has the link get one. */
void mk_net_send_at_once(mac_callback_t callback, void *argument);

/* mk_net_accept_revocations() for a process that is there anyway, which saves the RAM of another.
 * mk_port_wake() polls it, and it hands each of its events to the second call. */
void mk_net_open_port(void);
void mk_net_serve_port(process_event_t event, const void *data);

/* Finds the address of a node with that number, whose link can be resumed. */
bool mk_net_recall(uint16_t number, linkaddr_t *address);

/*
 * A hook is a call up to such a part. The file that makes the call also defines the hook, as
 * MK_NET_HOOK, to do nothing. The part's own definition replaces that if the application links it.
 * Otherwise the call is optimised away. A hook alone does not draw its file out of an archive, so
 * each such file also has a function that is called in the ordinary way.
 */
#if MK_CONF_ROUTING

#define MK_NET_HOOK __attribute__((weak))

/* Takes the payload that has come into packetbuf, if it is routing's. */
bool mk_route_claim(void);

/* Whether a payload of this length is taken though mk_net_set_room() says no. `source` is as on the
 * air, last byte first. An interrupt calls it. */
bool mk_route_makes_room(const uint8_t *source, uint8_t len);

/* Keeps an application's payload in packetbuf from passing for routing's. It may add a byte. */
void mk_route_escape(void);

/* That neighbour has just been keyed. It sends nothing. */
void mk_route_greet(const uint8_t *address);

/* A line waits at the port. An interrupt may call it. */
void mk_port_wake(void);

void mk_gateway_boot(void);

/* Whether the image has the gateway, which alone sends packets down; and one that has arrived. */
bool mk_gateway_is_linked(void);
void mk_gateway_take(uint8_t *body, uint8_t len);

/* The start of the payload of each packet that comes down, for this node or another. */
void mk_gateway_note_down(uint8_t first_byte);

/* At the sink, a packet that has come up. */
void mk_gateway_print(uint16_t origin, uint8_t hops, const uint8_t *payload, uint8_t len);

/* The node has left its parent for good, or has keyed a neighbour. */
void mk_gateway_note_parent(void);
void mk_gateway_note_neighbour(void);

/* One slice of computation, as mk_link_step. */
bool mk_gateway_step(void);

/* Routing's process gives the gateway its turn: once a second, and when it is stirred. */
void mk_gateway_turn(bool is_tick);
void mk_gateway_stir(void);

/* Where the sink decodes a line of its port, and how many bytes fit there. */
uint8_t *mk_port_line(void);
uint8_t mk_port_line_size(void);

/* Answers a line that holds a packet to go down, but for the answer's end. False if nobody does. */
bool mk_port_take_packet(uint8_t *packet, uint8_t len);

#else

#define MK_NET_HOOK static inline

#endif

#endif
