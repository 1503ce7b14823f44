/*
 * Timers 0 to 3, in the modes that count up, without their output pins.
 *
 * A timer is brought up to date only when it is looked at, and sets an alarm only for the next of
 * its interrupts that is enabled.
 */
#include "tools/mote/board.h"

#define NO_TICK UINT32_MAX

/* Flags and masks are numbered as the bits of ETIFR:TIFR and ETIMSK:TIMSK. */
typedef struct {
    const char *name;
    uint32_t max;
    uint8_t control[2], count, compare[3], capture;
    uint16_t overflow_flag, compare_flag[3], capture_flag;
} layout;

static const layout layouts[TIMERS] = {
    {"Timer0", 0xff, {TCCR0}, TCNT0, {OCR0}, 0, 0x01, {0x02}, 0},
    {"Timer1",
     0xffff,
     {TCCR1B, TCCR1A},
     TCNT1L,
     {OCR1AL, OCR1BL, OCR1CL},
     ICR1L,
     0x04,
     {0x10, 0x08, 0x100},
     0x20},
    {"Timer2", 0xff, {TCCR2}, TCNT2, {OCR2}, 0, 0x40, {0x80}, 0},
    {"Timer3",
     0xffff,
     {TCCR3B, TCCR3A},
     TCNT3L,
     {OCR3AL, OCR3BL, OCR3CL},
     ICR3L,
     0x400,
     {0x1000, 0x800, 0x200},
     0x2000},
};

/* By bit of ASSR. */
static const uint8_t latched_registers[3] = {TCCR0, OCR0, TCNT0};

typedef struct {
    uint32_t top;
    bool overflows_at_top, top_is_capture, is_emulated;
} waveform;

static bool is_wide(unsigned index)
{
    return layouts[index].max > 0xff;
}

static inline waveform waveform_of(const mote *m, unsigned index)
{
    static const uint8_t narrow_as_wide[4] = {0, 1, 4, 5};
    const timer *t = &m->io.timers[index];
    unsigned mode = is_wide(index)
                        ? (t->control[0] >> 1 & 0x0c) | (t->control[1] & 3)
                        : narrow_as_wide[(t->control[0] >> 2 & 2) | (t->control[0] >> 6 & 1)];

    switch (mode) {
    case 4: /* CTC */
    case 15:
        return (waveform){t->compare[0], mode == 15, false, true};
    case 5: /* fast PWM of 8, 9 and 10 bits */
    case 6:
    case 7:
        return (waveform){(0x100u << (mode - 5)) - 1, true, false, true};
    case 12: /* CTC */
    case 14:
        return (waveform){t->capture, mode == 14, true, true};
    default:
        return (waveform){layouts[index].max, false, false, mode == 0};
    }
}

/* CPU cycles a tick, or 0 if it is stopped. */
static uint32_t period_of(const mote *m, unsigned index)
{
    static const uint16_t timer0[8] = {0, 1, 8, 32, 64, 128, 256, 1024};
    static const uint16_t others[8] = {0, 1, 8, 64, 256, 1024};
    unsigned select = m->io.timers[index].control[0] & 7;

    if (index)
        return others[select];
    return timer0[select] * (REG(m, ASSR) & AS0 ? TOSC_CYCLES : 1);
}

/* A period is a power of two, of the CPU's cycles or of the slow crystal's. */
static bool is_slow(uint32_t period)
{
    return period & (period - 1);
}

/* Whole periods from the origin to `time`. */
static uint64_t ticks_at(const mote *m, const timer *t, uint64_t time, uint32_t period)
{
    if (!is_slow(period))
        return (time - t->origin) >> __builtin_ctz(period);
    return (drift_follow(&m->slow_crystal, time - t->origin) >> __builtin_ctz(period)) /
           TOSC_CYCLES;
}

/* When `ticks` more have come after `time`. */
static uint64_t time_after(const mote *m, const timer *t, uint64_t time, uint32_t period,
                           uint32_t ticks)
{
    uint64_t cycles = (ticks_at(m, t, time, period) + ticks) * period;

    return t->origin + (is_slow(period) ? drift_reach(&m->slow_crystal, cycles) : cycles);
}

static void raise_flags(mote *m, unsigned flags)
{
    REG(m, TIFR) |= (uint8_t)flags;
    REG(m, ETIFR) |= (uint8_t)(flags >> 8);
}

/* A count that has missed its top runs on to the maximum. */
static uint32_t last_count(const mote *m, unsigned index, waveform wave)
{
    return m->io.timers[index].count > wave.top ? layouts[index].max : wave.top;
}

/* Ticks until the count next leaves `value`, which is when a match is flagged. */
static uint32_t ticks_to_leave(const timer *t, uint32_t value, uint32_t last, uint32_t top)
{
    if (value >= t->count + t->match_blocked && value <= last)
        return value - t->count + 1;
    return value <= top ? last - t->count + 1 + value + 1 : NO_TICK;
}

#define SOURCES 5 /* three compare units, the overflow and the capture */

static unsigned flag_of(unsigned index, unsigned source)
{
    const layout *l = &layouts[index];

    return source < 3 ? l->compare_flag[source] : source == 3 ? l->overflow_flag : l->capture_flag;
}

static inline uint32_t ticks_to_flag(const mote *m, unsigned index, waveform wave, unsigned source)
{
    const timer *t = &m->io.timers[index];
    uint32_t last = last_count(m, index, wave);

    if (source < 3)
        return ticks_to_leave(t, t->compare[source], last, wave.top);
    if (source == 3)
        return last == layouts[index].max || wave.overflows_at_top ? last - t->count + 1 : NO_TICK;
    return wave.top_is_capture ? ticks_to_leave(t, wave.top, last, wave.top) : NO_TICK;
}

/* With a constant index, the timer's layout becomes constants. */
#define FOR_ONE_TIMER static inline __attribute__((always_inline))
#define WITH_CONSTANT_INDEX(function, m, index)                                                    \
    ((index) == 0   ? function(m, 0)                                                               \
     : (index) == 1 ? function(m, 1)                                                               \
     : (index) == 2 ? function(m, 2)                                                               \
                    : function(m, 3))

FOR_ONE_TIMER unsigned flags_of(unsigned index)
{
    const layout *l = &layouts[index];

    return l->overflow_flag | l->compare_flag[0] | l->compare_flag[1] | l->compare_flag[2] |
           l->capture_flag;
}

static unsigned enabled_flags(const mote *m)
{
    return REG(m, TIMSK) | REG(m, ETIMSK) << 8;
}

FOR_ONE_TIMER void catch_up_one(mote *m, unsigned index)
{
    timer *t = &m->io.timers[index];
    uint64_t now = board_now(m);
    uint32_t period = period_of(m, index);

    if (t->frozen || now <= t->synced)
        return;

    uint64_t ticks = period ? ticks_at(m, t, now, period) - ticks_at(m, t, t->synced, period) : 0;

    t->synced = now;
    if (!ticks)
        return;

    waveform wave = waveform_of(m, index);
    uint32_t to_wrap = last_count(m, index, wave) - t->count + 1;

    unsigned flags = 0;

#pragma GCC unroll 5
    for (unsigned source = 0; source < SOURCES; source++) {
        uint32_t due = ticks_to_flag(m, index, wave, source);

        flags |= due != NO_TICK && due <= ticks ? flag_of(index, source) : 0;
    }
    raise_flags(m, flags);
    t->count = (uint32_t)(ticks < to_wrap ? t->count + ticks : (ticks - to_wrap) % (wave.top + 1));
    t->match_blocked = false;
}

static void catch_up(mote *m, unsigned index)
{
    WITH_CONSTANT_INDEX(catch_up_one, m, index);
}

FOR_ONE_TIMER void schedule_one(mote *m, unsigned index)
{
    const timer *t = &m->io.timers[index];
    unsigned enabled = enabled_flags(m) & flags_of(index);
    uint32_t period = period_of(m, index);

    if (!enabled || !period) {
        alarm_set(m, ALARM_TIMER0 + index, MOTE_NEVER);
        return;
    }

    waveform wave = waveform_of(m, index);
    uint32_t ticks = NO_TICK;

#pragma GCC unroll 5
    for (unsigned source = 0; source < SOURCES; source++)
        if (enabled & flag_of(index, source)) {
            uint32_t due = ticks_to_flag(m, index, wave, source);

            ticks = due < ticks ? due : ticks;
        }
    alarm_set(m, ALARM_TIMER0 + index,
              ticks == NO_TICK ? MOTE_NEVER : time_after(m, t, t->synced, period, ticks));
}

/* The timer must be up to date. */
static void schedule(mote *m, unsigned index)
{
    m->io.timers[index].same_until = 0;
    WITH_CONSTANT_INDEX(schedule_one, m, index);
}

/* For a read. Firmware reads its clock many times in each slow tick. */
static inline void refresh(mote *m, unsigned index)
{
    timer *t = &m->io.timers[index];

    if (board_now(m) < t->same_until)
        return;

    uint32_t period = period_of(m, index);

    catch_up(m, index);
    t->same_until = period ? time_after(m, t, t->synced, period, 1) : MOTE_NEVER;
}

/* Those that own some of `bits`, in a register of flags or masks. */
FOR_ONE_TIMER void for_timers_in(mote *m, unsigned address, unsigned bits,
                                 void (*action)(mote *, unsigned))
{
    unsigned flags = address == ETIFR || address == ETIMSK ? bits << 8 : bits;

#pragma GCC unroll 4
    for (unsigned index = 0; index < TIMERS; index++)
        if (flags & flags_of(index))
            action(m, index);
}

void timers_alarm(mote *m, unsigned index)
{
    if (m->io.timers[index].frozen) {
        sleep_missed(m, layouts[index].name);
        return;
    }
    catch_up(m, index);
    schedule(m, index);
    interrupts_changed(m);
}

void timers_freeze(mote *m)
{
    for (unsigned index = sleep_stops_timer0(m) ? 0 : 1; index < TIMERS; index++) {
        catch_up(m, index);
        m->io.timers[index].frozen = true;
    }
    interrupts_changed(m);
}

void timers_thaw(mote *m)
{
    for (unsigned index = 0; index < TIMERS; index++) {
        timer *t = &m->io.timers[index];

        if (t->frozen) {
            t->frozen = false;
            if (t->synced < board_now(m)) {
                t->origin += board_now(m) - t->synced;
                t->synced = board_now(m);
            }
            if (period_of(m, index))
                schedule(m, index);
        }
    }
}

void timers_reset(mote *m)
{
    for (unsigned index = 0; index < TIMERS; index++)
        m->io.timers[index].origin = m->io.timers[index].synced = board_now(m);
}

/* ICP1 is the radio's SFD. */
void timers_capture_edge(mote *m, bool level)
{
    timer *t = &m->io.timers[1];

    if (t->frozen || level != !!(t->control[0] & ICES) || waveform_of(m, 1).top_is_capture)
        return;
    catch_up(m, 1);
    t->capture = (uint16_t)t->count;
    raise_flags(m, layouts[1].capture_flag);
    interrupts_changed(m);
}

/* The timer that owns a register, or either byte of a 16-bit one. */
static unsigned owner_of(unsigned address)
{
    if (address >= OCR0 && address <= TCCR0)
        return 0;
    if (address >= OCR2 && address <= TCCR2)
        return 2;
    return address >= ICR3L ? 3 : 1;
}

static void store(mote *m, unsigned address, uint16_t value)
{
    unsigned index = owner_of(address);
    const layout *l = &layouts[index];
    timer *t = &m->io.timers[index];

    catch_up(m, index);
    if (address == l->count) {
        t->count = value;
        t->match_blocked = true;
    } else if (address == l->capture) {
        t->capture = value;
    } else if (address == l->control[0] || address == l->control[1]) {
        t->control[address == l->control[1]] = (uint8_t)value;
    }
    for (unsigned unit = 0; unit < 3; unit++)
        if (address == l->compare[unit])
            t->compare[unit] = value;

    if (t->control[0] & 7 && !period_of(m, index))
        board_unsupported(m, "a timer's external clock");
    else if (t->control[0] & 7 && !waveform_of(m, index).is_emulated)
        board_unsupported(m, "phase-correct PWM");
    schedule(m, index);
    interrupts_changed(m);
}

void timers_latch_alarm(mote *m)
{
    uint64_t next = MOTE_NEVER;

    for (unsigned bit = 0; bit < 3; bit++) {
        uint64_t at = m->io.timer0_latch[bit].at;

        if (!(REG(m, ASSR) & 1u << bit))
            continue;
        if (at <= board_now(m)) {
            REG(m, ASSR) &= (uint8_t) ~(1u << bit);
            store(m, latched_registers[bit], m->io.timer0_latch[bit].value);
        } else if (at < next) {
            next = at;
        }
    }
    alarm_set(m, ALARM_TIMER0_LATCH, next);
}

/* On its own crystal, Timer0 takes a write at the second rising edge, and is busy until then. */
ON_WRITE(write_timer0)
{
    unsigned bit = 0;

    REG(m, address) = value;
    if (!(REG(m, ASSR) & AS0)) {
        store(m, address, value);
        return;
    }
    while (latched_registers[bit] != address)
        bit++;

    uint64_t now = board_now(m) > m->io.crystal_from ? board_now(m) : m->io.crystal_from;

    m->io.timer0_latch[bit].at = time_after(m, &m->io.timers[0], now, TOSC_CYCLES, 2);
    m->io.timer0_latch[bit].value = value;
    REG(m, ASSR) |= (uint8_t)(1u << bit);
    timers_latch_alarm(m);
}

ON_WRITE(write_assr)
{
    timer *t = &m->io.timers[0];

    catch_up(m, 0);
    if ((value ^ REG(m, ASSR)) & AS0) {
        /* Until the crystal runs, the timer is as of a time to come, and so stands still. */
        m->io.crystal_from = board_now(m) + (value & AS0 ? noise_crystal_start(m) : 0);
        t->origin = t->synced = m->io.crystal_from;
    }
    REG(m, ASSR) = (uint8_t)((REG(m, ASSR) & ~AS0) | (value & AS0));
    schedule(m, 0);
    interrupts_changed(m);
}

ON_WRITE(write_byte)
{
    REG(m, address) = value;
    store(m, address, value);
}

ON_WRITE(write_high)
{
    m->io.timers[owner_of(address)].temp = value;
}

ON_WRITE(write_low)
{
    uint8_t high = m->io.timers[owner_of(address)].temp;

    REG(m, address) = value;
    REG(m, address + 1) = high;
    store(m, address, (uint16_t)(high << 8 | value));
}

ON_READ(read_low)
{
    unsigned index = owner_of(address);
    timer *t = &m->io.timers[index];

    refresh(m, index);

    uint32_t value = address == layouts[index].count ? t->count : t->capture;

    t->temp = (uint8_t)(value >> 8);
    return (uint8_t)value;
}

ON_READ(read_high)
{
    return m->io.timers[owner_of(address)].temp;
}

ON_READ(read_flags)
{
    for_timers_in(m, address, 0xff, refresh);
    return REG(m, address);
}

ON_WRITE(write_flags)
{
    for_timers_in(m, address, value, catch_up);
    REG(m, address) &= (uint8_t)~value;
    interrupts_changed(m);
}

ON_WRITE(write_masks)
{
    unsigned changed = REG(m, address) ^ value;

    for_timers_in(m, address, changed, catch_up);
    REG(m, address) = value;
    for_timers_in(m, address, changed, schedule);
    interrupts_changed(m);
}

ON_WRITE(write_sfior)
{
    REG(m, SFIOR) = value & ~(PSR0 | PSR321);
    for (unsigned index = 0; index < TIMERS; index++)
        if (value & (index ? PSR321 : PSR0)) {
            catch_up(m, index);
            m->io.timers[index].origin = board_now(m);
            schedule(m, index);
        }
}

static void attach_wide(mote *m, const layout *l)
{
    const uint8_t through_temp[] = {l->count, l->capture};

    for (unsigned i = 0; i < 2; i++) {
        board_attach(m, l->control[i], NULL, write_byte);
        board_attach(m, through_temp[i], read_low, write_low);
        board_attach(m, through_temp[i] + 1, read_high, write_high);
    }
    for (unsigned unit = 0; unit < 3; unit++) {
        board_attach(m, l->compare[unit], NULL, write_low);
        board_attach(m, l->compare[unit] + 1, NULL, write_high);
    }
}

void timers_attach(mote *m)
{
    board_attach(m, TCCR0, NULL, write_timer0);
    board_attach(m, OCR0, NULL, write_timer0);
    board_attach(m, TCNT0, read_low, write_timer0);
    board_attach(m, ASSR, NULL, write_assr);
    board_attach(m, TCCR2, NULL, write_byte);
    board_attach(m, OCR2, NULL, write_byte);
    board_attach(m, TCNT2, read_low, write_byte);
    attach_wide(m, &layouts[1]);
    attach_wide(m, &layouts[3]);
    board_attach(m, TIFR, read_flags, write_flags);
    board_attach(m, ETIFR, read_flags, write_flags);
    board_attach(m, TIMSK, NULL, write_masks);
    board_attach(m, ETIMSK, NULL, write_masks);
    board_attach(m, SFIOR, NULL, write_sfior);
}
