/* Low-power listening: the part that must be on time, which a board runs from its interrupts.
 *
 * The radio wakes once a period to check whether the channel is in use: seldom while it rests, and
 * quickly while it joins or is busy. A frame is sent as a train of
 * copies, until one is acknowledged. Times are the low 16 bits of clock_time().
 */
#ifndef DEV_RADIO_DUTY_H
#define DEV_RADIO_DUTY_H

#include "contiki.h"
#include "net/linkaddr.h"
#include "protocols/link/ieee802154.h"

_Static_assert(MK_CONF_CHECK_RATE == 1 || MK_CONF_CHECK_RATE == 2 || MK_CONF_CHECK_RATE == 4 ||
                   MK_CONF_CHECK_RATE == 8,
               "MK_CONF_CHECK_RATE is 1, 2, 4 or 8");

/* In ticks. All nodes of a network must agree on these, but for the first. */
enum {
    RADIO_DUTY_REST_PERIOD = CLOCK_SECOND / MK_CONF_CHECK_RATE,
    RADIO_DUTY_QUICK_PERIOD = 128,
    RADIO_DUTY_LONGEST_PERIOD = 1024,
    RADIO_DUTY_SHORT_STAY = 6,    /* awake after acknowledging a frame */
    RADIO_DUTY_SECOND_CHECK = 13, /* after that, by a resting node, in place of the stay */
    /* Both ends, if the acknowledgement says so. */
    RADIO_DUTY_BURST_STAY = 14, /* time to seal the next frame of a backlog */
    RADIO_DUTY_LONG_STAY = 32,  /* in a handshake */
    /* A train that is timed for its receiver's check, without the allowance for drift. It has time
     * for lost copies, or a receiver whose inbox is full. */
    RADIO_DUTY_SHORT_TRAIN = 16
};

/* A node's checks are quick for so long after a frame with the frame-pending bit, and for at least
 * so long after it has said RADIO_DUTY_IS_QUICK. */
enum {
    RADIO_DUTY_HURRY_SECONDS = 112,
    RADIO_DUTY_PROMISE_SECONDS = 96
};

/* For so many quick periods after a handshake's frame, both its ends also check half-way between
 * their checks. The build sets it by the suite. */
#ifndef RADIO_DUTY_HALF_CHECKS
#define RADIO_DUTY_HALF_CHECKS 0
#endif

/* An acknowledgement tells its sender's schedule in 16 bits: its resting period, which is a power
 * of two, plus the ticks until its next resting check, which are fewer; and these. */
#define RADIO_DUTY_IS_QUICK     0x8000
#define RADIO_DUTY_CHECKS_AGAIN 0x4000
#define RADIO_DUTY_IS_AWAKE     0x2000

struct radio_duty_train {
    const uint8_t *frame;
    uint8_t length;
    uint16_t start;
    uint16_t duration; /* from the first copy */
    uint8_t dither;    /* random bits, from the lowest, that change the first gaps */
    struct process *owner;

    /* The outcome, once the owner has been polled. */
    uint8_t status; /* RADIO_TX_OK, _NOACK, _COLLISION, or _ERR if the receiver is full */
    bool began;     /* a copy has left */

    uint8_t heard; /* a hash of the frame that was last heard, or 0 */

    uint16_t schedule, told_at; /* the receiver's, from its answer */

    /* From the last acknowledgement, given or received: the other node listens until then. */
    uint16_t awake_until;
    uint8_t awake;      /* its radio_duty_name() */
    bool awake_briefly; /* only then, for its second check */
};

extern struct radio_duty_train radio_duty_train;

/* Sends the train. Leave it and its frame alone until the owner is polled, but for lowering its
 * duration. */
void radio_duty_send(void);

/* Starts the checks, at a random phase, or stops them. Trains leave either way. */
void radio_duty_listen(bool on);

/* Makes them quick for RADIO_DUTY_HURRY_SECONDS, and may count that as being roused. */
void radio_duty_hurry(bool rouses);

/* What a quick node does beyond its checks. */
typedef enum __attribute__((packed)) {
    RADIO_DUTY_NO_MORE,
    RADIO_DUTY_CHECK_TWICE, /* since a lossy link hides copies from one check */
    RADIO_DUTY_STAY_AWAKE   /* so that its senders need not all race for one moment */
} radio_duty_effort_t;

/* This node's, and whether its neighbours may make any. Both are weak, and say no: so an image
 * that does not replace them has no code for it. Interrupts call the first. */
radio_duty_effort_t radio_duty_effort(void);
bool radio_duty_knows_effort(void);

/* Whether a neighbour has lately asked all to check quickly, or many broadcasts have come. */
bool radio_duty_was_roused(void);

/* Whether this node will still check half-way in the next period, and so its peer too. */
bool radio_duty_checks_half_way(void);

/* A byte that tells most addresses apart, whichever end of them has the node's number. */
static inline uint8_t radio_duty_name(const uint8_t *address)
{
    return address[0] ^ address[LINKADDR_SIZE - 1];
}

/* A frame without security is a beacon, or of a handshake. A baseline has neither. */
static inline bool radio_duty_is_for_keying(const uint8_t *frame)
{
#ifdef MK_BUILDING_BASELINE
    (void)frame;
    return false;
#else
    return !(frame[0] & MK_FRAME_SECURED);
#endif
}

/* Whether it is such a frame, and more of the handshake will follow soon. */
static inline bool radio_duty_awaits_more(const uint8_t *frame)
{
    return radio_duty_is_for_keying(frame) && (frame[0] & MK_FRAME_PENDING);
}

static inline bool radio_duty_reached(uint16_t now, uint16_t time)
{
    return (int16_t)(now - time) >= 0;
}

#endif
