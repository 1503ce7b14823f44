/* Whom a frame reaches, how strongly, and what overlapping frames do, in each kind of medium. */
#include <math.h>

#include "tools/mote/cc2420.h"
#include "tools/mote/engine.h"
#include "tools/mote/random.h"

#define STRONG_DBM (-10)
#define WEAK_DBM   (-95)

#define CAPTURE_DB    3 /* by which a frame must be stronger to survive a later one */
#define TOUCHING_M    0.01
#define FADE_STEP     (10 * (uint64_t)MOTE_HZ)
#define FULL_TURN     6.283185307179586
#define SEED_FOR_FADE UINT64_C(0x100000000) /* clear of the network's other seeds */

uint32_t network_add_edge(network *net, uint32_t from, uint32_t to, double ratio, double dbm,
                          int32_t channel, uint64_t delay)
{
    if (from >= net->nodes.count || to >= net->nodes.count)
        return 0;

    transmitter *radio = &net->nodes.items[from].radio;

    if (!LIST_GROW(net, radio->neighbours))
        return 0;
    LIST_LAST(radio->neighbours) = (neighbour){.index = to, .edge = {ratio, dbm, channel, delay}};
    return 1;
}

void propagation_find_neighbours(network *net, transmitter *radio, uint64_t time)
{
    if (net->medium.kind == NETWORK_DIRECTED_GRAPH)
        return;
    movement_catch_up(net, time);
    if (radio->has_neighbours && radio->changes_seen == net->movement.changes)
        return;

    double reach = fmax(net->medium.transmitting_range, net->medium.interference_range);
    network_position here = radio->position;

    radio->has_neighbours = true;
    radio->changes_seen = net->movement.changes;
    radio->neighbours.count = 0;
    for (uint32_t i = 0; i < net->nodes.count; i++) {
        network_position there = net->nodes.items[i].radio.position;
        double x = here.x - there.x, y = here.y - there.y, z = here.z - there.z;
        double distance = sqrt(x * x + y * y + z * z);

        if (i != radio->index && distance <= reach && LIST_GROW(net, radio->neighbours))
            LIST_LAST(radio->neighbours) = (neighbour){.index = i, .distance = distance};
    }
}

static double power_share(const arrival *a)
{
    return (double)a->source->frame.power / PA_LEVEL;
}

static bool in_disk(const network_medium *medium, double distance, double draw, arrival *a)
{
    double range = medium->transmitting_range * power_share(a);

    if (range > 0 && distance <= range) {
        double ratio = distance / range;
        double loss_share = medium->kind == NETWORK_CONSTANT_LOSS ? 1 : ratio * ratio;

        a->dbm = (int32_t)lround(STRONG_DBM + (WEAK_DBM - STRONG_DBM) * ratio);
        a->is_receivable = draw < 1 - loss_share * (1 - medium->success_ratio_rx);
        return true;
    }
    a->dbm = WEAK_DBM;
    return distance < medium->interference_range * power_share(a);
}

static bool along_edge(const neighbour *to, double draw, arrival *a)
{
    a->dbm = (int32_t)lround(to->edge.dbm);
    a->is_receivable = draw < to->edge.ratio;
    a->delay = to->edge.delay;
    return to->edge.channel < 0 || to->edge.channel == a->source->frame.channel;
}

/* A bounded random walk. Each end keeps a copy, and both draw the same steps. */
static double fade_db(network *net, transmitter *radio, uint32_t to, uint64_t time)
{
    while (radio->fades.count <= to) {
        if (!LIST_GROW(net, radio->fades))
            return 0;
        LIST_LAST(radio->fades) = (fade){0};
    }

    uint64_t low = to < radio->index ? to : radio->index, high = to ^ radio->index ^ low;
    uint64_t seed = random_at(random_at(net->seed, SEED_FOR_FADE), high << 32 | low);
    fade *f = &radio->fades.items[to];

    for (; f->steps < time / FADE_STEP; f->steps++) {
        f->db = fmax(f->db + random_fraction(seed, f->steps) - 0.5,
                     net->medium.time_variation_min_pl_db);
        f->db = fmin(f->db, net->medium.time_variation_max_pl_db);
    }
    return f->db;
}

/* Draw number `index` from the standard normal distribution, by Box and Muller's method. */
static double gaussian(uint64_t seed, uint64_t index)
{
    return sqrt(-2 * log(1 - random_fraction(seed, 2 * index))) *
           cos(FULL_TURN * random_fraction(seed, 2 * index + 1));
}

static bool by_path_loss(network *net, transmitter *radio, const neighbour *to, uint64_t seed,
                         arrival *a)
{
    const network_medium *medium = &net->medium;
    double range = medium->transmitting_range * power_share(a);

    if (range <= 0 || to->distance >= medium->transmitting_range)
        return false;

    double distance = to->distance > 0 ? to->distance : TOUCHING_M;
    double dbm = medium->rx_sensitivity - 10 * medium->path_loss_exponent * log10(distance / range);
    uint64_t noise = random_at(seed, to->index);

    if (medium->enable_time_variation)
        dbm -= fade_db(net, radio, to->index, a->source->frame.start);

    /* As in Cooja, the noise that decides reception is not the noise that RSSI shows. */
    double margin = dbm + medium->awgn_sigma * gaussian(noise, 0) - medium->rssi_inflection_point;

    a->is_receivable = random_fraction(seed, to->index) < 1 / (1 + exp(-margin));
    a->dbm = (int32_t)lround(dbm + medium->awgn_sigma * gaussian(noise, 1));
    return true;
}

bool propagation_reaches(network *net, transmitter *radio, const neighbour *to, uint64_t seed,
                         arrival *a)
{
    switch (net->medium.kind) {
    case NETWORK_LOGISTIC_LOSS:
        return by_path_loss(net, radio, to, seed, a);
    case NETWORK_DIRECTED_GRAPH:
        return along_edge(to, random_fraction(seed, to->index), a);
    default:
        return in_disk(&net->medium, to->distance, random_fraction(seed, to->index), a);
    }
}

bool propagation_blocks(const arrival *earlier)
{
    uint32_t kind = earlier->source->medium_kind;

    return kind == NETWORK_UDGM || kind == NETWORK_CONSTANT_LOSS || earlier->is_received ||
           earlier->has_collided;
}

bool propagation_survives(const arrival *earlier, const arrival *later)
{
    return earlier->source->medium_kind == NETWORK_LOGISTIC_LOSS &&
           earlier->dbm > later->dbm + CAPTURE_DB;
}
