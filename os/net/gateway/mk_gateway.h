/*
 * Messages to `motekey gateway`, and commands from it, which no relay can read or forge. Using
 * either call is all that an application does: every node then routes, and keys itself with the
 * gateway, from its boot on.
 */
#ifndef MK_GATEWAY_H
#define MK_GATEWAY_H

#include <stdbool.h>
#include <stdint.h>

#include "contiki.h"

/* contiki.h has read project-conf.h, so the node's defaults may follow. */
#define MK_PROJECT_CONF_READ
#include <motekey/options.h>

#ifdef MK_GATEWAY_PRIVATE_H
/* Its own sources are compiled whether or not the application uses them. */
#elif defined(MK_BUILDING_BASELINE)
#error "a baseline has no certificates, which mk_gateway.h needs: use SECURITY=motekey"
#elif !defined(MK_BUILDING_FIRMWARE) && !MK_CONF_GATEWAY
#error "this application needs the gateway: set MOTEKEY_PARTS = gateway in its makefile"
#elif MK_CONF_ROUTE_PAYLOAD != 79
#error "mk_gateway.h needs routing's longest packets: leave MK_CONF_ROUTE_PAYLOAD alone"
#elif MK_CONF_GATEWAY_MESSAGES < 1 || MK_CONF_ROUTE_BYTES < 86 + 41 * MK_CONF_GATEWAY_MESSAGES
#error "MK_CONF_ROUTE_BYTES must hold 86 bytes, and 41 for each of MK_CONF_GATEWAY_MESSAGES"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The most that a message or a command carries. */
#define MK_GATEWAY_MAX_PAYLOAD 40

/*
 * Queues a copy, which is sent until the gateway has stored it, or this node reboots. Messages keep
 * their order. False if it is too long or there is no room: four of the longest can wait, and more
 * if they are shorter. Call it from any process or callback, but not from an interrupt.
 */
bool mk_gateway_send(const void *data, uint8_t len);

/*
 * The callback gets each command once, within a minute of its being given. A zero byte follows the
 * data, which last until it returns. It may send. With NULL, the node declines commands.
 */
void mk_gateway_set_input_callback(void (*callback)(const void *data, uint8_t len));

#ifdef __cplusplus
}
#endif

#endif
