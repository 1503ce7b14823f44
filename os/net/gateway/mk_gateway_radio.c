/*
 * How hard the radio listens. Each packet is answered, and a relay holds few. So one that waits for
 * a resting or a lossy neighbour holds up all that are below it.
 */
#include "mk_gateway_private.h"

#if CSMA_IS_MOTEKEYS && !MK_CONF_ALWAYS_ON

#include "dev/radio-duty.h"

/* Seconds from the boot for which a node without keys expects its handshake. */
#define KEYING_TIME 1024

/* Seconds for which a node stays awake after a handshake's packet has come by, and after its parent
 * has held it up. A backlog is worked off only if more gets through than when all is well. */
#define AWAKE_FOR_KEYING  32
#define AWAKE_FOR_BACKLOG 16

/* A relay can feign either, and a network may be overloaded for good. So each boot has only so many
 * seconds awake, and earns another in each EARNING_TIME. */
#define MOST_CREDIT  1024
#define EARNING_TIME 16

static volatile radio_duty_effort_t effort;
static uint8_t seconds_awake;
static uint16_t spent;

radio_duty_effort_t radio_duty_effort(void)
{
    return effort;
}

bool radio_duty_knows_effort(void)
{
    return true;
}

void mk_gateway_note_down(uint8_t first_byte)
{
    if (mk_uplink_is_for_keying(first_byte)) {
        seconds_awake = AWAKE_FOR_KEYING;
    }
}

static bool spends_credit(void)
{
    if (mk_route_is_held_up() && seconds_awake < AWAKE_FOR_BACKLOG) {
        seconds_awake = AWAKE_FOR_BACKLOG;
    }
    spent -= spent > 0 && clock_seconds() % EARNING_TIME == 0;
    seconds_awake -= seconds_awake > 0;
    if (seconds_awake == 0 || spent == MOST_CREDIT) {
        return false;
    }
    spent++;
    return true;
}

/* The sink has the PC's power. */
void mk_gateway_radio_tick(bool is_keyed)
{
    bool is_keying = !is_keyed && clock_seconds() < KEYING_TIME;
    bool is_busy = is_keying || mk_route_is_trunk() || mk_route_is_held_up();
    bool stays_awake = mk_route_is_sink() || spends_credit();
    if (is_busy || stays_awake) {
        radio_duty_hurry(is_keying && mk_route_is_known());
    }
    effort = stays_awake                      ? RADIO_DUTY_STAY_AWAKE
             : is_busy && mk_route_is_lossy() ? RADIO_DUTY_CHECK_TWICE
                                              : RADIO_DUTY_NO_MORE;
}

#else

void mk_gateway_radio_tick(bool is_keyed)
{
    (void)is_keyed;
}

#endif
