/*
 * Routing lends the end of its queue, as much as is needed just now:
 *
 *   | routing's ... | newest message, its length | ... | oldest, its length | the sink's line |
 *
 * So a node that has few messages waiting relays more.
 */
#include <string.h>

#include "mk_gateway_private.h"

#define MOST_BYTES (MK_CONF_GATEWAY_MESSAGES * (MK_GATEWAY_MAX_PAYLOAD + 1))

_Static_assert(MK_GATEWAY_LINE_SIZE == 86, "as mk_gateway.h and the default of the room have it");

static mk_route_length used;
static uint8_t line_size;

static uint8_t *top(void)
{
    return mk_route_queue_end() - line_size;
}

bool mk_gateway_room_add(const void *data, uint8_t len)
{
    if (len >= MOST_BYTES - used) {
        return false;
    }
    used += len + 1;
    mk_route_queue_lend(used + line_size);
    uint8_t *message = top() - used;
    if (len > 0) {
        memcpy(message, data, len);
    }
    message[len] = len;
    return true;
}

const uint8_t *mk_gateway_room_oldest(uint8_t *len)
{
    *len = used > 0 ? top()[-1] : 0;
    return used > 0 ? top() - 1 - *len : NULL;
}

/* What is given back is zeroed, since routing takes it for names. */
void mk_gateway_room_remove_oldest(void)
{
    uint8_t size = top()[-1] + 1, *newest = top() - used;
    used -= size;
    memmove(newest + size, newest, used);
    memset(newest, 0, size);
    mk_route_queue_lend(used + line_size);
}

void mk_gateway_room_keep_line(void)
{
    if (line_size == 0) {
        mk_route_queue_lend(used + MK_GATEWAY_LINE_SIZE);
        memmove(top() - used - MK_GATEWAY_LINE_SIZE, top() - used, used);
        __asm__ volatile("" : : : "memory"); /* an interrupt writes there from now on */
        line_size = MK_GATEWAY_LINE_SIZE;
    }
}

uint8_t *mk_port_line(void)
{
    return mk_route_queue_end() - MK_GATEWAY_LINE_SIZE;
}

uint8_t mk_port_line_size(void)
{
    return line_size;
}
