#include "dev/battery-sensor.h"

#include "board.h"

enum {
    BANDGAP_MV = 1230,
    SETTLING = 4, /* conversions that are thrown away: the bandgap is a weak source */
    SAMPLES = 4
};

static bool active;

/* The ADC's reference is the supply, so counts = 1024 * bandgap / supply. */
static uint16_t sum_of_counts(void)
{
    uint16_t sum = 0;
    for (uint8_t i = 0; i < SETTLING + SAMPLES; i++) {
        uint16_t counts = adc_convert(ADC_BANDGAP);
        sum += i < SETTLING ? 0 : counts;
    }
    return sum;
}

uint16_t battery_millivolts(void)
{
    uint16_t sum = sum_of_counts();
    uint32_t millivolts = (1024UL * SAMPLES * BANDGAP_MV + sum / 2) / MAX(sum, 1);
    return MIN(millivolts, INT16_MAX);
}

static int value(int which)
{
    return which == BATTERY_SENSOR_COUNTS ? (sum_of_counts() + SAMPLES / 2) / SAMPLES
                                          : battery_millivolts();
}

static int configure(int setting, int on)
{
    if (setting != SENSORS_ACTIVE) {
        return 0;
    }
    active = on;
    return 1;
}

static int status(int setting)
{
    return (setting == SENSORS_ACTIVE || setting == SENSORS_READY) && active;
}

SENSORS_SENSOR(battery_sensor, BATTERY_SENSOR, value, configure, status);
