/*
 * Two nodes in one program key a link and send a secured frame each way, with no operating system.
 * It runs on a PC, and on an ATmega128 with its console on UART0. docs/guide/library.md shows how
 * to build it. Real firmware has one node, a radio in place of `transmit`, and a timer in place of
 * `now`.
 */
#include <stdio.h>
#include <string.h>

#include <motekey/link.h>

#ifdef __AVR__
#include <avr/io.h>

static void print(const char *text)
{
    UBRR0L = 7; /* 57,600 baud at 7.3728 MHz */
    UCSR0B = _BV(TXEN0);
    while (*text) {
        UCSR0A = _BV(TXC0);
        UDR0 = *text++;
        loop_until_bit_is_set(UCSR0A, TXC0);
    }
}
#else
static void print(const char *text)
{
    fputs(text, stdout);
}
#endif

/*
 * These keys are published, so they protect nothing. A credential is the CBOR of
 * {2: address, 8: {1: {1: 2, 2: kid, -1: 1, -2: x, -3: y}}}; here the kid is the node's number.
 */
static const struct identity {
    uint8_t private_key[32];
    uint8_t credential[107];
} identities[2] = {
    {
        .private_key = "\x62\x71\x26\xf5\x5d\x57\x50\xa9\xcb\xcd\x70\x70\x08\x1d\x53\xb7"
                       "\xa1\xbb\x2f\x1e\x2e\x46\x50\x65\x23\x79\xd5\x4e\x79\xb3\x21\x95",
        .credential = "\xa2\x02\x77"
                      "02-00-00-00-00-00-00-01"
                      "\x08\xa1\x01\xa5\x01\x02\x02\x41\x01\x20\x01\x21\x58\x20"
                      "\x97\x2c\x03\x7d\x85\x1a\x9a\x15\x1f\xf8\x15\xf6\x50\xea\x13\xe9"
                      "\xd3\xae\x80\x3a\xb5\xfc\xb4\x50\x37\xa1\x09\x60\x61\x12\x85\xb8"
                      "\x22\x58\x20"
                      "\xe0\x77\x88\x2d\x8c\x27\x31\x51\xab\x97\x03\x55\x0a\x14\xcb\xba"
                      "\x84\xb4\x8f\x8d\x73\x12\x69\xb7\x49\xae\xad\x81\x82\x25\x90\xa8",
    },
    {
        .private_key = "\xbf\x93\x50\x27\x26\x48\x93\x8e\x73\xa8\x63\x1e\x46\x37\xfa\xfc"
                       "\xdc\x96\x6f\x65\x1a\x81\x04\xce\x01\x0a\x49\xb9\x1f\x8c\xb7\xc6",
        .credential = "\xa2\x02\x77"
                      "02-00-00-00-00-00-00-02"
                      "\x08\xa1\x01\xa5\x01\x02\x02\x41\x02\x20\x01\x21\x58\x20"
                      "\x7a\xd5\x81\xbe\x59\xa0\xc8\x03\x1e\xed\x62\x33\xc5\x5c\x0c\xb6"
                      "\x37\x59\xf9\x93\x7f\xfe\xfa\x6a\x2d\xa0\x3f\x96\x34\x6e\x9f\xcd"
                      "\x22\x58\x20"
                      "\x0f\x48\xa6\xf9\x0e\x4a\x1b\x47\x6d\xcd\x70\x53\x88\xd7\xe1\x4a"
                      "\x5d\x81\xa3\x3a\xe3\xe2\x4d\x5a\x3d\x12\x89\xcb\xaa\x1e\x77\x7d",
    },
};

static struct node {
    mk_link link;
    mk_link_config config;
    mk_link_neighbour neighbours[1];
    uint8_t buffer[MK_EDHOC_BUFFER_SIZE];
    uint8_t number;
    uint8_t sequence;
    bool has_sent;
    bool has_received;
} nodes[2];

static uint8_t frame[MK_LINK_MAX_FRAME];
static uint32_t now;

static struct node *other(const struct node *node)
{
    return &nodes[2 - node->number];
}

static void say(const struct node *node, const char *what, const char *detail)
{
    print(node->number == 1 ? "node 1 " : "node 2 ");
    print(what);
    print(detail);
    print("\n");
}

static mk_status give(uint8_t *out, size_t *len, const uint8_t *bytes, size_t size)
{
    if (size > *len)
        return MK_ERR_SPACE;
    memcpy(out, bytes, size);
    *len = size;
    return MK_OK;
}

static mk_status private_key(void *user, uint8_t *out, size_t len)
{
    const struct identity *own = &identities[((struct node *)user)->number - 1];

    return give(out, &len, own->private_key, sizeof own->private_key);
}

static mk_status credential(void *user, uint8_t *out, size_t *len)
{
    const struct identity *own = &identities[((struct node *)user)->number - 1];

    return give(out, len, own->credential, sizeof own->credential);
}

static mk_status peer_credential(void *user, const mk_edhoc_peer_id *id, uint8_t *out, size_t *len)
{
    struct node *trusted = other(user);

    if (id->index > 0 || id->len != 1 || id->value[0] != trusted->number)
        return MK_ERR_CREDENTIAL;
    return credential(trusted, out, len);
}

static void on_event(void *user, const mk_link_event *event)
{
    char name[MK_LINK_OUTCOME_NAME_SIZE];

    if (event->kind == MK_LINK_HANDSHAKE_END)
        say(user, "handshake: ", mk_link_outcome_name(name, event->outcome));
}

static mk_status start(struct node *node, uint8_t number)
{
    /* A real node needs a secret seed that differs at every boot: see <motekey/store.h>. */
    const uint8_t seed[MK_LINK_SEED_SIZE] = {number};
    mk_link_config *config = &node->config;

    node->number = number;
    config->user = node;
    config->private_key = private_key;
    config->credential = credential;
    config->peer_credential = peer_credential;
    config->event = on_event;
    config->suite = MK_EDHOC_SUITE_2;
    config->method = MK_EDHOC_METHOD_SIGNATURE;
    config->address[0] = 0x02;
    config->address[7] = number;
    config->pan_id = 0xabcd;
    config->admission_key = (const uint8_t *)"is published too";
    config->neighbours = node->neighbours;
    config->neighbour_count = sizeof node->neighbours / sizeof *node->neighbours;
    config->buffer = node->buffer;
    config->buffer_size = sizeof node->buffer;
    return mk_link_init(&node->link, config, seed, now);
}

/* What a node does with each frame from its radio. */
static void receive(struct node *node, size_t len)
{
    mk_link_data data;

    if (mk_link_receive(&node->link, frame, len, now, &data) != MK_OK || !data.payload)
        return;
    if (data.payload_len > 0 && data.payload[data.payload_len - 1] == '\0') {
        say(node, "received: ", (const char *)data.payload);
        node->has_received = true;
    }
}

static void transmit(struct node *node, size_t len)
{
    node->sequence++;
    receive(other(node), len);
}

static void send_greeting(struct node *node)
{
    static const char text[] = "hello";
    size_t len;

    memcpy(frame + MK_LINK_PAYLOAD_OFFSET, text, sizeof text);
    if (mk_link_seal(&node->link, frame, &len, other(node)->config.address, sizeof text,
                     node->sequence) == MK_OK) {
        node->has_sent = true;
        transmit(node, len);
    }
}

/* One pass of a node's main loop. */
static void run(struct node *node)
{
    size_t len;

    mk_link_step(&node->link, now);
    while ((len = mk_link_poll(&node->link, frame, node->sequence, now)) != 0)
        transmit(node, len);
    if (!node->has_sent && mk_link_is_keyed(&node->link, other(node)->config.address))
        send_greeting(node);
}

int main(void)
{
    if (start(&nodes[0], 1) != MK_OK || start(&nodes[1], 2) != MK_OK)
        return 1;
    while (!nodes[0].has_received || !nodes[1].has_received) {
        run(&nodes[0]);
        run(&nodes[1]);

        uint32_t first = mk_link_wait(&nodes[0].link, now);
        uint32_t second = mk_link_wait(&nodes[1].link, now);
        now += first < second ? first : second;
        if (now > 600000)
            return 1;
    }
    return 0;
}
