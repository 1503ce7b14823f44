/* A node delivers a packet as it was sent, once at most, and surely if it has acknowledged it. */
#include "model.h"

void delivery_note(int n, const frame *f, const mk_link_data *data)
{
    TRACE("    %d delivers packet %d", n + 1, f->packet);
    if (data->payload_len != sizeof f->packet ||
        memcmp(data->payload, &f->packet, sizeof f->packet) != 0 ||
        node_at(data->source) != f->from)
        violation("delivery: node %d delivers what nobody sent", n + 1);
    if (world.delivered[f->packet] >> n & 1)
        violation("delivery: node %d delivers packet %d twice", n + 1, f->packet);
    if (f->from == CAPTIVE && node_has_list(n))
        violation("revocation: node %d has the list, and delivers the revoked node's packet %d",
                  n + 1, f->packet);
    world.delivered[f->packet] |= (uint8_t)(1 << n);
}

void delivery_check_acknowledged(const frame *f)
{
    if (f->from == CAPTIVE && node_has_list(f->to))
        return;
    if (!(world.delivered[f->packet] >> f->to & 1))
        violation("acknowledgement: node %d acknowledges packet %d, and discards it", f->to + 1,
                  f->packet);
}
