/*
 * Joins protocols/uplink to routing and to the application. Each file calls only those above it:
 *
 *   mk_gateway_room.c    the messages that wait, and the sink's line, in memory that routing lends
 *   mk_gateway_report.c  what a node says of itself, and when
 *   mk_gateway_sink.c    between routing and the port, at the sink
 *   mk_gateway_radio.c   how hard the radio listens
 *   mk_gateway.c         the application's calls, and the uplink's turns
 */
#ifndef MK_GATEWAY_PRIVATE_H
#define MK_GATEWAY_PRIVATE_H

#include "mk_gateway.h"
#include "mk_gateway_board.h"
#include "mk_net_private.h"
#include "mk_route_private.h"
#include "protocols/uplink/uplink.h"

/* From `skip` on, with the offset that leads a line. */
#define MK_GATEWAY_LINE_SIZE (2 + MK_ROUTE_DOWN_MAX)

bool mk_gateway_room_add(const void *data, uint8_t len);

/* NULL if none waits. */
const uint8_t *mk_gateway_room_oldest(uint8_t *len);
void mk_gateway_room_remove_oldest(void);

/* Once this node is the sink. Until then its line has no room. */
void mk_gateway_room_keep_line(void);

/* Call it once a second. */
void mk_gateway_report_tick(void);
bool mk_gateway_report_is_due(void);

/* One is due now, or within some seconds, in which more may change. */
void mk_gateway_report_soon(void);
void mk_gateway_report_change(void);

/* As one is begun. A change from now on is worth another. */
void mk_gateway_report_begin(void);

/* Writes what follows the clock, up to `limit`, and gives its end. */
uint8_t *mk_gateway_report_write(uint8_t *out, const uint8_t *limit);

/* This node's parent, or 0 at the sink. */
uint16_t mk_gateway_parent(void);

void mk_gateway_sink_turn(void);

/* ---- mk_gateway_radio.c ---- */

/* Call it once a second. */
void mk_gateway_radio_tick(bool is_keyed);

#endif
