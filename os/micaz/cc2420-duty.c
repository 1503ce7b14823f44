/*
 * Low-power listening, as a state machine that interrupts drive, so that it is on time whatever the
 * main loop does. The clock wakes it; Timer3 then paces it until it sleeps again.
 *
 *   ASLEEP -> IDLE <-> SAMPLING -> ASLEEP               a check that finds the channel clear
 *               |         |
 *               +---> LISTENING <-> SENDING <-> PAUSING, PAUSED    between a broadcast's copies
 *                         +-> ASLEEP
 */
#include "cc2420-duty.h"

#include <avr/interrupt.h>
#include <util/atomic.h>
#include <util/crc16.h>

#include "board.h"
#include "cc2420-bus.h"
#include "cc2420-checks.h"
#include "cc2420-inbox.h"
#include "cc2420-power.h"
#include "cc2420-threshold.h"
#include "dev/radio-duty.h"
#include "dev/radio.h"
#include "energest-hooks.h"
#include "lib/random.h"
#include "protocols/link/ieee802154.h"

/* A flag that no acknowledgement has. */
#define REFUSAL MK_FRAME_ACK_REQUEST

/* Timer3's counts. */
#define US(microseconds) ((uint16_t)((microseconds) * (F_CPU / 8ULL) / 1000000))
#define TICK             ((uint16_t)(F_CPU / 8 / CLOCK_SECOND))

/* Copies are ACK_WAIT and a turnaround apart, 1.3 ms. Three samples span more than that, and no
 * frame fits between two: the shortest, 23 bytes with its preamble, takes 0.74 ms. */
#define AT_ONCE       US(10)
#define CRYSTAL_START US(1000)
#define TURNAROUND    US(192)
#define CCA_VALID     US(320)
#define SAMPLE_GAP    US(700)
#define ACK_WAIT      US(1050) /* until a software acknowledgement of the longest frame is heard */
#define PAUSE         US(620)  /* that, less CCA_VALID and two interrupts */
#define SHORT_GAP     US(550)
#define LONG_GAP      US(1420) /* which a check may just miss, so only the first few are */
#define ACK_TIME      US(450)
#define OWN_ACK_TIME  US(750) /* to load one, turn round and send it */
#define BYTE_TIME     (US(32) + 1)
enum {
    SAMPLES = 3,
    FRAMING = 8 /* bytes of preamble, length and checksum */
};

/* In ticks. */
enum {
    HUNT = 7,        /* the rest of the longest copy, a gap, and a preamble */
    CATCH = 5,       /* the longest copy */
    PATIENCE = 24,   /* of a train, with a busy channel */
    SOON = 96,       /* in which the regulator draws as much as the CPU in waiting for it */
    SECOND_LOOK = 7, /* after a check: a copy or two later, and yet within a short train */
    NAP = 6, /* before each check of a node that stays awake, which judges the noise by them */
    CHECK_OVER = 6, /* from a short train's start, but for drift */
    /* Anyone can send frames that ask a node to stay awake, so stays are rationed. */
    CREDIT_PER_PERIOD = 6, /* a quick one */
    MAX_CREDIT = 1024,
    /* The most that any frame leaves. So the credit is full only after 0.5 s without one. */
    CREDIT_AFTER_FRAME = MAX_CREDIT - 4 * CREDIT_PER_PERIOD
};

static enum __attribute__((packed)) {
    ASLEEP,
    IDLE, /* the crystal may run */
    SAMPLING,
    LISTENING,
    SENDING,
    PAUSING, /* once this copy has left */
    PAUSED
} state;

/* A hunt is the wait for a whole frame, when it is time to sleep but the channel is in use. It
 * ends early if no frame begins, or if the channel stays clear for longer than a train leaves it.
 */
static enum __attribute__((packed)) {
    HUNT_ALLOWED,
    HUNT_OVER,
    HUNTING,
    CATCHING, /* a frame that had begun, or lay unread, when the hunt would have ended */
} hunt;

static bool checking, train_waits;
static bool checks_again; /* at again_at, in place of a stay */
static int8_t samples;    /* clear ones in a row; while SENDING, busy ones */
static uint16_t now, stay_until, train_began_at, again_at;
static uint8_t half_checks; /* that are left */
static uint16_t credit = MAX_CREDIT;
static uint16_t last_frame; /* its checksum */

struct radio_duty_train radio_duty_train;
#define train radio_duty_train

static bool reached(uint16_t time)
{
    return radio_duty_reached(now, time);
}

static bool hunts(void)
{
    return hunt >= HUNTING;
}

__attribute__((weak)) radio_duty_effort_t radio_duty_effort(void)
{
    return RADIO_DUTY_NO_MORE;
}

static void step_in(uint16_t counts)
{
    TCNT3 = 0;
    OCR3A = counts;
    ETIFR = _BV(OCF3A);
    TCCR3B = _BV(WGM32) | _BV(CS31);
}

/* Arranges the next wake-up. Interrupts are off. */
void clock_lap_ended(void)
{
    if (state != ASLEEP || !(checking || train_waits)) {
        return;
    }
    clock_time_t time = clock_time();
    uint16_t next = checks_again ? again_at : cc2420_next_check;
    if (!checking || (train_waits && radio_duty_reached(next, train.start))) {
        next = train.start;
    }
    int16_t ticks = next - (uint16_t)time;
    if (ticks > CLOCK_NEAR) {
        if (ticks < SOON) { /* the CPU then need not wait for the regulator */
            cc2420_switch_on();
        }
        clock_wake_at(time + ticks - CLOCK_WAKE_UP);
    } else {
        state = IDLE;
        samples = 0;
        step_in(MAX(ticks, 0) * TICK + AT_ONCE);
    }
}

static void start_listening(void)
{
    state = LISTENING;
    samples = 0;
    step_in(CCA_VALID);
}

static void fall_asleep(void)
{
    if (radio_duty_effort() == RADIO_DUTY_STAY_AWAKE && checking &&
        !reached(cc2420_next_check - NAP)) {
        stay_until = cc2420_next_check - NAP;
        hunt = HUNT_OVER;
        start_listening();
        return;
    }
    cc2420_power_down();
    /* Starting the regulator for each quick check would cost more than it draws. */
    if (!checking || !(cc2420_checks_are_quick() || checks_again)) {
        cc2420_switch_off();
    }
    last_frame = 0;
    cli();
    state = ASLEEP;
    clock_lap_ended();
}

/* Counts the check that is due, if one is. */
static bool take_check(void)
{
    uint16_t due = cc2420_next_check;
    checks_again &= !reached(again_at);
    if (!checking || !reached(due)) {
        return false;
    }
    uint8_t earned = cc2420_checks_advance() * CREDIT_PER_PERIOD;
    if (credit < MAX_CREDIT) {
        credit += earned;
    }
    if (RADIO_DUTY_HALF_CHECKS && radio_duty_checks_half_way()) {
        half_checks--;
        credit -= HUNT + CATCH; /* the most that it can come to */
        checks_again = true;
        again_at = due + RADIO_DUTY_QUICK_PERIOD / 2;
    } else if (radio_duty_effort() == RADIO_DUTY_CHECK_TWICE) {
        checks_again = true;
        again_at = due + SECOND_LOOK;
    }
    if (cc2420_next_check < due) { /* every 64 s */
        cc2420_threshold_age();
    }
    if (reached(train.awake_until)) { /* or it would come round again */
        train.awake_until = now;
    }
    return true;
}

static void stay(uint8_t ticks)
{
    if (hunts() || radio_duty_reached(now + ticks, stay_until)) {
        stay_until = now + ticks;
    }
    hunt = HUNT_ALLOWED;
}

/* Stays if there is credit for it. What is left of an earlier stay is paid for, but not of a hunt.
 */
static bool afford(uint8_t ticks)
{
    int16_t more = hunts() ? ticks : now + ticks - stay_until;
    if (credit < ticks) {
        return false;
    }
    credit -= MIN(MAX(more, 0), ticks);
    stay(ticks);
    return true;
}

static void end_train(uint8_t status)
{
    train.status = status;
    train.heard = last_frame;
    train_waits = false;
    process_poll(train.owner);
    start_listening();
    if (reached(stay_until)) {
        stay_until = now + 2; /* for the next in the queue */
        hunt = HUNT_OVER;
        if (!cc2420_checks_are_quick()) {
            stay_until = now;
            step_in(AT_ONCE);
        }
    }
}

static uint8_t train_receiver(void)
{
    return radio_duty_name(train.frame + MK_FRAME_DESTINATION_AT);
}

/* Whether the train is timed for its receiver's check. */
static bool is_aimed(void)
{
    return train.duration < RADIO_DUTY_QUICK_PERIOD;
}

/* A receiver whose check has met a busy channel goes back to sleep, unless it took a frame and is
 * quick, as this node then is too. A train that left after that would only make others late as
 * well. */
static uint8_t patience(void)
{
    uint16_t until_asleep = train.duration - RADIO_DUTY_SHORT_TRAIN + CHECK_OVER;
    return last_frame != 0 && cc2420_checks_are_quick() ? PATIENCE : MIN(until_asleep, PATIENCE);
}

static bool send_copy(void)
{
    if (CC2420_PIN_FIFO || !cc2420_shared.loaded) {
        return false;
    }
    cc2420_strobe(CC2420_STXONCCA);
    if (!(cc2420_strobe(CC2420_SNOP) & CC2420_TX_ACTIVE)) {
        return false;
    }
    bool is_unicast = train.frame[0] & MK_FRAME_ACK_REQUEST;
    uint16_t gap = ACK_WAIT;
    state = SENDING;
    if (train.dither & 1) {
        /* Two trains that began together would never hear each other, if their gaps were equal. */
        gap = is_unicast ? LONG_GAP : SHORT_GAP;
    } else if (!is_unicast && train.dither == 0) {
        gap = 0;
        state = PAUSING;
    }
    train.dither >>= 1;
    step_in(TURNAROUND + (train.length + FRAMING) * BYTE_TIME + gap);
    cc2420_drop_stump();
    samples = 0;
    return true;
}

/* Nothing answers a broadcast, so the receiver runs only to judge the channel. */
static void step_pausing(void)
{
    cc2420_await(CC2420_TX_ACTIVE, false);
    cc2420_stop_listening();
    state = PAUSED;
    step_in(PAUSE);
}

static void step_paused(void)
{
    cc2420_power_up();
    cc2420_listen();
    state = SENDING;
    step_in(CCA_VALID);
}

static void step_sending(void)
{
    bool over = reached(train_began_at + train.duration);
    if (over && CC2420_PIN_CCA) {
        end_train(train.frame[0] & MK_FRAME_ACK_REQUEST ? RADIO_TX_NOACK : RADIO_TX_OK);
    } else if (over || !send_copy()) {
        /* An acknowledgement is soon over. Anything longer is another train, which goes first;
         * but the noisier the room, the likelier that it is a burst. */
        if (++samples < SAMPLES + cc2420_threshold_raised() / 2) {
            step_in(ACK_TIME);
        } else {
            end_train(RADIO_TX_COLLISION);
        }
    }
}

static bool start_train(void)
{
    cc2420_load(train.frame, train.length);
    cc2420_shared.loaded = true;
    train.began = send_copy();
    if (train.began) {
        cc2420_threshold_for_train();
        train_began_at = now;
        if (radio_duty_awaits_more(train.frame)) {
            cc2420_checks_hurry(now);
        }
    }
    return train.began;
}

static void step_listening(void)
{
    step_in(SAMPLE_GAP);
    bool sends = train_waits && reached(train.start);
    if (sends) {
        cc2420_threshold_for_start();
    }
    if (CC2420_PIN_CCA) {
        samples = MIN(samples + 1, SAMPLES);
    } else {
        /* Those that wait for one train's end must not all start at once. Their clocks differ. */
        samples = sends ? -(now & (is_aimed() ? 3 : 7)) : 0;
    }
    bool clear = samples == SAMPLES;
    if (take_check()) {
        stay(hunts() ? HUNT : SAMPLES);
    }
    if (sends) {
        if (!(clear && start_train()) && reached(train.start + patience())) {
            end_train(RADIO_TX_COLLISION);
        }
    } else if (!reached(stay_until) && !(hunts() && clear)) {
        return;
    } else if (hunt == HUNT_ALLOWED && !clear) {
        hunt = HUNTING;
        stay_until = now + HUNT;
    } else if (hunt == HUNTING && (CC2420_PIN_SFD || CC2420_PIN_FIFO)) {
        hunt = CATCHING;
        stay_until = now + CATCH;
    } else {
        if (hunt == HUNTING) {
            cc2420_threshold_false_alarm();
        }
        TCCR3B = 0;
        fall_asleep();
    }
}

static void step_sampling(void)
{
    bool busy = !CC2420_PIN_CCA;
    if (busy || cc2420_threshold_raised() > 0) {
        cc2420_threshold_sample();
    }
    if (busy) {
        take_check();
        start_listening();
    } else if (++samples < SAMPLES) {
        step_in(SAMPLE_GAP - CCA_VALID);
        cc2420_stop_listening();
        state = IDLE;
    } else {
        take_check();
        cc2420_threshold_clear();
        fall_asleep();
    }
}

static void step_idle(void)
{
    bool sends = train_waits && reached(train.start);
    stay_until = now;
    hunt = HUNT_ALLOWED;
    if (cc2420_switch_on()) {
        step_in(US(CC2420_REGULATOR_US));
        return;
    }
    if (!cc2420_start_crystal()) {
        step_in(CRYSTAL_START);
        if (sends && reached(train.start + PATIENCE)) { /* the radio is dead */
            end_train(RADIO_TX_COLLISION);
        }
        return;
    }
    if (samples == 0) {
        cc2420_threshold_for_check();
    }
    cc2420_listen();
    if (sends) {
        start_listening();
    } else {
        state = SAMPLING;
        step_in(CCA_VALID);
    }
}

ISR(TIMER3_COMPA_vect)
{
    ENERGEST_HOOK(woke());
    TCCR3B = 0;
    cc2420_lock();
    sei(); /* loading a frame takes longer than the UART can wait */
    now = clock_time();
    if (state == IDLE) {
        step_idle();
    } else if (state == SAMPLING) {
        step_sampling();
    } else if (state == LISTENING) {
        step_listening();
    } else if (state == SENDING) {
        step_sending();
    } else if (state == PAUSING) {
        step_pausing();
    } else if (state == PAUSED) {
        step_paused();
    }
    cli();
    cc2420_unlock();
}

void radio_duty_hurry(bool rouses)
{
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
    {
        if (rouses) {
            cc2420_checks_rouse(clock_time());
        } else {
            cc2420_checks_hurry(clock_time());
        }
    }
}

bool radio_duty_checks_half_way(void)
{
    return half_checks > 0 && credit >= HUNT + CATCH;
}

/* For a frame that has been acknowledged, at either end. */
static void note_exchange(const uint8_t *frame)
{
    if (RADIO_DUTY_HALF_CHECKS && radio_duty_is_for_keying(frame) && cc2420_checks_are_quick()) {
        half_checks = RADIO_DUTY_HALF_CHECKS;
    }
}

static uint8_t longer_stay(const uint8_t *frame)
{
    if (!radio_duty_is_for_keying(frame)) {
        return RADIO_DUTY_BURST_STAY;
    }
    return radio_duty_awaits_more(frame) ? RADIO_DUTY_LONG_STAY : 0;
}

/* A frame that comes soon after another is probably one of a backlog. A resting node's second
 * checks need no ration, since many frames end the rest. */
void cc2420_duty_answer(const uint8_t *frame, uint8_t ack[CC2420_DUTY_ACK_LENGTH], bool refuses)
{
    uint8_t ticks = longer_stay(frame);
    now = clock_time();
    cc2420_checks_count_frame(now, frame[MK_FRAME_SEQUENCE_AT]);
    if (ticks == RADIO_DUTY_LONG_STAY) {
        cc2420_checks_hurry(now);
    }
    note_exchange(frame);
    uint16_t schedule = cc2420_checks_tell(now);
    if (radio_duty_effort() == RADIO_DUTY_STAY_AWAKE) {
        schedule |= RADIO_DUTY_IS_AWAKE;
    }
    if (refuses) {
        ack[0] |= REFUSAL;
        ack[MK_FRAME_SEQUENCE_AT] = ~ack[MK_FRAME_SEQUENCE_AT];
    }
    if (!cc2420_checks_are_quick() && (uint16_t)(now - again_at) > RADIO_DUTY_QUICK_PERIOD) {
        schedule |= RADIO_DUTY_CHECKS_AGAIN;
        checks_again = true;
        again_at = now + RADIO_DUTY_SECOND_CHECK;
        stay(0);
        hunt = HUNT_OVER;
        step_in(OWN_ACK_TIME);
    } else if (!refuses && ticks > 0 && (ticks == RADIO_DUTY_LONG_STAY || credit < MAX_CREDIT) &&
               afford(ticks)) {
        ack[0] |= MK_FRAME_PENDING;
        train.awake = radio_duty_name(frame + MK_FRAME_DESTINATION_AT + LINKADDR_SIZE);
        train.awake_until = now + ticks;
        train.awake_briefly = false;
        /* A train that waits for that node need wait no longer. */
        if (train_waits && state == LISTENING && train.awake == train_receiver()) {
            train.start = now;
        }
    } else {
        afford(RADIO_DUTY_SHORT_STAY);
    }
    credit = MIN(credit, CREDIT_AFTER_FRAME);
    ack[CC2420_ACK_LENGTH] = schedule;
    ack[CC2420_ACK_LENGTH + 1] = schedule >> 8;
    samples = 0;
}

void cc2420_duty_take_ack(const uint8_t ack[CC2420_DUTY_ACK_LENGTH])
{
    bool is_refusal = ack[0] & REFUSAL;
    uint8_t sequence = is_refusal ? ~ack[MK_FRAME_SEQUENCE_AT] : ack[MK_FRAME_SEQUENCE_AT];
    if (state != SENDING || !(train.frame[0] & MK_FRAME_ACK_REQUEST) ||
        sequence != train.frame[MK_FRAME_SEQUENCE_AT]) {
        return;
    }
    now = clock_time();
    train.schedule = ack[CC2420_ACK_LENGTH] | (uint16_t)ack[CC2420_ACK_LENGTH + 1] << 8;
    train.told_at = now;
    note_exchange(train.frame);
    train.awake = train_receiver();
    uint8_t ticks = is_refusal ? 0 : RADIO_DUTY_SHORT_STAY; /* room takes time */
    train.awake_briefly = !is_refusal && (train.schedule & RADIO_DUTY_CHECKS_AGAIN);
    if (train.awake_briefly) {
        ticks = RADIO_DUTY_SECOND_CHECK;
    } else if (ack[0] & MK_FRAME_PENDING) {
        ticks = longer_stay(train.frame);
        stay(ticks);
    }
    train.awake_until = now + ticks;
    end_train(is_refusal ? RADIO_TX_ERR : RADIO_TX_OK);
}

bool cc2420_duty_heard(const uint8_t *frame, uint8_t length)
{
    if (hunts()) {
        hunt = HUNT_OVER;
        stay_until = now;
    }
    cc2420_threshold_heard(frame[length]);
    uint16_t checksum = 0xffff;
    for (uint8_t i = 0; i < length; i++) {
        checksum = _crc_ccitt_update(checksum, frame[i]);
    }
    bool fresh = checksum != last_frame;
    last_frame = checksum;

    /* A receiver whose check meets a frame for another goes back to sleep. */
    uint8_t to = radio_duty_name(frame + MK_FRAME_DESTINATION_AT);
    if (state == LISTENING && train_waits && reached(train.start) && is_aimed() &&
        to != train_receiver() && to != radio_duty_name(cc2420_shared.own_address)) {
        end_train(RADIO_TX_COLLISION);
    }
    return fresh || checksum == 0;
}

void cc2420_duty_take_broadcast(const uint8_t *frame)
{
    cc2420_checks_count_broadcast(now, last_frame, frame[0] & MK_FRAME_PENDING);
}

void cc2420_duty_no_room(void)
{
    afford(RADIO_DUTY_SHORT_STAY);
}

/* The next wake-up may now be at once, too soon for a regulator that was switched on ahead. */
static void plan_again(void)
{
    if (state == ASLEEP && !cc2420_is_configured()) {
        cc2420_switch_off();
    }
    clock_lap_ended();
}

void radio_duty_send(void)
{
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
    {
        train.began = false;
        train_waits = true;
        plan_again();
    }
}

void radio_duty_listen(bool on)
{
    uint16_t random = random_rand();
    ATOMIC_BLOCK(ATOMIC_RESTORESTATE)
    {
        if (!checking) {
            cc2420_checks_start(clock_time(), random);
        }
        checking = on;
        checks_again = false;
        plan_again();
    }
}
