/* Sending to radios that sleep: when each train of copies starts, and how long it lasts.
 *
 * Acknowledgements say when their sender wakes. They are not authenticated, so that is only a hint:
 * each fourth try, and as the last try, a train lasts a whole period. No sooner, since in a
 * crowd misses come from other trains, which a long one would spoil in its turn. */
#include "csma-private.h"
#include "dev/radio-duty.h"
#include "lib/random.h"
#include "protocols/link/ieee802154.h"

#if !MK_CONF_ALWAYS_ON

/* Neighbours whose wake-ups are remembered. */
#ifndef CSMA_CONF_PHASES
#define CSMA_CONF_PHASES 8
#endif

/* In ticks. */
enum {
    CHECK = 6,        /* by a CPU that has to wake first */
    LEAD = 3,         /* from a train's start to its first copy */
    AWAKE_WINDOW = 32 /* of the first back-off, for a receiver that stays awake */
};

enum {
    AGE_SHIFT =
        14, /* ages count in 16 s, in which crystals off by 40 ppm part by up to 1.3 ticks */
    MAX_AGE = 30,
    PROMISED_AGE = RADIO_DUTY_PROMISE_SECONDS / 16,
    DOUBLINGS = 3,
    BOOT_SECONDS = 6,
    BROADCAST_TRAINS = 3,
    MOST_MISSES = 3,
    AWAKE_TRIES = 2, /* it makes no promise, so later tries are for its checks */
    BUSY_A_TICK = 4,
    /* What an answer of "full" counts as, and a train that lasts a whole period. */
    REFUSAL_TRIES = 4,
    SEARCH_TRIES = 2
};

/* The latest first. Neighbours with one tag cost each other energy, and nothing else. */
static struct wake_up {
    uint8_t tag;
    uint16_t schedule; /* as it was told, but counted from time 0; or 0 */
    uint8_t learned;
} wake_ups[CSMA_CONF_PHASES];

/* The longest period of any neighbour that has answered, or this node's own. */
static uint16_t slowest = RADIO_DUTY_REST_PERIOD;

/* What the first frame last gave way to, and how often that was the same as the time before. */
static uint8_t obstacle, same_obstacles;

static bool was_long; /* the last frame's last train */

PROCESS(csma_process, "mac");

__attribute__((weak)) bool radio_duty_knows_effort(void)
{
    return false;
}

static bool is_unicast(void)
{
    return csma_queue.first.frame[0] & MK_FRAME_ACK_REQUEST;
}

static bool is_for_keying(void)
{
    return radio_duty_is_for_keying(csma_queue.first.frame);
}

/* csma_cut_short() may have left fewer than none. */
static int16_t tries_left(void)
{
    return csma_queue.first.max_transmissions - csma_queue.transmissions;
}

static uint8_t receiver_tag(void)
{
    uint8_t tag = 0;
    for (uint8_t i = LINKADDR_SIZE; i-- > 0;) {
        tag = 31 * tag + csma_queue.first.frame[MK_FRAME_DESTINATION_AT + i];
    }
    return tag;
}

/* The receiver's entry, or else the last. */
static struct wake_up *look_up(uint8_t tag)
{
    struct wake_up *entry = wake_ups;
    while (entry->tag != tag && entry < &wake_ups[CSMA_CONF_PHASES - 1]) {
        entry++;
    }
    return entry;
}

static uint16_t period_of(uint16_t schedule)
{
    uint16_t period = RADIO_DUTY_LONGEST_PERIOD;
    while (period > RADIO_DUTY_QUICK_PERIOD && !(schedule & period)) {
        period /= 2;
    }
    return period;
}

static uint16_t present_period(const struct wake_up *entry, uint8_t age)
{
    bool is_quick = (entry->schedule & RADIO_DUTY_IS_QUICK) && age < PROMISED_AGE;
    return is_quick ? RADIO_DUTY_QUICK_PERIOD : period_of(entry->schedule);
}

static void learn(const struct radio_duty_train *train)
{
    uint8_t tag = receiver_tag();
    for (struct wake_up *entry = look_up(tag); entry > wake_ups; entry--) {
        entry[0] = entry[-1];
    }
    uint16_t period = period_of(train->schedule);
    uint16_t phase = (train->told_at + train->schedule) & (period - 1);
    uint16_t flags = RADIO_DUTY_IS_QUICK | (radio_duty_knows_effort() ? RADIO_DUTY_IS_AWAKE : 0);
    wake_ups[0] = (struct wake_up){tag, (train->schedule & flags) | period | phase,
                                   clock_time() >> AGE_SHIFT};
    slowest = MAX(slowest, period);
}

/* Beacons, and broadcasts whose sender asks for one try only, need not reach everyone. */
static bool may_take_its_chance(void)
{
    return is_for_keying() ||
           (CSMA_CONF_MAX_FRAME_RETRIES > 0 && csma_queue.first.max_transmissions == 1);
}

/* The period that a broadcast must last. Just after a boot, and among roused nodes, a long one
 * would hold up a crowd. Any other beacon that rouses also finds a neighbour whose period is not
 * known yet. */
static uint16_t broadcast_period(void)
{
    bool rouses = csma_queue.first.frame[0] & MK_FRAME_PENDING;
    if ((rouses && csma_has_roused()) ||
        (may_take_its_chance() && (radio_duty_was_roused() || clock_seconds() < BOOT_SECONDS))) {
        return RADIO_DUTY_QUICK_PERIOD;
    }
    return rouses && is_for_keying() ? RADIO_DUTY_LONGEST_PERIOD : slowest;
}

/* The period that a train must last if its receiver's phase is not known. Among roused nodes there
 * is a crowd, as a rule, which a longer train would hold up. So only the last is long there, and
 * not even that for a tentative offer. A receiver that has had its frame cut short is quick. */
static uint16_t search_period(void)
{
    bool must_arrive =
        tries_left() <= SEARCH_TRIES && (csma_queue.transmissions > 0 || !is_for_keying());
    bool is_crowded = radio_duty_was_roused() || csma_has_roused();
    return csma_queue.is_cut_short || (is_crowded && !must_arrive) ? RADIO_DUTY_QUICK_PERIOD
                                                                   : slowest;
}

/* The window doubles with each failure, up to a second. Among resting nodes trains are longer, and
 * it goes on growing while the channel is busy. */
static uint16_t back_off(uint16_t period, uint16_t random)
{
    uint8_t failures = csma_queue.transmissions + csma_queue.busy_channels;
    uint16_t widest = RADIO_DUTY_LONGEST_PERIOD;
    if (failures == 0) {
        return 0;
    }
    if (period > RADIO_DUTY_QUICK_PERIOD) {
        widest <<= MIN(csma_queue.busy_channels / 3, 2);
    }
    uint16_t window = period << MIN(failures - 1, DOUBLINGS);
    return random & (MIN(window, widest) - 1);
}

/* Only a first try, and only at the peer that has answered last. */
static bool may_aim_half_way(const struct wake_up *entry)
{
    return is_for_keying() && csma_queue.transmissions == 0 && entry == wake_ups &&
           radio_duty_checks_half_way();
}

/* A short train for the receiver's next check, or for now if it is awake. */
static void aim(struct radio_duty_train *train, const struct wake_up *entry, uint8_t age,
                uint16_t now, uint16_t random)
{
    uint16_t awake = train->awake_until - now;
    /* A long gap may let a check slip, so there is none until that is due to be over. */
    train->dither &= csma_queue.transmissions + csma_queue.busy_channels > 0 ? 0xf0 : 0;
    train->duration = RADIO_DUTY_SHORT_TRAIN;
    if (train->awake == radio_duty_name(csma_queue.first.frame + MK_FRAME_DESTINATION_AT) &&
        awake >= LEAD && awake <= RADIO_DUTY_LONG_STAY) {
        train->start = train->awake_briefly ? train->awake_until - LEAD : now;
        return;
    }

    if (radio_duty_knows_effort() && (entry->schedule & RADIO_DUTY_IS_AWAKE) &&
        age < PROMISED_AGE && csma_queue.transmissions < AWAKE_TRIES) {
        train->start = now + back_off(AWAKE_WINDOW, random);
        return;
    }

    uint16_t period = present_period(entry, age);
    if (RADIO_DUTY_HALF_CHECKS && may_aim_half_way(entry) && period == RADIO_DUTY_QUICK_PERIOD) {
        period /= 2;
    }
    /* A sender that keeps losing the race for the check to others starts a little earlier. */
    uint8_t margin = age + age / 2 + csma_queue.busy_channels / BUSY_A_TICK;
    /* The random tick parts two senders that would otherwise always start together. A resting
     * receiver seldom has two. */
    bool is_alone = period > RADIO_DUTY_QUICK_PERIOD && csma_queue.transmissions == 0;
    uint8_t lead = LEAD + (is_alone ? 0 : random >> 15);
    uint16_t start = now + back_off(period, random);
    train->start = start + ((entry->schedule - lead - margin - start) & (period - 1));
    train->duration += 2 * margin;
}

void csma_send_first(void)
{
    struct radio_duty_train *train = &radio_duty_train;
    uint8_t tries = csma_queue.transmissions;
    clock_time_t now = clock_time();
    uint16_t random = random_rand();
    uint8_t tag = receiver_tag();
    const struct wake_up *entry = look_up(tag);
    uint8_t age = (uint8_t)(now >> AGE_SHIFT) - entry->learned;

    train->dither = random >> 7;
    bool is_known = is_unicast() && entry->tag == tag && entry->schedule != 0 && age <= MAX_AGE;
    if (is_known && tries % (MOST_MISSES + 1) != MOST_MISSES && tries_left() > 1) {
        aim(train, entry, age, now, random);
    } else if (is_known && tries <= MOST_MISSES && age < PROMISED_AGE) {
        /* If it has changed its phase since it last answered, it is still quick. */
        aim(train, entry, age, now, random);
        train->duration = RADIO_DUTY_QUICK_PERIOD + CHECK;
    } else {
        uint16_t period = is_unicast() ? search_period() : broadcast_period();
        train->start = now + back_off(period, random);
        train->duration = period + CHECK;
        /* A neighbour that has stayed awake is about to answer, and would be held up for long. */
        if (!is_unicast() &&
            (uint16_t)(train->awake_until - train->start) <= RADIO_DUTY_LONG_STAY) {
            train->start = train->awake_until;
        }
    }
    train->frame = csma_queue.first.frame;
    train->length = csma_queue.first.length;
    train->owner = &csma_process;
    radio_duty_send();
}

static bool train_is_long(void)
{
    return radio_duty_train.duration > RADIO_DUTY_QUICK_PERIOD + CHECK;
}

/* An interrupt that reads the duration half written at worst ends the train at once. */
void csma_shorten_train(void)
{
    if (train_is_long()) {
        radio_duty_train.duration = RADIO_DUTY_QUICK_PERIOD + CHECK;
    }
}

/* The status with which the frame is done, or MAC_TX_DEFERRED. */
static int judge(const struct radio_duty_train *train)
{
    uint8_t limit = csma_queue.first.max_transmissions;
    /* To give way to another train says nothing of the receiver. */
    bool gave_way = train->status == RADIO_TX_COLLISION && (is_unicast() || !train->began);
    csma_queue.transmissions += !gave_way;
    csma_queue.busy_channels += gave_way;
    same_obstacles += gave_way && train->heard != 0 && train->heard == obstacle;
    obstacle = gave_way ? train->heard : 0;
    if (train->status == RADIO_TX_OK) {
        if (is_unicast()) {
            learn(train);
        } else {
            csma_note_broadcast(train->frame[0] & MK_FRAME_PENDING,
                                train->duration >
                                    (is_for_keying() ? RADIO_DUTY_LONGEST_PERIOD : slowest));
        }
        return MAC_TX_OK;
    }
    if (train->status == RADIO_TX_ERR) {
        learn(train);
        /* Room takes time, and the last try's long train would be wasted. */
        uint8_t left = tries_left();
        csma_queue.transmissions += left > REFUSAL_TRIES ? REFUSAL_TRIES - 1 : left;
    } else if (!is_unicast()) {
        limit = train_is_long() ? BROADCAST_TRAINS : MIN(limit, BROADCAST_TRAINS);
    } else if (train->status == RADIO_TX_NOACK && train->duration > RADIO_DUTY_QUICK_PERIOD &&
               csma_queue.transmissions < limit) {
        csma_queue.transmissions += SEARCH_TRIES - 1;
    }
    if (csma_queue.transmissions < limit &&
        csma_queue.busy_channels < CSMA_CONF_MAX_BUSY_CHANNELS) {
        return MAC_TX_DEFERRED;
    }
    return train->status == RADIO_TX_NOACK ? MAC_TX_NOACK : MAC_TX_COLLISION;
}

bool csma_train_was_long(void)
{
    return was_long;
}

PROCESS_THREAD(csma_process, ev, data)
{
    PROCESS_BEGIN();
    for (;;) {
        PROCESS_WAIT_EVENT_UNTIL(ev == PROCESS_EVENT_POLL);
        int status = judge(&radio_duty_train);
        if (status == MAC_TX_DEFERRED) {
            csma_send_first();
        } else {
            /* One long train is no sign of a crowd. */
            csma_queue.busy_channels -= same_obstacles;
            same_obstacles = obstacle = 0;
            was_long = train_is_long();
            csma_finish(status, csma_send_first);
        }
    }
    PROCESS_END();
}

int csma_on(void)
{
    radio_duty_listen(true);
    return 1;
}

int csma_off(void)
{
    radio_duty_listen(false);
    return 1;
}

void csma_init(void)
{
    process_start(&csma_process, NULL);
}

#endif
