/* Carries frames and acknowledgements, and records the frames for replay. */
#include "model.h"

#define REPLAYABLE 40 /* the latest so many frames */
#define HELD_MS    (3 * SECOND)

static frame recording[1 << 16];

static void record(const frame *f)
{
    REQUIRE(world.recorded < COUNT(recording));
    recording[world.recorded++] = *f;
    world.recorded_hash = hash_bytes(world.recorded_hash, f->bytes, f->len);
}

static bool reaches(const frame *f, int n)
{
    return (f->to == n || f->to == EVERYONE) && (world.in_range[f->from] >> n & 1);
}

static void pass_on(const frame *f)
{
    EACH_NODE (n)
        if (reaches(f, n))
            node_receive(n, f);
}

void air_transmit(int n)
{
    mac *sender = &world.nodes[n].ram.mac;
    const frame *f = &sender->queue[0].frame;
    bool is_jammed = !has_come(world.jammed_until) && (world.jammed >> n & 1), acknowledged = false;

    if (!sender->tries)
        record(f);
    TRACE("%s%s%s", frame_name(f), sender->tries ? ", again" : "", is_jammed ? " (jammed)" : "");
    EACH_NODE (to) {
        if (is_jammed || !reaches(f, to) || (sender->fate.deaf >> to & 1))
            continue;
        acknowledged = f->to == to && mk_link_would_take(link_of(to), f->bytes, f->len) &&
                       !sender->fate.loses_acks;
        if (sender->fate.is_read_late)
            (void)node_take_turn(to);
        node_receive(to, f);
    }
    if (acknowledged && f->packet)
        delivery_check_acknowledged(f);
    if (world.held.len && world.held.from == n && !sender->fate.deaf)
        world.held_until = world.now;
    mac_end_try(n, acknowledged);
}

/* Nobody hears the frame until its sender's next has arrived, or for HELD_MS. */
void air_hold(int n)
{
    mac *sender = &world.nodes[n].ram.mac;

    world.held = sender->queue[0].frame;
    world.held_until = world.now + HELD_MS;
    sender->fate.deaf = UINT8_MAX;
}

void air_release(void)
{
    TRACE("%s, late", frame_name(&world.held));
    pass_on(&world.held);
    memset(&world.held, 0, sizeof world.held);
    world.held_until = 0;
}

uint32_t air_recorded(void)
{
    return world.recorded < REPLAYABLE ? world.recorded : REPLAYABLE;
}

void air_replay(uint32_t age)
{
    const frame *f = &recording[world.recorded - 1 - age];

    TRACE("* replay of %s, from %u frames ago", frame_name(f), age + 1);
    pass_on(f);
}
