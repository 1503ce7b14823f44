/* The meter: how long each part has been in each state. */
#include <string.h>

#include "tools/mote/board.h"

void meter_switch(mote *m, enum load load, unsigned counter)
{
    uint64_t now = host_time(m, board_now(m));

    m->meter.cycles[m->meter.counter[load]] += now - m->meter.since[load];
    m->meter.since[load] = now;
    m->meter.counter[load] = (uint8_t)counter;
}

void mote_meter(const mote *m, uint64_t cycles[MOTE_COUNTERS])
{
    memcpy(cycles, m->meter.cycles, MOTE_COUNTERS * sizeof *cycles);
    for (unsigned load = 0; load < LOADS; load++)
        if (m->meter.counter[load] != METER_STOPPED)
            cycles[m->meter.counter[load]] += mote_time(m) - m->meter.since[load];
}
