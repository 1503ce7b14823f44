/* Scripts read these lines, so their form is Contiki-NG's. */
#include "services/simple-energest/simple-energest.h"

#include "sys/energest.h"

#include "sys/log.h"
#define LOG_MODULE "Energest"
#define LOG_LEVEL  LOG_LEVEL_INFO

_Static_assert((uint32_t)(SIMPLE_ENERGEST_PERIOD) / CLOCK_SECOND <
                   UINT32_MAX / ENERGEST_SECOND - 60,
               "SIMPLE_ENERGEST_CONF_PERIOD is too long: a period's times have 32 bits");

enum {
    STATES = ENERGEST_TYPE_LISTEN + 1
};

/* How long each state has lasted since the last call. */
static void take_times(uint32_t spent[STATES])
{
    static uint32_t before[STATES];
    energest_flush();
    for (uint8_t state = 0; state < STATES; state++) {
        spent[state] = (uint32_t)energest_type_time(state) - before[state];
        before[state] += spent[state];
    }
}

static void print_share(uint32_t part, uint32_t total)
{
    LOG_INFO_(": %10lu/%10lu (%u permil)\n", (unsigned long)part, (unsigned long)total,
              (unsigned)(1000 * (uint64_t)part / total));
}

#define PRINT_ROW(label, part)                                                                     \
    do {                                                                                           \
        LOG_INFO(label);                                                                           \
        print_share(part, total);                                                                  \
    } while (0)

static void summarise(void *timer)
{
    static unsigned number;
    uint32_t spent[STATES];
    take_times(spent);
    ctimer_reset(timer);
    uint32_t total =
        spent[ENERGEST_TYPE_CPU] + spent[ENERGEST_TYPE_LPM] + spent[ENERGEST_TYPE_DEEP_LPM];
    total += total == 0;

    LOG_INFO("--- Period summary #%u (%lu seconds)\n", number++,
             (unsigned long)((total + ENERGEST_SECOND / 2) / ENERGEST_SECOND));
    LOG_INFO("Total time  : %10lu\n", (unsigned long)total);
    PRINT_ROW("CPU         ", spent[ENERGEST_TYPE_CPU]);
    PRINT_ROW("LPM         ", spent[ENERGEST_TYPE_LPM]);
    PRINT_ROW("Deep LPM    ", spent[ENERGEST_TYPE_DEEP_LPM]);
    PRINT_ROW("Radio Tx    ", spent[ENERGEST_TYPE_TRANSMIT]);
    PRINT_ROW("Radio Rx    ", spent[ENERGEST_TYPE_LISTEN]);
    PRINT_ROW("Radio total ", spent[ENERGEST_TYPE_TRANSMIT] + spent[ENERGEST_TYPE_LISTEN]);
}

void simple_energest_init(void)
{
    static struct ctimer timer;
    uint32_t discarded[STATES];
    take_times(discarded);
    ctimer_set(&timer, SIMPLE_ENERGEST_PERIOD, summarise, &timer);
}
