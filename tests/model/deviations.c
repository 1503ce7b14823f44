/* The ways in which a run may leave the fair schedule at a point. */
#include "model.h"

#define JAM_MS (40 * SECOND) /* longer than a handshake waits in silence */

enum {
    LOSE, /* for the nodes in the mask `a` */
    LOSE_ACKS,
    READ_LATE,
    HOLD,
    REPLAY,    /* the frame of age `a` */
    JAM,       /* the nodes in the mask `a` */
    SEND_MORE, /* from node `a` to `b` */
    RESTART,   /* node `a` */
    REVOKE_NOW,
    CUT_POWER /* `a` tells whether the byte is torn */
};

static deviation *add_fates(deviation *end, const frame *f)
{
    unsigned hearers = world.in_range[f->from] & (f->to == EVERYONE ? ~0u : 1u << f->to);

    for (unsigned deaf = hearers; deaf; deaf = (deaf - 1) & hearers)
        *end++ = (deviation){LOSE, (uint8_t)deaf, 0};
    if (f->to != EVERYONE) {
        *end++ = (deviation){LOSE_ACKS, 0, 0};
        *end++ = (deviation){READ_LATE, 0, 0};
    }
    if (!world.held.len)
        *end++ = (deviation){HOLD, 0, 0};
    return end;
}

static deviation *add_actions(deviation *end)
{
    EACH_NODE (n) {
        *end++ = (deviation){RESTART, (uint8_t)n, 0};
        *end++ = (deviation){SEND_MORE, (uint8_t)n, EVERYONE};
        EACH_NODE (to)
            if (world.in_range[n] >> to & 1)
                *end++ = (deviation){SEND_MORE, (uint8_t)n, (uint8_t)to};
    }
    if (!world.is_revoking)
        *end++ = (deviation){REVOKE_NOW, SINK, 0};
    return end;
}

int deviations_here(deviation *list)
{
    deviation *end = list;

    if (world.point.kind == AT_WRITE) {
        *end++ = (deviation){CUT_POWER, false, 0};
        *end++ = (deviation){CUT_POWER, true, 0};
    } else {
        if (has_come(world.jammed_until)) {
            end = add_fates(end, &world.nodes[world.point.node].ram.mac.queue[0].frame);
            *end++ = (deviation){JAM, UINT8_MAX, 0};
            *end++ = (deviation){JAM, (uint8_t)(1 << world.point.node), 0};
        }
        end = add_actions(end);
        for (uint32_t age = 0; age < air_recorded(); age++)
            *end++ = (deviation){REPLAY, (uint8_t)age, 0};
    }
    REQUIRE(end - list <= MOST_DEVIATIONS);
    return (int)(end - list);
}

/* Those that concern the point's own frame also send it. */
void deviate(deviation d)
{
    int n = world.point.node;
    fate *its = &world.nodes[n].ram.mac.fate;

    switch (d.kind) {
    case LOSE:
        EACH_NODE (to)
            if (d.a >> to & 1)
                TRACE("* node %d misses this frame", to + 1);
        its->deaf = d.a;
        break;
    case LOSE_ACKS:
        TRACE("* this frame's acknowledgements are lost");
        its->loses_acks = true;
        break;
    case READ_LATE:
        TRACE("* this frame is read only after its receiver has polled and stepped");
        its->is_read_late = true;
        break;
    case HOLD:
        TRACE("* this frame is held back");
        air_hold(n);
        break;
    case REPLAY:
        air_replay(d.a);
        return;
    case JAM:
        TRACE("* %s frames are lost for %u s", d.a == UINT8_MAX ? "all" : "this sender's",
              JAM_MS / SECOND);
        world.jammed = d.a;
        world.jammed_until = world.now + JAM_MS;
        break;
    case SEND_MORE:
    case RESTART:
    case REVOKE_NOW:
        TRACE("* out of turn:");
        act(&(action){0,
                      d.kind == SEND_MORE ? SEND
                      : d.kind == RESTART ? REBOOT
                                          : REVOKE,
                      d.a, d.b});
        return;
    case CUT_POWER:
        TRACE("* node %d loses power %s it writes byte %d, and boots", n + 1,
              d.a ? "while" : "just after", world.nodes[n].ram.last_written);
        if (d.a)
            node_tear_last_write(n);
        node_boot(n);
        return;
    }
    air_transmit(n);
}
