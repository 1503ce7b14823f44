/*
 * Finds neighbours, as an application that lists them would have to in any network. A node calls a
 * few times as it boots, and one broadcast answers all who have called. Then there is silence.
 */
#include "baseline.h"
#include "lib/random.h"
#include "net/mac/csma/csma.h"

#pragma weak baseline_app_asks

/* Seconds. Each gap between calls is four times the last, and a wait is drawn from all of it. */
enum {
    FIRST_GAP = 2,
    LAST_GAP = 32, /* unless the node is alone */
    LONGEST_GAP = 512,
    ANSWER_GAP = 2
};

static struct ctimer call_timer, answer_timer;
static uint16_t gap;
static bool has_called, owes_answer;

static clock_time_t within(uint16_t seconds)
{
    return 1 + (uint32_t)random_rand() * seconds / (65536 / CLOCK_SECOND);
}

/* False if the queue is full. Any hello serves as an answer. */
static bool send(uint8_t kind)
{
    if (!csma_has_room(MK_LINK_BROADCAST_OFFSET + sizeof kind + MK_LINK_MIC_SIZE)) {
        return false;
    }
    packetbuf_copyfrom(&kind, sizeof kind);
    uint8_t len = baseline_seal(packetbuf_dataptr(), sizeof kind, NULL, true);
    if (len > 0) {
        packetbuf_set_datalen(len);
        csma_driver.send(NULL, NULL);
    }
    owes_answer = false;
    ctimer_stop(&answer_timer);
    return true;
}

static void call(void *unused)
{
    (void)unused;
    bool is_alone = baseline_present(0) == NULL;
    if (gap > LAST_GAP && !is_alone) {
        return;
    }
    if (!send(is_alone || !has_called ? BASELINE_CALL_ALL : BASELINE_CALL)) {
        ctimer_set(&call_timer, within(FIRST_GAP), call, NULL);
        return;
    }
    has_called = true;
    gap = MIN(4 * gap, LONGEST_GAP);
    if (gap <= LAST_GAP || is_alone) {
        ctimer_set(&call_timer, within(gap), call, NULL);
    }
}

void baseline_hello_call(void)
{
    if (&baseline_app_asks != NULL) {
        gap = FIRST_GAP;
        ctimer_set(&call_timer, within(gap), call, NULL);
    }
}

static void answer(void *unused)
{
    (void)unused;
    if (!send(BASELINE_ANSWER)) {
        ctimer_set(&answer_timer, within(ANSWER_GAP), answer, NULL);
    }
}

void baseline_hello_answer(void)
{
    if (!owes_answer) {
        owes_answer = true;
        ctimer_set(&answer_timer, within(ANSWER_GAP), answer, NULL);
    }
}
