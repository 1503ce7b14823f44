/*
 * Tries every placement of deviations within the bounds, depth first. The first comes before the
 * scenario ends, and each other within reach of the one before. Each run then goes on fairly.
 */
#include <stdlib.h>

#include "model.h"

#define MOST_DEPTH 8

/* A deviation that nothing follows for so long is a run's last. */
#define LONGEST_REACH MINUTE

static state start;
static uint32_t scenario_ends;
static bounds bound;

/* The run under way. */
static struct {
    int points; /* passed since the deviation before */
    deviation deviation;
} path[MOST_DEPTH];
static int depth;

static void finish(void)
{
    tally.runs++;
    run_until(scenario_ends);
    TRACE("from here on each honest pair tries to talk");
    recovery_check();
    if (depth < 2)
        secrets_wait_out();
}

static uint32_t last_chance(void)
{
    return depth ? world.now + LONGEST_REACH : scenario_ends;
}

/* The fair way on is taken first, so that a deviation with no effect soon meets a known state. */
static void explore(uint32_t until, int reach, int points)
{
    int left = bound.deviations - depth;

    if ((depth && !reach) || !run_to_point(until)) {
        finish();
        return;
    }
    if (!visit(left, left && depth ? reach : left ? INT8_MAX : 0))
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
        path[depth].points = points;
        path[depth++].deviation = choices[i];
        deviate(choices[i]);
        explore(last_chance(), bound.reach, 0);
        depth--;
    }
    free(here);
}

void search(uint32_t until, bounds limit)
{
    REQUIRE(limit.deviations <= MOST_DEPTH && limit.reach > 0 && limit.reach < INT8_MAX);
    start = world;
    scenario_ends = until;
    bound = limit;
    explore(until, 0, 0);
}

/* Repeats the run that was under way. */
void search_retrace(void)
{
    world = start;
    for (int i = 0; i < depth; i++) {
        for (int passed = 0; run_to_point(UINT32_MAX) && passed < path[i].points; passed++)
            pass_point();
        deviate(path[i].deviation);
    }

    uint32_t until = last_chance();
    for (int reach = bound.reach; (!depth || reach) && run_to_point(until); pass_point())
        reach -= world.point.kind == AT_FRAME;
    finish();
}
