/*
 * Carries packets from any node to the sink, over as many hops as it takes. Each hop is secured and
 * acknowledged, so a relay sees a packet in clear, and loses it if it dies. For messages that only
 * the two ends can read, and that are confirmed, use mk_gateway.h instead.
 */
#ifndef MK_ROUTE_H
#define MK_ROUTE_H

#include <stdbool.h>
#include <stdint.h>

#include "contiki.h"

/* contiki.h has read project-conf.h, so the node's defaults may follow. */
#define MK_PROJECT_CONF_READ
#include <motekey/options.h>

#if !MK_CONF_ROUTING
#error "this application needs routing: set MOTEKEY_PARTS = route in its makefile"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* What a packet takes of MK_CONF_ROUTE_BYTES, beside its payload. */
#define MK_ROUTE_OVERHEAD 6

/* The payload lasts until the callback returns or sends. */
typedef void mk_route_callback(uint16_t origin, uint8_t hops, const uint8_t *payload, uint8_t len);

/* Call it on every node, as it boots. The callback is called at the sink, once for each packet. */
void mk_route_start(mk_route_callback *callback);

/* Whether the node knows a way to the sink now. */
bool mk_route_is_known(void);

/*
 * Queues up to MK_CONF_ROUTE_PAYLOAD bytes for the sink. False if they are more, there is no room,
 * or the node has never had a route. Like any sending, it may change packetbuf.
 */
bool mk_route_send(const void *payload, uint8_t len);

#ifdef __cplusplus
}
#endif

#endif
