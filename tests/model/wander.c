/* Runs with more deviations than a search can afford, at points drawn from a fixed seed. */
#include "model.h"

#define FRAME_ODDS 5   /* a frame gets a deviation once in so many times */
#define WRITE_ODDS 150 /* and a write */
#define WAIT_ODDS  8   /* and a run waits for its secrets to go */

static unsigned draw(unsigned range)
{
    static uint64_t count;

    count++;
    return (unsigned)(hash_bytes(0, &count, sizeof count) % range);
}

/* Each kind is as likely as another, or most would be replays. */
static deviation choose(void)
{
    deviation choices[MOST_DEVIATIONS], chosen;
    unsigned count = (unsigned)deviations_here(choices), alike;

    do {
        chosen = choices[draw(count)];
        alike = 0;
        for (unsigned i = 0; i < count; i++)
            alike += choices[i].kind == chosen.kind;
    } while (alike && draw(alike));
    return chosen;
}

void wander(int deviations, unsigned long runs)
{
    while (runs--) {
        path_restart();
        for (int points = 0; path_length() < deviations && run_to_point(UINT32_MAX); points++) {
            if (draw(world.point.kind == AT_FRAME ? FRAME_ODDS : WRITE_ODDS)) {
                pass_point();
            } else {
                path_deviate(points, choose());
                points = -1;
            }
        }
        path_finish(0, !draw(WAIT_ODDS));
    }
}
