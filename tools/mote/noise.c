/*
 * What chance decides on a board: RAM at power-up, when the 32 kHz crystal starts, how far off the
 * crystals are, the ADC's last bits, and the noise on the air. All of it follows from the mote's
 * seed.
 */
#include "tools/mote/board.h"
#include "tools/mote/random.h"

#define CRYSTAL_SOONEST MOTE_MICROSECONDS(200000)
#define CRYSTAL_LATEST  MOTE_MICROSECONDS(900000)

/* A quiet room: a floor that jitters, and rare bursts. Each millisecond has its own draw. */
#define QUIET_SHARES 10000
static const struct {
    uint16_t share;
    int8_t lowest_dbm, highest_dbm;
} quiet[] = {
    {7208, -98, -98}, {2500, -97, -97}, {150, -99, -99}, {110, -96, -96},
    {18, -95, -89},   {8, -88, -74},    {6, -58, -54},
};

uint64_t noise_at(const mote *m, enum noise_source source, uint64_t index)
{
    return random_at(random_at(m->noise.seed, source), index);
}

/* Each cell has a side that it falls to on this chip, and falls to the other one time in 16. */
void noise_fill_ram(mote *m)
{
    uint64_t chip = noise_at(m, NOISE_RAM_BIAS, 0);
    uint64_t boot = noise_at(m, NOISE_RAM_FLIPS, m->noise.boots);

    for (unsigned at = MOTE_RAM_START; at < MOTE_RAM_END; at++) {
        uint64_t draw = random_at(boot, at);

        REG(m, at) = (uint8_t)(random_at(chip, at) ^ (draw & draw >> 8 & draw >> 16 & draw >> 24));
    }
}

uint64_t noise_crystal_start(const mote *m)
{
    if (m->noise.crystal_is_set)
        return m->noise.crystal_start;
    return CRYSTAL_SOONEST +
           noise_at(m, NOISE_CRYSTAL, m->noise.boots) % (CRYSTAL_LATEST - CRYSTAL_SOONEST);
}

void mote_set_crystal_start(mote *m, uint64_t cycles)
{
    m->noise.crystal_is_set = true;
    m->noise.crystal_start = cycles < MOTE_NEVER / 2 ? cycles : MOTE_NEVER / 2;
}

/* As a share of the rate that it should have. */
static double crystal_rate(const mote *m, unsigned crystal, uint32_t ppb)
{
    return 1 + ppb * 1e-9 * (2 * random_fraction(noise_at(m, NOISE_DRIFT, 0), crystal) - 1);
}

void mote_set_drift(mote *m, uint32_t ppb)
{
    double cpu = crystal_rate(m, 0, ppb);

    m->host_clock = drift_of(1 / cpu);
    m->slow_crystal = drift_of(crystal_rate(m, 1, ppb) / cpu);
    if (alarm_is_set(m, ALARM_BOOT))
        alarm_set(m, ALARM_BOOT, own_time(m, m->boot_at));
}

static int quiet_dbm(uint64_t draw)
{
    unsigned share = (uint32_t)draw % QUIET_SHARES, row = 0;

    while (share >= quiet[row].share)
        share -= quiet[row++].share;

    int values = quiet[row].highest_dbm - quiet[row].lowest_dbm + 1;

    return quiet[row].lowest_dbm + (int)(draw >> 33) % values;
}

int noise_dbm(const mote *m)
{
    uint64_t millisecond = host_time(m, board_now(m)) * 10 / (MOTE_HZ / 100);

    if (!m->noise.trace)
        return quiet_dbm(noise_at(m, NOISE_RADIO, millisecond));
    return m->noise.trace[(m->noise.trace_start + millisecond) % m->noise.trace_len];
}

void mote_set_noise(mote *m, const int8_t *dbm, uint32_t len)
{
    m->noise.trace = len ? dbm : NULL;
    m->noise.trace_len = len;
    m->noise.trace_start = len ? (uint32_t)(noise_at(m, NOISE_RADIO, 0) % len) : 0;
}
