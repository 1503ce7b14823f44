/* The run under way, as its deviations from the fair schedule, so that it can be repeated. */
#include "model.h"

static state start;
static uint32_t scenario_ends;

static struct {
    int points; /* passed since the deviation before */
    deviation deviation;
} path[MOST_IN_A_RUN];
static int length;

/* Once its deviations are over. */
static struct {
    bool has_begun, waits_out;
    uint32_t at;
    int points; /* passed since the last deviation */
} ending;

void path_begin(uint32_t until)
{
    start = world;
    scenario_ends = until;
}

int path_length(void)
{
    return length;
}

void path_deviate(int points, deviation d)
{
    REQUIRE(length < MOST_IN_A_RUN);
    path[length].points = points;
    path[length++].deviation = d;
    deviate(d);
}

void path_cut(int to)
{
    length = to;
}

void path_restart(void)
{
    world = start;
    length = 0;
}

void path_finish(int points, bool waits_out)
{
    ending.has_begun = true;
    ending.waits_out = waits_out;
    ending.at = world.now;
    ending.points = points;
    tally.runs++;
    run_until(scenario_ends);
    TRACE("from here on each honest pair tries to talk");
    recovery_check();
    if (waits_out)
        secrets_wait_out();
    ending.has_begun = false;
}

static void pass_points(int count)
{
    while (count-- && run_to_point(UINT32_MAX))
        pass_point();
}

void path_retrace(void)
{
    world = start;
    for (int i = 0; i < length; i++) {
        pass_points(path[i].points);
        (void)run_to_point(UINT32_MAX);
        deviate(path[i].deviation);
    }
    if (!ending.has_begun) {
        run_for(HOUR);
        return;
    }
    pass_points(ending.points);
    if (ending.at > world.now)
        run_until(ending.at);
    path_finish(ending.points, ending.waits_out);
}
