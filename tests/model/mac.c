/* A node's MAC and its application's packets, by the rules of <motekey/link.h>. */
#include "model.h"

#define TRIES       3
#define RETRY_MS    100
#define FRAME_MS    4
#define PATIENCE_MS (30 * SECOND) /* of a packet that waits for a key */

static mac *mac_of(int n)
{
    return &world.nodes[n].ram.mac;
}

static void keep(int n, packet p)
{
    for (packet *place = mac_of(n)->waiting; place != mac_of(n)->waiting + MOST_WAITING; place++) {
        if (!place->id || has_come(place->since + PATIENCE_MS)) {
            memcpy(place, &p, sizeof p);
            break;
        }
    }
    world.nodes[n].ram.wake_at = world.now;
}

uint16_t mac_send(int n, int to)
{
    packet p;

    REQUIRE(++world.packets < MOST_PACKETS);
    memset(&p, 0, sizeof p);
    p.id = world.packets;
    p.to = (uint8_t)to;
    p.is_ready = true;
    p.since = world.now;
    keep(n, p);
    return p.id;
}

static void enqueue(int n, const frame *f, uint32_t sealed_at)
{
    mac *own = mac_of(n);
    queued *place = &own->queue[own->length];

    place->frame = *f;
    place->frame.from = (uint8_t)n;
    place->sealed_at = sealed_at;
    memset(place->frame.bytes + f->len, 0, sizeof f->bytes - f->len);
    sealing_label(&place->frame);
    own->sequence++;
    if (!own->length++)
        own->due = world.now + FRAME_MS;
}

static void seal(int n, packet *p)
{
    const uint8_t *destination = p->to == EVERYONE ? NULL : config_of(p->to)->address;
    frame f = {.packet = p->id};
    size_t len;

    memcpy(f.bytes + MK_LINK_PAYLOAD_OFFSET, &p->id, sizeof p->id);
    p->is_ready = false;
    if (mk_link_seal(link_of(n), f.bytes, &len, destination, sizeof p->id, mac_of(n)->sequence) ==
        MK_OK) {
        f.len = (uint8_t)len;
        enqueue(n, &f, p->was_sealed ? p->since : world.now);
        tally.resealed += p->was_sealed;
    } else if (destination) {
        return;
    }
    memset(p, 0, sizeof *p);
}

/* The link's own frames come first. */
bool mac_fill(int n)
{
    mac *own = mac_of(n);
    frame f = {0};

    if (own->length == QUEUE)
        return false;
    f.len = (uint8_t)mk_link_poll(link_of(n), f.bytes, own->sequence, clock_of(n));
    if (f.len) {
        enqueue(n, &f, world.now);
        return true;
    }
    for (packet *p = own->waiting; p != own->waiting + MOST_WAITING; p++) {
        if (p->id && has_come(p->since + PATIENCE_MS))
            memset(p, 0, sizeof *p);
        if (p->is_ready) {
            seal(n, p);
            return true;
        }
    }
    return false;
}

void mac_hear_event(int n, const mk_link_event *event)
{
    bool is_keyed = event->kind == MK_LINK_NEIGHBOUR_KEYED;

    if (!is_keyed && event->kind != MK_LINK_NEIGHBOUR_LOST)
        return;
    for (packet *p = mac_of(n)->waiting; p != mac_of(n)->waiting + MOST_WAITING; p++) {
        if (!p->id || p->to != node_at(event->peer))
            continue;
        if (p->is_unsure && !(is_keyed && world.now - p->since < event->unheard * SECOND))
            memset(p, 0, sizeof *p);
        else if (is_keyed)
            p->is_unsure = false, p->is_ready = true;
    }
}

static void unseal(int n, queued *lost)
{
    packet p;
    size_t len;

    running = n;
    if (mk_link_unseal(link_of(n), lost->frame.bytes, lost->frame.len, &len, clock_of(n)) != MK_OK)
        return;
    memset(&p, 0, sizeof p);
    memcpy(&p.id, lost->frame.bytes + MK_LINK_PAYLOAD_OFFSET, sizeof p.id);
    if (len != sizeof p.id || p.id != lost->frame.packet)
        violation("delivery: node %d unseals packet %d to other bytes", n + 1, lost->frame.packet);
    TRACE("    %d unseals packet %d", n + 1, p.id);
    p.to = lost->frame.to;
    p.is_unsure = p.was_sealed = true;
    p.since = lost->sealed_at;
    keep(n, p);
}

void mac_end_try(int n, bool acknowledged)
{
    mac *own = mac_of(n);
    queued *head = &own->queue[0];
    bool is_missed = !acknowledged && head->frame.to != EVERYONE;

    if (is_missed && ++own->tries < TRIES) {
        own->due = world.now + RETRY_MS;
        return;
    }
    if (is_missed && head->frame.packet)
        unseal(n, head);
    memmove(head, head + 1, (QUEUE - 1) * sizeof *head);
    memset(&own->queue[QUEUE - 1], 0, sizeof *head);
    own->tries = 0;
    own->fate = (fate){0};
    own->due = --own->length ? world.now + FRAME_MS : 0;
    world.nodes[n].ram.wake_at = world.now;
}
