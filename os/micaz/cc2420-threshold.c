/*
 * False alarms raise the threshold, unless they are so loud that no threshold would shut them out:
 * so neither a jammer nearby nor a burst of Wi-Fi makes a node deaf. Checks that stay well below it
 * lower it, the faster the more of them come in a row. And whatever the noise, a check goes on
 * hearing the weakest neighbour.
 *
 * The trains of nodes that are just out of range are false alarms too, but a sender that ignored
 * them would spoil them, and they its own. They are faint, and between them the air is silent.
 */
#include "cc2420-threshold.h"

#include "cc2420-bus.h"
#include "cc2420-inbox.h"
#include "sys/cc.h"

/* In dB. All strengths here count from the lowest threshold, the receiver's sensitivity. */
enum {
    LOWEST = -95 - CC2420_RSSI_OFFSET,
    MAX_RAISE = 16,
    WELL_BELOW = 3,
    FAINT = 8,
    SILENT = -2
};

/* Silence stays above USUAL while one check in nine or more is silent. */
enum {
    SILENCE_STEP = 9,
    USUAL = 128
};

/* In eighths of a dB. */
enum {
    DB = 8,
    RAISE_STEP = 4,
    AGE_STEP = 2
};

static uint8_t raised;
static uint8_t ceiling = MAX_RAISE * DB; /* a dB below the weakest frame of late */
static uint8_t calm;                     /* checks in a row that were well below */
static uint8_t silence = USUAL;
static int8_t loudest; /* of this check's samples */

uint8_t cc2420_threshold_raised(void)
{
    return raised / DB;
}

static void set(uint8_t db)
{
    cc2420_set(CC2420_RSSI, (uint8_t)(LOWEST + db) * 256U);
}

void cc2420_threshold_for_check(void)
{
    silence -= silence > 0;
    loudest = INT8_MIN;
    set((uint8_t)MIN(raised, ceiling) / DB);
}

/* A check meets the noise three times, and a train at every copy: so it keeps further away. */
void cc2420_threshold_for_train(void)
{
    set(MIN(2 * cc2420_threshold_raised(), MAX_RAISE));
}

void cc2420_threshold_for_start(void)
{
    if (raised < FAINT * DB && silence >= USUAL) {
        set(0);
    } else {
        cc2420_threshold_for_train();
    }
}

void cc2420_threshold_sample(void)
{
    int8_t strength = (int8_t)cc2420_get(CC2420_RSSI) - LOWEST;
    loudest = MAX(loudest, strength);
}

void cc2420_threshold_clear(void)
{
    if (loudest <= SILENT && silence <= UINT8_MAX - SILENCE_STEP) {
        silence += SILENCE_STEP;
    }
    if (raised > 0 && loudest < (int8_t)(cc2420_threshold_raised() - WELL_BELOW)) {
        calm++;
        raised -= MIN(calm, raised);
    } else {
        calm = 0;
    }
}

void cc2420_threshold_false_alarm(void)
{
    if (loudest >= (int8_t)cc2420_threshold_raised() && loudest < MAX_RAISE) {
        raised += RAISE_STEP;
        calm = 0;
    }
}

void cc2420_threshold_spoiled(void)
{
    loudest = MAX_RAISE;
}

void cc2420_threshold_heard(int8_t strength)
{
    int8_t below = strength - LOWEST - 1;
    if (below <= (int8_t)(ceiling / DB)) {
        ceiling = MAX(below, 0) * DB;
    }
}

void cc2420_threshold_age(void)
{
    if (ceiling < MAX_RAISE * DB) {
        ceiling += AGE_STEP;
    }
}
