/*
 * The honest nodes can key again: left in peace, each pair in range gets a packet and a broadcast
 * through in both directions. The pairs take turns, since a table may hold one link.
 */
#include "model.h"

/* After many mishaps a node that lacks the list may have to share the ration of older epochs with
 * the revoked node, and wait for several of its refills. */
#define LIMIT (world.is_revoking && path_length() > 2 ? 90 * MINUTE : 10 * MINUTE)

#define LOOK_MS   100
#define FIRST_TRY SECOND /* doubling, up to the last */
#define LAST_TRY  (16 * SECOND)

static bool arrives(int from, int to, int hearer, uint32_t within)
{
    uint16_t id = mac_send(from, to);

    TRACE("node %d has packet %d, which should reach node %d", from + 1, id, hearer + 1);
    for (uint32_t until = world.now + within; !has_come(until);) {
        run_for(LOOK_MS);
        if (world.delivered[id] >> hearer & 1)
            return true;
    }
    return false;
}

static void talk(int a, int b)
{
    uint32_t began = world.now, within = FIRST_TRY;

    while (!(arrives(a, b, b, within) && arrives(b, a, a, within) &&
             arrives(a, EVERYONE, b, within) && arrives(b, EVERYONE, a, within))) {
        if (has_come(began + LIMIT))
            violation("recovery: nodes %d and %d cannot talk for %u minutes", a + 1, b + 1,
                      LIMIT / MINUTE);
        if (within < LAST_TRY)
            within *= 2;
    }
    if ((world.now - began) / SECOND > tally.slowest_recovery_s)
        tally.slowest_recovery_s = (world.now - began) / SECOND;
}

static bool is_honest(int n)
{
    return n != CAPTIVE || !world.is_revoking;
}

void recovery_check(void)
{
    EACH_NODE (a)
        EACH_NODE (b)
            if (a < b && (world.in_range[a] >> b & 1) && is_honest(a) && is_honest(b))
                talk(a, b);
    revoked_check();
}
