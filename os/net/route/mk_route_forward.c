/*
 * A packet stays queued until the parent acknowledges it, and a node that is full acknowledges
 * none. If only the acknowledgement is lost, the packet is sent twice, so each node also remembers
 * those that have come.
 */
#include <string.h>

#include "lib/random.h"
#include "mk_route_private.h"

/* Contiki-NG keeps its default to itself. */
#ifndef CSMA_CONF_MAX_FRAME_RETRIES
#define CSMA_CONF_MAX_FRAME_RETRIES 7
#endif

/* A frame that nobody takes fills the air for as long as it is tried. When the sink is away, that
 * is every node's. So tries are few, and the rest after each failure doubles, to 16 to 31 s.
 * Not so on a trunk, where long rests would hold up more packets than its children can keep. */
#define FEWEST_TRIES 4
#define FIRST_REST   2
#define LONGEST_REST 16

/* But a lossy link fails often for no such reason. The more recent packets have needed a second
 * try, the more failures in a row are put down to that, and the more tries each gets. */
#define MOST_EXCUSES 8

/* Further failures in a row say that the parent is away, and nothing of the link. */
#define TELLING_FAILURES 2

/* With the gateway a parent is often full, but only for a moment. So a few rounds need no rest.
 * Further ones do, or after an outage the tries of all who are refused would fill the air. */
#define EAGER_ROUNDS         3
#define LONGEST_REFUSED_REST 8

static mk_route_callback *deliver;
static uint16_t sequence; /* 0 until the first packet */

static bool sending;
static uint8_t seconds_to_rest, next_rest = FIRST_REST;
static uint8_t excuses = MOST_EXCUSES / 2, failures;

/* With the gateway. */
static uint8_t refusals;  /* rounds in a row that met a full parent or a busy channel */
static bool has_made_way; /* the packet that is being sent up is no longer in the queue */

MK_NET_HOOK void mk_gateway_stir(void)
{
}

MK_NET_HOOK void mk_gateway_print(uint16_t origin, uint8_t hops, const uint8_t *payload,
                                  uint8_t len)
{
    deliver(origin, hops, payload, len);
}

void mk_route_forward_to(mk_route_callback *callback)
{
    deliver = callback;
}

bool mk_route_is_held_up(void)
{
    return refusals > 1 && mk_route_is_known() && mk_route_queue_oldest(false) != NULL;
}

bool mk_route_is_lossy(void)
{
    return excuses >= MOST_EXCUSES / 2;
}

void mk_route_forward_rest(void)
{
    seconds_to_rest = next_rest + random_rand() % next_rest;
}

static void back_off(uint8_t longest)
{
    mk_route_forward_rest();
    uint8_t doubled = 2 * next_rest;
    next_rest = mk_route_is_trunk() ? FIRST_REST : MIN(doubled, longest);
}

static void note_refusal(void)
{
    refusals += refusals <= EAGER_ROUNDS;
    seconds_to_rest = 0;
    if (refusals > EAGER_ROUNDS) {
        back_off(LONGEST_REFUSED_REST);
    }
}

static void note_success(uint8_t transmissions)
{
    mk_route_note_tries(transmissions);
    if (transmissions == 1 && failures == 0) {
        excuses -= excuses > 0;
    } else if (failures <= excuses + 1) {
        uint8_t raised = excuses + 3;
        excuses = MIN(raised, MOST_EXCUSES);
    }
    failures = 0;
    next_rest = FIRST_REST;
    if (!(mk_gateway_is_linked() && has_made_way)) {
        mk_route_queue_remove_oldest(false);
    }
    /* The way down follows the way up, which should then stay as it is. */
    if (mk_gateway_is_linked()) {
        refusals = 0;
        mk_gateway_stir();
    } else if (mk_route_queue_oldest(false) == NULL) {
        mk_route_take_turns();
    }
}

static void sent_up(void *unused, int status, int transmissions)
{
    (void)unused;
    sending = false;
    seconds_to_rest = MAX(seconds_to_rest, status != MAC_TX_OK);
    if (status == MAC_TX_NOACK) {
        failures += failures < UINT8_MAX;
        if (failures <= TELLING_FAILURES) {
            mk_route_note_tries(UINT8_MAX);
        }
    }
    if (status != MAC_TX_NOACK || failures > excuses) {
        mk_route_note_sending(status);
        if (status == MAC_TX_OK) {
            note_success(transmissions);
        } else if (mk_gateway_is_linked() && status == MAC_TX_COLLISION) {
            note_refusal();
        } else if (status != MAC_TX_QUEUE_FULL) {
            back_off(LONGEST_REST);
        }
    }
    mk_route_send_next();
}

static void sent_down(void *unqueued, int status, int transmissions)
{
    (void)transmissions;
    sending = false;
    if (unqueued == NULL) {
        mk_route_down_note_sending(status);
    }
    mk_route_send_next();
}

static bool load_up(void)
{
    const mk_route_entry *entry = mk_route_queue_oldest(false);
    if (entry == NULL || seconds_to_rest > 0 || mk_route_rank == MK_ROUTE_UNREACHABLE) {
        return false;
    }
    packetbuf_clear();
    mk_route_up *up = packetbuf_dataptr();
    up->type = MK_ROUTE_UP;
    up->rank = mk_route_rank;
    memcpy((uint8_t *)up + offsetof(mk_route_up, label), entry->bytes, entry->len);
    up->label.hops++;
    packetbuf_set_datalen(offsetof(mk_route_up, label) + entry->len);
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &mk_route_parent);
    packetbuf_set_attr(PACKETBUF_ATTR_MAX_MAC_TRANSMISSIONS,
                       MIN(FEWEST_TRIES + excuses, CSMA_CONF_MAX_FRAME_RETRIES + 1));
    return true;
}

/* Packets that go down are answers, which end the repeats of those that go up. A failure that comes
 * at once makes its direction rest, so this calls itself at most twice. */
void mk_route_send_next(void)
{
    if (sending) {
        return;
    }
    bool goes_down = mk_gateway_is_linked() && mk_route_down_load();
    if (goes_down || load_up()) {
        sending = true;
        if (mk_gateway_is_linked()) {
            has_made_way = false;
        }
        mk_net_send_at_once(goes_down ? sent_down : sent_up, NULL);
    }
}

/* The oldest that goes up makes way. As a rule the MAC has a copy, which the parent now has room
 * for. */
void mk_route_forward_down(uint8_t *packet, uint8_t len)
{
    while (!mk_route_down_take(packet, len) && mk_route_queue_oldest(false) != NULL) {
        mk_route_queue_remove_oldest(false);
        has_made_way = true;
    }
}

/* The sink's own messages may leave no room. One packet at a time then goes straight to the MAC. */
bool mk_route_send_down(uint8_t *packet, uint8_t len)
{
    if (mk_route_down_take(packet, len)) {
        mk_route_send_next();
        return true;
    }
    if (sending || mk_route_queue_oldest(true) != NULL) {
        return false;
    }
    if (mk_route_down_load_packet(packet, len)) {
        sending = true;
        mk_net_send_at_once(sent_down, packet);
    }
    return true;
}

void mk_route_forward_tick(void)
{
    seconds_to_rest = mk_route_has_news() ? 0 : seconds_to_rest - (seconds_to_rest > 0);
    if (mk_gateway_is_linked()) {
        mk_route_down_tick();
    }
    mk_route_send_next();
}

bool mk_route_forward(const mk_route_label *label, const uint8_t *payload, uint8_t len)
{
    if (mk_route_queue_remembers(label)) {
        return true;
    }
    if (mk_route_is_sink()) {
        mk_route_queue_remember(label);
        mk_gateway_print(mk_route_get(label->origin), label->hops, payload, len);
        return true;
    }
    uint8_t *place =
        label->hops < UINT8_MAX ? mk_route_queue_add(false, sizeof *label + len) : NULL;
    if (place == NULL) {
        return false;
    }
    memcpy(place, label, sizeof *label);
    memcpy(place + sizeof *label, payload, len);
    mk_route_queue_remember(label);
    return true;
}

/* By the time of its first route, a node's random numbers differ from those of its last boot. */
bool mk_route_queue_own(const void *payload, uint8_t len)
{
    if (len > MK_CONF_ROUTE_PAYLOAD || (sequence == 0 && !mk_route_is_known())) {
        return false;
    }
    mk_route_label label = {.hops = 0};
    sequence = sequence == 0 ? random_rand() : sequence + 1;
    mk_route_put(label.origin, node_id);
    mk_route_put(label.sequence, sequence);
    return mk_route_forward(&label, payload, len);
}

bool mk_route_send(const void *payload, uint8_t len)
{
    bool is_queued = mk_route_queue_own(payload, len);
    mk_route_send_next();
    return is_queued;
}
