/*
 * Tries every placement of deviations within the bounds, depth first. The first comes before the
 * scenario ends, and each other within reach of the one before. Each run then goes on fairly.
 */
#include <stdlib.h>

#include "model.h"

/* A deviation that nothing follows for so long is a run's last. */
#define LONGEST_REACH MINUTE

static bounds bound;

/* The fair way on is taken first, so that a deviation with no effect soon meets a known state. */
static void explore(uint32_t until, int reach, int points)
{
    int depth = path_length(), left = bound.deviations - depth;

    if ((depth && !reach) || !run_to_point(until)) {
        path_finish(points, depth < 2);
        return;
    }
    if (!visit(left, !left ? 0 : depth ? reach : INT8_MAX))
        return;

    int next_reach = reach - (depth && world.point.kind == AT_FRAME);
    if (!left) {
        pass_point();
        explore(until, next_reach, points + 1);
        return;
    }

    state *here = malloc(sizeof *here);
    deviation choices[MOST_DEVIATIONS];
    int count = deviations_here(choices);

    REQUIRE(here);
    *here = world;
    pass_point();
    explore(until, next_reach, points + 1);
    for (int i = 0; i < count; i++) {
        world = *here;
        path_deviate(points, choices[i]);
        explore(world.now + LONGEST_REACH, bound.reach, 0);
        path_cut(depth);
    }
    free(here);
}

void search(uint32_t until, bounds limit)
{
    REQUIRE(limit.reach > 0 && limit.reach < INT8_MAX);
    bound = limit;
    explore(until, 0, 0);
}
