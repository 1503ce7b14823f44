/*
 * Read before CSMA's sender, to make it wait at least 2 ms for an acknowledgement: a MICAz sends
 * its own in software. module-macros.h cannot do this, since some boards insist on their value.
 */
#ifndef MK_ACK_WAIT_H
#define MK_ACK_WAIT_H

#include "contiki.h"
#include "net/mac/csma/csma.h"

/* A board that acknowledges from a process may be in a step of curve arithmetic, and sets more. */
#ifndef MK_ACK_WAIT_MS
#define MK_ACK_WAIT_MS 2
#endif

static inline rtimer_clock_t mk_ack_wait(void)
{
    rtimer_clock_t boards = CSMA_ACK_WAIT_TIME, least = RTIMER_SECOND / (1000 / MK_ACK_WAIT_MS);
    return boards > least ? boards : least;
}

#undef CSMA_ACK_WAIT_TIME
#define CSMA_ACK_WAIT_TIME mk_ack_wait()

#endif
