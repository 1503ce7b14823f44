/* The fair schedule: whatever is due first happens first, and every frame arrives. */
#include "model.h"

#define MOST_AT_ONCE 100000

typedef struct {
    enum {
        NOTHING,
        SCRIPT,
        TURN,
        RELEASE,
        TRANSMIT
    } what;
    int node;
    uint32_t at;
} happening;

static void consider(happening *first, happening other)
{
    if (other.at < first->at)
        *first = other;
}

static happening first_before(uint32_t until)
{
    happening first = {NOTHING, 0, until};

    consider(&first, (happening){SCRIPT, 0, script_due()});
    EACH_NODE (n)
        consider(&first, (happening){TURN, n, world.nodes[n].ram.wake_at});
    if (world.held.len)
        consider(&first, (happening){RELEASE, 0, world.held_until});
    EACH_NODE (n)
        if (world.nodes[n].ram.mac.length)
            consider(&first, (happening){TRANSMIT, n, world.nodes[n].ram.mac.due});
    return first;
}

bool run_to_point(uint32_t until)
{
    for (unsigned at_once = 0; at_once < MOST_AT_ONCE; at_once++) {
        happening next = first_before(until);

        if (next.at > world.now) {
            world.now = next.at;
            at_once = 0;
            secrets_check();
        }
        switch (next.what) {
        case NOTHING:
            return false;
        case SCRIPT:
            script_step();
            break;
        case RELEASE:
            air_release();
            break;
        case TURN:
            if (!node_take_turn(next.node))
                break;
            world.point = (choice_point){AT_WRITE, next.node};
            return true;
        case TRANSMIT:
            if (world.nodes[next.node].ram.mac.tries) {
                air_transmit(next.node);
                break;
            }
            revoked_check();
            world.point = (choice_point){AT_FRAME, next.node};
            return true;
        }
    }
    violation("recovery: node %d never rests", running + 1);
}

void pass_point(void)
{
    if (world.point.kind == AT_FRAME)
        air_transmit(world.point.node);
}

void run_until(uint32_t until)
{
    while (run_to_point(until))
        pass_point();
}

void run_for(uint32_t time)
{
    run_until(world.now + time);
}
