/* The prepared states from which a search starts, and what the applications do from there. */
#include "model.h"

enum {
    N1,
    N2,
    N3,
    N4
};

typedef struct {
    int count;
    uint8_t in_range[MOST_NODES];
} topology;

static const topology triangle = {3, {6, 5, 3}}, line = {3, {2, 5, 2}}, star = {4, {14, 1, 1, 1}};

typedef struct {
    const char *name;
    const topology *topology;
    uint8_t links;
    void (*prepare)(void);
    uint32_t length; /* of the time in which a run's first deviation comes */
    action script[8];
} scenario;

static const action *script;

void act(const action *a)
{
    if (a->what == SEND) {
        uint16_t id = mac_send(a->node, a->to);

        if (a->to == EVERYONE)
            TRACE("node %d has packet %d to broadcast", a->node + 1, id);
        else
            TRACE("node %d has packet %d for node %d", a->node + 1, id, a->to + 1);
    } else if (a->what == REBOOT) {
        TRACE("node %d reboots", a->node + 1);
        node_boot(a->node);
    } else {
        TRACE("node %d is given the list that revokes node %d", SINK + 1, CAPTIVE + 1);
        world.is_revoking = true;
        world.nodes[SINK].ram.wake_at = world.now;
    }
}

uint32_t script_due(void)
{
    if (!script || script[world.script_at].what == END)
        return UINT32_MAX;
    return world.script_began + script[world.script_at].at;
}

void script_step(void)
{
    act(&script[world.script_at++]);
}

/* Each pair in range has talked, and has a stored secret. */
static void meet(void)
{
    run_for(MINUTE);
    recovery_check();
    run_for(5 * MINUTE);
}

/* Each pair has also resumed, so that a secret has been used in this boot. */
static void talk(void)
{
    meet();
    recovery_check();
    run_for(10 * SECOND);
}

static void stop_short_of(const unsigned long *count)
{
    static state earlier;

    for (unsigned long before = *count; *count == before; run_for(SECOND)) {
        REQUIRE(world.now < 48 * HOUR);
        earlier = world;
    }
    world = earlier;
}

static void near_hourly_move(void)
{
    talk();
    run_for(50 * MINUTE);
    stop_short_of(&tally.writes);
}

static void near_next_broadcast_key(void)
{
    meet();
    stop_short_of(&tally.next_keys);
}

static void near_rekeying(void)
{
    meet();
    stop_short_of(&tally.handshakes);
}

/* Node 2 has rebooted so often that the boot after the next needs a full handshake. */
static void near_last_move(void)
{
    static state earlier[2];

    meet();
    for (unsigned long before = tally.handshakes; tally.handshakes == before;
         run_for(20 * SECOND)) {
        REQUIRE(world.now < HOUR);
        earlier[0] = earlier[1];
        earlier[1] = world;
        node_boot(N2);
    }
    world = earlier[0];
}

/* clang-format off */
static const scenario scenarios[] = {
    {"first-boot", &line, 2, NULL, 9000, {{1000, SEND, N1, N2}, {6000, SEND, N2, EVERYONE}}},
    {"reboot", &line, 2, meet, 3000,
     {{0, SEND, N2, EVERYONE}, {20, SEND, N1, N2}, {60, REBOOT, N2, 0}, {400, SEND, N1, N2}, {1200, SEND, N3, N2},
      {2800, SEND, N2, EVERYONE}, {23000, SEND, N1, N2}}},
    {"one-slot", &triangle, 1, talk, 4000,
     {{0, SEND, N2, EVERYONE}, {0, SEND, N1, N2}, {1000, SEND, N3, N2}, {1040, SEND, N1, N2},
      {3000, SEND, N2, EVERYONE}}},
    {"hub", &star, 2, talk, 4000,
     {{0, SEND, N2, N1}, {1000, SEND, N3, N1}, {2000, SEND, N4, N1}, {2040, SEND, N2, N1},
      {3000, SEND, N1, EVERYONE}}},
    {"hourly-move", &line, 1, near_hourly_move, 3000, {{0, SEND, N1, N2}, {1500, SEND, N3, N2}}},
    {"next-key", &triangle, 2, near_next_broadcast_key, 19000,
     {{0, SEND, N1, EVERYONE}, {0, SEND, N2, EVERYONE}, {0, SEND, N3, EVERYONE},
      {18000, SEND, N1, EVERYONE}, {18000, SEND, N2, EVERYONE}, {18000, SEND, N3, EVERYONE}}},
    {"rekeying", &line, 2, near_rekeying, 7000,
     {{1500, SEND, N1, N2}, {1500, SEND, N3, N2}, {6000, SEND, N2, N1}, {6000, SEND, N2, N3}}},
    {"many-boots", &line, 2, near_last_move, 4000,
     {{0, REBOOT, N2, 0}, {1200, SEND, N1, N2}, {2500, REBOOT, N2, 0}}},
    {"revocation", &triangle, 2, meet, 8000,
     {{0, REVOKE, SINK, 0}, {2500, SEND, N2, EVERYONE}, {2500, SEND, N3, N1},
      {7000, SEND, N3, EVERYONE}, {7000, SEND, N3, N2}}},
    {"far-revocation", &line, 1, talk, 8000,
     {{0, SEND, N3, N2}, {500, REVOKE, SINK, 0}, {3000, SEND, N1, N2}, {7000, SEND, N3, N2}}},
    {"lone-sink", &triangle, 1, talk, 3500,
     {{0, SEND, N3, N2}, {500, REVOKE, SINK, 0}, {1000, REBOOT, N3, 0}, {4000, SEND, N3, N1}}},
};
/* clang-format on */

uint32_t scenario_prepare(const char *name, bool parks)
{
    const scenario *s = scenarios;

    while (strcmp(s->name, name) != 0)
        REQUIRE(++s != scenarios + COUNT(scenarios));
    script = NULL;
    nodes_flash(s->topology->count, s->links, parks);
    memcpy(world.in_range, s->topology->in_range, sizeof world.in_range);
    EACH_NODE (n)
        node_boot(n);
    if (s->prepare)
        s->prepare();
    script = s->script;
    world.script_began = world.now;
    return world.now + s->length;
}
