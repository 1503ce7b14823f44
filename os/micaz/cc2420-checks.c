#include "cc2420-checks.h"

#include "dev/radio-duty.h"

/* In quick periods. */
enum {
    SECOND = CLOCK_SECOND / RADIO_DUTY_QUICK_PERIOD,
    REST = RADIO_DUTY_REST_PERIOD / RADIO_DUTY_QUICK_PERIOD,
    HURRY = RADIO_DUTY_HURRY_SECONDS * SECOND,
    PROMISE = RADIO_DUTY_PROMISE_SECONDS * SECOND,
    /* A node is busy once 14 more frames have come than one in each FRAME_GAP. */
    FRAME_GAP = 2 * SECOND,
    BUSY = 14 * FRAME_GAP
};

uint16_t cc2420_next_check;

static uint8_t beat; /* of the next check. A resting one has a multiple of REST */
static uint16_t quick_left;
static volatile uint8_t roused_seconds;
static uint8_t load, din; /* of frames for this node, and of broadcasts */

void cc2420_checks_start(uint16_t now, uint16_t random)
{
    beat = 0;
    cc2420_next_check = now + random % RADIO_DUTY_REST_PERIOD;
    cc2420_checks_hurry(now);
}

uint8_t cc2420_checks_advance(void)
{
    uint8_t periods = 0;
    do {
        periods++;
        cc2420_next_check += RADIO_DUTY_QUICK_PERIOD;
        load -= load > 0;
        din -= din > 0;
    } while (++beat % REST != 0 && quick_left == 0);
    if (quick_left > 0) {
        quick_left--;
        roused_seconds -= roused_seconds > 0 && beat % SECOND == 0;
    }
    return periods;
}

void cc2420_checks_hurry(uint16_t now)
{
    quick_left = HURRY;
    while ((int16_t)(cc2420_next_check - now) > RADIO_DUTY_QUICK_PERIOD) {
        cc2420_next_check -= RADIO_DUTY_QUICK_PERIOD;
        beat--;
    }
}

void cc2420_checks_rouse(uint16_t now)
{
    roused_seconds = RADIO_DUTY_PROMISE_SECONDS;
    cc2420_checks_hurry(now);
}

bool radio_duty_was_roused(void)
{
    return roused_seconds > 0;
}

/* Whether it is one too many. */
static bool count(uint8_t *frames)
{
    if (*frames >= BUSY) {
        return true;
    }
    *frames += FRAME_GAP;
    return false;
}

static uint8_t last_mark; /* of the last frame: its sequence number, or a broadcast's name */

/* A frame comes again when its acknowledgement was lost. Over such a link each frame takes several
 * checks, so that fewer frames use up those of a resting node. */
void cc2420_checks_count_frame(uint16_t now, uint8_t sequence)
{
    if (sequence == last_mark) {
        count(&load);
    }
    last_mark = sequence;
    if (count(&load)) {
        cc2420_checks_hurry(now);
    }
}

void cc2420_checks_count_broadcast(uint16_t now, uint8_t name, bool rouses)
{
    bool is_new = name != last_mark;
    last_mark = name;
    if (rouses || (is_new && count(&din))) {
        cc2420_checks_rouse(now);
    }
}

bool cc2420_checks_are_quick(void)
{
    return REST == 1 || quick_left > 0;
}

uint16_t cc2420_checks_tell(uint16_t now)
{
    uint16_t resting = cc2420_next_check - beat % REST * RADIO_DUTY_QUICK_PERIOD;
    uint16_t told = RADIO_DUTY_REST_PERIOD + (uint16_t)(resting - now) % RADIO_DUTY_REST_PERIOD;
    return quick_left >= PROMISE ? told | RADIO_DUTY_IS_QUICK : told;
}
