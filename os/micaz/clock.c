/*
 * The clock: Timer0, counting at 1,024 Hz from the 32.768 kHz crystal, in CTC mode.
 *
 * There is no periodic tick. A lap of the counter lasts a quarter of a second, unless it is cut
 * short for a timer or the radio. The counter itself is never written, so no time is lost.
 */
#include <avr/interrupt.h>
#include <avr/io.h>
#include <util/atomic.h>
#include <util/delay_basic.h>

#include "board.h"
#include "contiki.h"
#include "dev/watchdog.h"
#include "energest-hooks.h"

/* The top of a lap. It must be 2 counts ahead, or the counter could pass it before the write takes
 * effect; and a lap must outlast the 2.2 ms that the CPU's crystal may need after power-save. */
enum {
    LEAST_AHEAD = 2,
    LOWEST_TOP = 3,
    HIGHEST_TOP = 250
};

static void nothing(void)
{
}

/* An image that links the real one calls that. */
void clock_lap_ended(void) __attribute__((weak, alias("nothing")));
void uart_lap_ended(bool ends_quarter) __attribute__((weak, alias("nothing")));
void console_lap_ended(void) __attribute__((weak, alias("nothing")));
void rtimer_lap_ended(void) __attribute__((weak, alias("nothing")));

static clock_time_t lap_start;
static uint8_t wraps; /* of lap_start */
static uint8_t top = HIGHEST_TOP;
static uint8_t last_count;

/* The write crosses into the crystal's clock domain in two of its cycles. Until then a second write
 * would corrupt it, and power-save would miss the match. After power-save, the wait also brings the
 * crystal's edge that TCNT0 needs to read true, and that the next sleep needs to end. */
static void write_top(uint8_t count)
{
    OCR0 = count;
    loop_until_bit_is_clear(ASSR, OCR0UB);
}

/* Ticks since lap_start. The flag comes a little after the counter restarts, so look at both. */
static uint8_t progress(void)
{
    uint8_t count = TCNT0;
    last_count = count < last_count || bit_is_set(TIFR, OCF0) ? top + 1 : count;
    return last_count;
}

static inline __attribute__((always_inline)) void end_lap(void)
{
    uint8_t length = top + 1;
    lap_start += length;
    if (lap_start < length) {
        wraps++;
    }
    uart_lap_ended((uint8_t)lap_start < length);
    last_count = 0;
    top = HIGHEST_TOP;
    write_top(top);
    ENERGEST_HOOK(lap_ended());
    console_lap_ended();
    rtimer_lap_ended();
    clock_lap_ended();
}

ISR(TIMER0_COMP_vect)
{
    ENERGEST_HOOK(woke());
    end_lap();
}

void clock_catch_up(void)
{
    if (bit_is_set(TIFR, OCF0)) {
        TIFR = _BV(OCF0);
        end_lap();
    }
}

void clock_start(void)
{
    TCNT0 = 0;
    TCCR0 = _BV(WGM01) | _BV(CS01) | _BV(CS00); /* the crystal divided by 32 */
    OCR0 = HIGHEST_TOP;
    while (ASSR & (_BV(TCN0UB) | _BV(OCR0UB) | _BV(TCR0UB))) {
    }
    TIFR = _BV(OCF0) | _BV(TOV0);
    TIMSK |= _BV(OCIE0);
}

void clock_wake_at(clock_time_t when)
{
    int32_t length = when - lap_start;
    if (length > HIGHEST_TOP) {
        return;
    }
    uint8_t wanted = length > LOWEST_TOP ? (uint8_t)length - 1 : LOWEST_TOP;
    uint8_t soonest = progress() + LEAST_AHEAD;
    wanted = MAX(wanted, soonest);
    if (wanted < top) {
        write_top(wanted);
        /* A flag now can only be from a lap that had just ended, at the old top. */
        if (bit_is_clear(TIFR, OCF0)) {
            top = wanted;
        }
    }
}

uint8_t clock_lap(void)
{
    return lap_start;
}

clock_time_t clock_time(void)
{
    clock_time_t now;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
    {
        now = lap_start + progress();
    }
    return now;
}

unsigned long clock_seconds(void)
{
    clock_time_t now;
    uint8_t high;
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
    {
        now = clock_time();
        high = wraps + ((uint8_t)(now >> 24) < (uint8_t)(lap_start >> 24)); /* within this lap */
    }
    uint32_t quarters = (uint32_t)high << 24 | now >> 8;
    return quarters / (CLOCK_SECOND >> 8);
}

void clock_wait(clock_time_t interval)
{
    clock_time_t start = clock_time();
    while (clock_time() - start < interval) {
        watchdog_periodic();
    }
}

void clock_delay_usec(uint16_t microseconds)
{
    /* A turn of the loop takes 4 cycles, so 1.8432 turns make a microsecond: twice 59/64, nearly.
     */
    uint16_t turns = microseconds - microseconds / 16 - microseconds / 64;
    if (turns > 0) {
        _delay_loop_2(turns);
        _delay_loop_2(turns);
    }
}

void clock_delay(unsigned int units)
{
    /* The Sky's unit, 2.83 us, is 21 cycles. */
    while (units-- > 0) {
        _delay_loop_1(6);
    }
}
