/*
 * The application's packets. One that cannot go at once waits here in clear, for its key or for the
 * MAC, and is sealed when its turn comes. Packets for one destination keep their order.
 *
 * Sealing takes longer than a receiver stays awake after a frame. So the oldest packet is sealed
 * ahead if it can follow the one that is out, and keeps its place here until that has arrived.
 */
#include <string.h>

#include "crypto/common/rom.h"
#include "mk_net_private.h"
#include "net/packetbuf.h"

#if MK_NET_PACKETS_WAIT

/* Ages are counted in beats of 256 ms. */
#define BEAT_BITS      8
#define BEATS(seconds) ((uint16_t)((seconds)*1000UL >> BEAT_BITS))

#define LONGEST_WAIT BEATS(60)

/* A packet that waits for a key gives its room to one for another destination: after the time that
 * a resumption takes if that one has a key, and otherwise after a handshake's. */
#define RESUMPTION_TIME BEATS(4)
#define HANDSHAKE_TIME  BEATS(20)

#define MOST_TRIES 63

/* In a row. The link's own frames then get their turn. */
#define MOST_FOLLOWERS 7

enum {
    NEW,
    RETURNED, /* it was sent under a key that its destination has lost, and may have arrived */
    UNHEARD,  /* the destination has since vouched that it did not */
    DOOMED    /* it has not */
};

/* What is kept of a packet for as long as its sender has not been called back. */
typedef struct __attribute__((packed, may_alias)) {
    mac_callback_t callback;
    void *argument;
    uint16_t since; /* it came, or was first sealed */
    uint8_t tries : 6;
    uint8_t state : 2;
} ticket;

/* Its payload follows it. */
typedef struct __attribute__((packed, may_alias)) {
    ticket ticket;
    uint8_t destination[LINKADDR_SIZE];
    uint8_t len;
} packet;

#if CSMA_IS_MOTEKEYS
#define QUEUE_BYTES (CSMA_CONF_QUEUE_BYTES - CSMA_QUEUE_BYTES)
#else
#include "net/queuebuf.h"
#define QUEUE_BYTES (QUEUEBUF_NUM * (sizeof(packet) + MK_LINK_MAX_PAYLOAD))
#endif

static uint8_t queue[QUEUE_BYTES]; /* packets, one behind the other, oldest first */
static size_t used;
static ticket in_flight;
static struct {
    bool first_follows : 1;
    uint8_t followers : 7;
} burst;

/* Named only by mk_net_send(), so that an application which never sends links no queue. */
static const MK_ROM struct services {
    void (*serve)(void);
    bool (*is_empty)(void);
    void (*note)(const mk_link_event *event);
} * services;

#define FIRST ((packet *)(void *)queue)
#define END   ((packet *)(void *)(queue + used))

static size_t size_of(const packet *each)
{
    return sizeof *each + each->len;
}

static packet *after(packet *each)
{
    return (packet *)(void *)((uint8_t *)each + size_of(each));
}

/* The oldest of which CSMA has no copy. */
static packet *first_unsealed(void)
{
    return burst.first_follows ? after(FIRST) : FIRST;
}

static bool fits(const packet *one)
{
    return size_of(one) <= sizeof queue - used;
}

static void insert(packet *place, const packet *head, const void *payload)
{
    memmove((uint8_t *)place + size_of(head), place, (uint8_t *)END - (uint8_t *)place);
    *place = *head;
    memcpy(place + 1, payload, head->len);
    used += size_of(head);
}

static void take_out(packet *each)
{
    const packet *next = after(each);
    used -= size_of(each);
    memmove(each, next, (uint8_t *)END - (uint8_t *)each);
}

static uint16_t beat(void)
{
    return (uint16_t)(mk_net_now() >> BEAT_BITS);
}

static uint16_t age(const packet *each)
{
    return beat() - each->ticket.since;
}

static bool is_for(const packet *each, const uint8_t *address)
{
    return memcmp(each->destination, address, LINKADDR_SIZE) == 0;
}

/* Whether a packet before `place` has that destination. */
static bool is_behind(const packet *place, const uint8_t *destination)
{
    packet *each = FIRST;
    while (each != place && !is_for(each, destination)) {
        each = after(each);
    }
    return each != place;
}

static bool has_key(const packet *each)
{
    if (!mk_net_joined || each->ticket.state == RETURNED) {
        return false;
    }
    return is_for(each, linkaddr_null.u8) ? mk_link_keyed_neighbour(&mk_net.link, 0) != NULL
                                          : mk_link_is_keyed(&mk_net.link, each->destination);
}

/* Asks the link for its destination. False if there is nothing to wait for. */
static bool request(const packet *each)
{
    if (is_for(each, linkaddr_null.u8)) {
        return has_key(each);
    }
    if (!mk_net_joined) {
        return !mk_net_is_held_up;
    }
    mk_link_request(&mk_net.link, each->destination);
    if (each->ticket.state == RETURNED) {
        return mk_link_is_doubted(&mk_net.link, each->destination);
    }
    return each->ticket.state != DOOMED && !is_for(each, linkaddr_node_addr.u8);
}

static void set_receiver(const packet *each)
{
    linkaddr_t receiver;
    memcpy(receiver.u8, each->destination, LINKADDR_SIZE);
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &receiver);
}

/* The callback may send, and so change the queue. */
static void fail(const packet *head, int status)
{
    set_receiver(head);
    if (status == MAC_TX_ERR) {
        mk_net_report_no_key();
    }
    mac_call_sent_callback(head->ticket.callback, head->ticket.argument, status, 0);
}

static void give_up(packet *each)
{
    packet head = *each;
    take_out(each);
    fail(&head, MAC_TX_ERR);
}

static void take_off(const ticket *its)
{
    in_flight = *its;
    if (in_flight.state == NEW) {
        in_flight.since = beat();
    }
    in_flight.state = RETURNED;
}

static bool seal(const packet *each)
{
    packetbuf_copyfrom(each + 1, each->len);
    packetbuf_set_attr(PACKETBUF_ATTR_MAX_MAC_TRANSMISSIONS, each->ticket.tries);
    set_receiver(each);
    return mk_net_seal();
}

static void seal_ahead(void)
{
    if (used > 0 && burst.followers < MOST_FOLLOWERS && has_key(FIRST) &&
        FIRST->ticket.state != DOOMED && mk_net_can_follow(FIRST->destination, FIRST->len) &&
        seal(FIRST)) {
        mk_net_follow();
        burst.first_follows = true;
        burst.followers++;
    }
}

/* The packet that was out has arrived, and its follower is on its way. */
static void pass_on(int transmissions)
{
    packet head = *FIRST;
    head.ticket = in_flight;
    take_off(&FIRST->ticket);
    take_out(FIRST);
    seal_ahead();
    set_receiver(&head);
    mac_call_sent_callback(head.ticket.callback, head.ticket.argument, MAC_TX_OK, transmissions);
}

static void packet_left(void *unused, int status, int transmissions)
{
    (void)unused;
    bool is_followed = burst.first_follows && status == MAC_TX_OK;
    burst.first_follows = false;
    if (is_followed) {
        pass_on(transmissions);
        return;
    }
    burst.followers = 0;

    size_t len = 0;
    bool is_back = mk_net_take_back(status, &len);
    packet head = {.ticket = in_flight, .len = (uint8_t)len};
    if (status == MAC_TX_NOACK) {
        mk_net_note_destination();
    }
    memcpy(head.destination, packetbuf_addr(PACKETBUF_ADDR_RECEIVER), LINKADDR_SIZE);
    bool waits = is_back && fits(&head);
    if (waits) {
        insert(FIRST, &head, (uint8_t *)packetbuf_hdrptr() + MK_LINK_PAYLOAD_OFFSET);
    }
    /* These go first, or an application that always has a next packet would starve them. */
    mk_net_send_own_frame();
    mk_net_waiting_serve();
    if (!waits) {
        set_receiver(&head);
        if (is_back) {
            mk_net_report_no_key();
            status = MAC_TX_ERR;
        }
        mac_call_sent_callback(head.ticket.callback, head.ticket.argument, status, transmissions);
    }
}

MK_NET_APART static void serve(void)
{
    for (packet *each = first_unsealed(); each != END;) {
        if (age(each) >= LONGEST_WAIT || !request(each)) {
            give_up(each);
            each = first_unsealed();
        } else if (has_key(each) && !is_behind(each, each->destination) &&
                   mk_net_can_send(each->len) && seal(each)) {
            take_off(&each->ticket);
            take_out(each);
            csma_driver.send(packet_left, NULL);
            each = first_unsealed();
        } else {
            each = after(each);
        }
    }
    seal_ahead();
}

static bool is_empty(void)
{
    return used == 0;
}

/* The rule is that of mk_link_unseal. An age may be up to a beat short. */
static void note(const mk_link_event *event)
{
    if (event->kind != MK_LINK_NEIGHBOUR_KEYED && event->kind != MK_LINK_NEIGHBOUR_LOST) {
        return;
    }
    for (packet *each = FIRST; each != END; each = after(each)) {
        if (each->ticket.state == RETURNED && is_for(each, event->peer)) {
            each->ticket.state = age(each) < BEATS(event->unheard) ? UNHEARD : DOOMED;
        }
    }
    mk_net_stir();
}

void mk_net_waiting_serve(void)
{
    if (services) {
        services->serve();
    }
}

bool mk_net_waiting_is_empty(void)
{
    return !services || services->is_empty();
}

void mk_net_waiting_note(const mk_link_event *event)
{
    if (services) {
        services->note(event);
    }
}

static bool make_room(const packet *newcomer)
{
    uint16_t patience = has_key(newcomer) ? RESUMPTION_TIME : HANDSHAKE_TIME;
    for (packet *each = first_unsealed(); each != END && !fits(newcomer);) {
        if (!has_key(each) && age(each) >= patience && !is_for(each, newcomer->destination)) {
            give_up(each);
            each = first_unsealed();
        } else {
            each = after(each);
        }
    }
    return fits(newcomer);
}

/* Making room calls senders back, who may use packetbuf: so the payload is copied out of it. */
MK_NET_APART static void hold(const ticket *its, const uint8_t *payload)
{
    struct {
        packet head;
        uint8_t payload[MK_LINK_MAX_PAYLOAD];
    } copy;
    packet *fresh = &copy.head;
    fresh->ticket = *its;
    memcpy(fresh->destination, packetbuf_addr(PACKETBUF_ADDR_RECEIVER), LINKADDR_SIZE);
    fresh->len = packetbuf_totlen();
    memcpy(copy.payload, payload, fresh->len);

    if (request(fresh) && make_room(fresh)) {
        insert(END, fresh, copy.payload);
    } else {
        fail(fresh, has_key(fresh) ? MAC_TX_QUEUE_FULL : MAC_TX_ERR);
    }
}

void mk_net_send(mac_callback_t callback, void *argument)
{
    static const MK_ROM struct services these = {serve, is_empty, note};
    packetbuf_attr_t tries = packetbuf_attr(PACKETBUF_ATTR_MAX_MAC_TRANSMISSIONS);
    ticket fresh = {callback, argument, beat(), MIN(tries, MOST_TRIES), NEW};
    const uint8_t *payload = packetbuf_hdrptr();

    services = &these;
    if (is_behind(END, packetbuf_addr(PACKETBUF_ADDR_RECEIVER)->u8) ||
        !mk_net_can_send(packetbuf_totlen())) {
        hold(&fresh, payload);
    } else if (mk_net_seal()) {
        take_off(&fresh);
        csma_driver.send(packet_left, NULL);
    } else {
        hold(&fresh, payload + MK_LINK_PAYLOAD_OFFSET);
    }
}

#endif
