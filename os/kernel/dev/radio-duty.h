/* Low-power listening: the part that must be on time, which a board runs from its interrupts.
 *
 * The radio wakes once a period to see whether the channel is in use. A frame is sent as a train of
 * copies, until one is acknowledged. Times are the low 16 bits of clock_time().
 */
#ifndef DEV_RADIO_DUTY_H
#define DEV_RADIO_DUTY_H

#include "contiki.h"

/* In ticks. All nodes of a network must agree on these. */
enum {
    RADIO_DUTY_PERIOD = 128,
    RADIO_DUTY_SHORT_STAY = 6, /* awake after acknowledging a frame */
    /* Both ends, if the acknowledgement says so. */
    RADIO_DUTY_BURST_STAY = 14, /* time to seal the next frame of a backlog */
    RADIO_DUTY_LONG_STAY = 32,  /* in a handshake */
    /* A train that is timed for its receiver's check, without the allowance for drift. It has time
     * for lost copies, or a receiver whose inbox is full. */
    RADIO_DUTY_SHORT_TRAIN = 16
};

/* Whether frames without security are handshakes, which get the long stay. A baseline has none. */
#ifdef MK_BUILDING_BASELINE
#define RADIO_DUTY_HANDSHAKES 0
#else
#define RADIO_DUTY_HANDSHAKES 1
#endif

struct radio_duty_train {
    const uint8_t *frame;
    uint8_t length;
    uint16_t start;
    uint8_t duration; /* from the first copy */
    uint8_t dither;   /* random bits, from the lowest, that change the first gaps */
    struct process *owner;

    /* The outcome, once the owner has been polled. */
    uint8_t status; /* RADIO_TX_OK, _NOACK, _COLLISION, or _ERR if the receiver is full */
    bool began;     /* a copy has left */

    uint8_t phase; /* the receiver wakes at this time, modulo the period */

    /* From the last acknowledgement, given or received: the other node listens until then. */
    uint16_t awake_until;
    uint8_t awake; /* the low byte of its address */
};

extern struct radio_duty_train radio_duty_train;

/* Sends the train. Leave it and its frame alone until the owner is polled. */
void radio_duty_send(void);

/* Starts the checks, at a random phase, or stops them. Trains leave either way. */
void radio_duty_listen(bool on);

static inline bool radio_duty_reached(uint16_t now, uint16_t time)
{
    return (int16_t)(now - time) >= 0;
}

#endif
