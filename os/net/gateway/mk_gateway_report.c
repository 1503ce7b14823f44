/* A node's report of itself. It also tells the gateway of a new parent, and so of the way down. */
#include "lib/random.h"
#include "mk_gateway_private.h"

/* In seconds. A gap is drawn from the upper half. */
#define ROUTINE_GAP     2048
#define AFTER_NEIGHBOUR 512
#define AFTER_CHANGE    8

static uint16_t seconds_left; /* 0 while one is due */
static uint8_t list_told;

uint16_t mk_gateway_parent(void)
{
    return mk_route_number(mk_route_parent.u8);
}

static uint16_t draw(uint16_t gap)
{
    return gap - (random_rand() & (gap / 2 - 1));
}

static void report_within(uint16_t gap)
{
    if (seconds_left > gap) {
        seconds_left = draw(gap);
    }
}

void mk_gateway_report_change(void)
{
    report_within(AFTER_CHANGE);
}

/* The sink's reports take no air. */
void mk_gateway_note_neighbour(void)
{
    report_within(mk_route_is_sink() ? AFTER_CHANGE : AFTER_NEIGHBOUR);
}

void mk_gateway_report_tick(void)
{
    if (list_told != (uint8_t)mk_net.link.list.number) {
        mk_gateway_report_change();
    }
    seconds_left -= seconds_left > 0;
}

bool mk_gateway_report_is_due(void)
{
    return seconds_left == 0;
}

void mk_gateway_report_soon(void)
{
    seconds_left = 0;
}

void mk_gateway_report_begin(void)
{
    list_told = (uint8_t)mk_net.link.list.number;
    seconds_left = draw(ROUTINE_GAP);
}

static uint8_t *put(uint8_t *out, uint16_t value)
{
    mk_route_put(out, value);
    return out + 2;
}

uint8_t *mk_gateway_report_write(uint8_t *out, const uint8_t *limit)
{
    uint32_t firmware = mk_gateway_board_firmware();
    linkaddr_t neighbour;

    out = put(out, mk_gateway_board_millivolts());
    out = put(put(out, firmware >> 16), (uint16_t)firmware);
    out = put(out, mk_net.link.list.number);
    uint8_t *count = out++;
    out = put(out, mk_gateway_parent());
    for (*count = 0; mk_net_keyed_neighbour(*count, &neighbour); ++*count) {
        if (!linkaddr_cmp(&neighbour, &mk_route_parent) && limit - out >= 2) {
            out = put(out, mk_route_number(neighbour.u8));
        }
    }
    return out;
}
