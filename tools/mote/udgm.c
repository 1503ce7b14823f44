/*
 * Frames on their way from a sender to its listeners.
 *
 * A listener may run up to MOTE_MIN_TURNAROUND ahead of a sender, so it acts only on what the
 * sender did at least that long before: the strobe for the preamble, the preamble's start for the
 * bytes, and a cut that much later than it happened.
 *
 * Frames do not wake a node whose radio is off. It learns of those under way when that comes on.
 */
#include <stdlib.h>
#include <string.h>

#include "tools/mote/cc2420.h"
#include "tools/mote/engine.h"
#include "tools/mote/random.h"

static void release(transmission *t)
{
    if (t && --t->users == 0)
        free(t);
}

static uint64_t at_listener(const arrival *a, uint64_t time)
{
    return time == MOTE_NEVER ? time : time + a->delay;
}

static uint64_t next_change(const arrival *a)
{
    const network_frame *frame = &a->source->frame;
    uint64_t time = a->phase == ARRIVAL_COMING     ? frame->start
                    : a->phase == ARRIVAL_PREAMBLE ? frame->start + CC2420_AIR_TIME(0)
                                                   : frame->end;

    return at_listener(a, a->source->cut < time ? a->source->cut : time);
}

/* The next to change phase, and when. A frame that ends goes before one that starts. */
static arrival *find_next(const node *n, uint64_t *when)
{
    arrival *next = NULL;

    *when = MOTE_NEVER;
    for (arrival *a = n->arrivals.items; a < n->arrivals.items + n->arrivals.count; a++) {
        uint64_t time = next_change(a);

        if (!next || time < *when || (time == *when && a->phase > next->phase)) {
            next = a;
            *when = time;
        }
    }
    return next;
}

static bool is_heard(const node *n, const arrival *a)
{
    return a->phase != ARRIVAL_COMING && a->source->frame.channel == n->channel;
}

static void update_signal(const node *n)
{
    int32_t dbm = MOTE_QUIET_DBM;

    for (uint32_t i = 0; n->is_listening && i < n->arrivals.count; i++)
        if (is_heard(n, &n->arrivals.items[i]) && n->arrivals.items[i].dbm > dbm)
            dbm = n->arrivals.items[i].dbm;
    mote_radio_signal(n->mote, dbm);
}

static void start_arrival(node *n, arrival *a)
{
    bool is_blocked = false, spoils = false;

    for (uint32_t i = 0; i < n->arrivals.count; i++) {
        const arrival *earlier = &n->arrivals.items[i];

        if (is_heard(n, earlier) && propagation_blocks(earlier)) {
            is_blocked = true;
            spoils |= !propagation_survives(earlier, a);
        }
    }
    a->phase = ARRIVAL_PREAMBLE;
    if (!is_heard(n, a))
        return;
    a->has_collided = spoils;
    if (!n->is_listening)
        return;
    if (spoils)
        mote_radio_rx_disturb(n->mote);
    else if (!is_blocked && a->is_receivable)
        a->is_received = mote_radio_rx_begin(n->mote);
}

static bool is_being_received(const node *n, const arrival *a)
{
    return a->is_received && n->is_listening && is_heard(n, a);
}

static void end_arrival(node *n, arrival *a)
{
    if (is_being_received(n, a) && a->source->cut < a->source->frame.end)
        mote_radio_rx_disturb(n->mote);
    release(a->source);
    /* Their order settles ties, so it must not depend on how far the listener had run. */
    memmove(a, a + 1, (size_t)(n->arrivals.items + --n->arrivals.count - a) * sizeof *a);
}

static void pass_time(node *n, uint64_t now)
{
    uint64_t when;

    for (arrival *a; (a = find_next(n, &when)) && when <= now;) {
        if (a->phase == ARRIVAL_BODY || when == at_listener(a, a->source->cut)) {
            end_arrival(n, a);
        } else if (a->phase == ARRIVAL_COMING) {
            start_arrival(n, a);
        } else {
            a->phase = ARRIVAL_BODY;
            if (is_being_received(n, a))
                mote_radio_rx_bytes(n->mote, a->source->frame.bytes, a->source->frame.len);
        }
    }
    n->next_arrival = n->is_listening ? when : MOTE_NEVER;
}

void udgm_deliver(node *n)
{
    pass_time(n, mote_time(n->mote));
    update_signal(n);
}

void udgm_tune(node *n)
{
    if (!n->is_listening)
        pass_time(n, mote_time(n->mote));
    n->is_listening = mote_radio_is_on(n->mote);
    n->channel = (uint8_t)mote_radio_channel(n->mote);
    udgm_deliver(n);
}

/* For a node that does not listen, so that its arrivals do not pile up. */
static void forget_ended(node *n, uint64_t now)
{
    arrival *kept = n->arrivals.items, *last = kept + n->arrivals.count;

    /* Only these two leave a mark on the frames that follow them. */
    for (const arrival *a = kept; a < last; a++)
        if (a->is_received || a->has_collided) {
            pass_time(n, now);
            return;
        }
    for (const arrival *a = kept; a < last; a++)
        if (at_listener(a, a->source->frame.end) <= now || at_listener(a, a->source->cut) <= now)
            release(a->source);
        else
            *kept++ = *a;
    n->arrivals.count = (uint32_t)(kept - n->arrivals.items);
}

static void arrivals_changed(network *net, node *n)
{
    if (n->is_listening) {
        find_next(n, &n->next_arrival);
        engine_requeue(net, n);
    } else {
        forget_ended(n, net->now);
    }
}

void udgm_strobe(network *net, transmitter *radio, uint64_t start, uint32_t channel, uint32_t power)
{
    uint64_t seed = random_at(radio->seed, radio->frames_sent++);
    transmission *t = malloc(sizeof *t);

    if (!t) {
        net->is_out_of_memory = true;
        return;
    }
    *t = (transmission){.frame = {.start = start,
                                  .end = MOTE_NEVER,
                                  .sender = radio->index,
                                  .channel = (uint8_t)channel,
                                  .power = (uint8_t)power},
                        .cut = MOTE_NEVER,
                        .users = 1,
                        .medium_kind = net->medium.kind};
    radio->sending = t;
    propagation_find_neighbours(net, radio, start);
    if (random_fraction(seed, radio->index) >= net->medium.success_ratio_tx)
        return;

    for (uint32_t i = 0; i < radio->neighbours.count; i++) {
        const neighbour *to = &radio->neighbours.items[i];
        node *n = &net->nodes.items[to->index];
        arrival a = {.source = t};

        if (!n->has_crashed && propagation_reaches(net, radio, to, seed, &a) &&
            LIST_GROW(net, n->arrivals)) {
            LIST_LAST(n->arrivals) = a;
            t->users++;
            arrivals_changed(net, n);
        }
    }
}

/* An injected frame is recorded before its start, so others may have to go in front of it. */
static void record(network *net, const network_frame *frame)
{
    if (!LIST_GROW(net, net->record))
        return;

    uint32_t i = net->record.count - 1;

    for (; i > net->record_taken && net->record.items[i - 1].start > frame->start; i--)
        net->record.items[i] = net->record.items[i - 1];
    net->record.items[i] = *frame;
}

void udgm_begin(network *net, transmitter *radio, const uint8_t *bytes, uint32_t len)
{
    if (!radio->sending)
        return;

    network_frame *frame = &radio->sending->frame;

    frame->len = (uint8_t)(len < MOTE_FRAME_SIZE ? len : MOTE_FRAME_SIZE);
    frame->end = frame->start + CC2420_AIR_TIME(frame->len);
    memcpy(frame->bytes, bytes, frame->len);
    record(net, frame);
}

void udgm_end(transmitter *radio)
{
    release(radio->sending);
    radio->sending = NULL;
}

void udgm_cut(network *net, transmitter *radio, uint64_t now)
{
    if (!radio->sending)
        return;
    radio->sending->cut = now + MOTE_MIN_TURNAROUND;
    for (uint32_t i = 0; i < radio->neighbours.count; i++)
        arrivals_changed(net, &net->nodes.items[radio->neighbours.items[i].index]);
    udgm_end(radio);
}

void udgm_free(node *n)
{
    for (uint32_t i = 0; i < n->arrivals.count; i++)
        release(n->arrivals.items[i].source);
    udgm_end(&n->radio);
    free(n->arrivals.items);
    free(n->radio.neighbours.items);
    free(n->radio.fades.items);
}

void network_inject(network *net, const network_position *position, uint32_t channel,
                    const uint8_t *bytes, uint32_t len)
{
    net->has_started = true;
    net->injector.position = *position;
    net->injector.has_neighbours = false;
    udgm_strobe(net, &net->injector, net->now + CC2420_TURNAROUND, channel, PA_LEVEL);
    udgm_begin(net, &net->injector, bytes, len);
    udgm_end(&net->injector);
}

uint32_t network_take_frames(network *net, network_frame *frames, uint32_t capacity)
{
    uint32_t count = 0;

    while (count < capacity && net->record_taken < net->record.count &&
           net->record.items[net->record_taken].start <= net->now)
        frames[count++] = net->record.items[net->record_taken++];
    if (net->record_taken == net->record.count)
        net->record_taken = net->record.count = 0;
    return count;
}
