/* How one clock's count of cycles follows another's, when their rates differ a little. */
#ifndef MOTE_DRIFT_H
#define MOTE_DRIFT_H

#include <stdint.h>

/* Doubles count exactly up to here, 38 years. Later times stand for "never", and stay as they are.
 */
#define DRIFT_HORIZON (UINT64_C(1) << 53)

typedef struct {
    double gain; /* what the follower gains in each cycle of the leader */
    double loss; /* what the leader loses in each cycle of the follower */
} drift;

static inline drift drift_of(double rate)
{
    return (drift){rate - 1, (rate - 1) / rate};
}

/* The follower's count when the leader's is `cycles`. It never goes back. */
static inline uint64_t drift_follow(const drift *d, uint64_t cycles)
{
    if (cycles >= DRIFT_HORIZON)
        return cycles;
    return cycles + (uint64_t)(int64_t)((double)(int64_t)cycles * d->gain);
}

/* The first count of the leader at which the follower's has reached `cycles`. */
static inline uint64_t drift_reach(const drift *d, uint64_t cycles)
{
    if (cycles >= DRIFT_HORIZON)
        return cycles;

    uint64_t lead = cycles - (uint64_t)(int64_t)((double)(int64_t)cycles * d->loss);

    while (drift_follow(d, lead) < cycles)
        lead++;
    while (lead && drift_follow(d, lead - 1) >= cycles)
        lead--;
    return lead;
}

#endif
