/*
 * A whole ATmega128 node with no operating system. It takes its certificate, keys and seed from the
 * EEPROM that `motekey flash` wrote, keys its neighbours, greets each, and follows revocations.
 * docs/guide/library.md shows how to build it. The drivers behind board.h are yours.
 */
#include <avr/eeprom.h>
#include <string.h>

#include <motekey/link.h>
#include <motekey/store.h>

#include "board.h"

#define NEIGHBOURS 8

/* The library has this table if it was installed for an authority. */
extern const mk_edhoc_authority_table mk_edhoc_authority;

static mk_link link;
static mk_link_config config;
static mk_link_neighbour neighbours[NEIGHBOURS];
static uint8_t buffer[MK_EDHOC_CERTIFIED_BUFFER_SIZE];
static mk_store_identity identity;

static uint8_t frame[MK_LINK_MAX_FRAME], sequence;
static uint8_t newcomer[MK_LINK_ADDRESS_SIZE];
static bool has_newcomer;

static void store_read(void *user, uint16_t offset, uint8_t *out, size_t len)
{
    (void)user;
    eeprom_read_block(out, (const void *)offset, len);
}

static void store_write(void *user, uint16_t offset, uint8_t value)
{
    (void)user;
    eeprom_write_byte((uint8_t *)offset, value);
}

static bool store_busy(void *user)
{
    (void)user;
    return !eeprom_is_ready();
}

static bool store_commit(void *user)
{
    (void)user;
    eeprom_busy_wait();
    return true;
}

static const mk_store store = {
    .read = store_read, .write = store_write, .busy = store_busy, .commit = store_commit};

/* The link asks for these three each time that it needs them, so they take no RAM. */
static mk_status copy(mk_store_span span, uint8_t *out, size_t *len)
{
    if (span.len > *len)
        return MK_ERR_SPACE;
    store_read(NULL, span.offset, out, *len = span.len);
    return MK_OK;
}

static mk_status private_key(void *user, uint8_t *out, size_t len)
{
    (void)user;
    return len == identity.private_key.len ? copy(identity.private_key, out, &len) : MK_ERR_NO_KEY;
}

static mk_status authority_key(void *user, uint8_t *out, size_t len)
{
    (void)user;
    return len == identity.authority.len ? copy(identity.authority, out, &len) : MK_ERR_NO_KEY;
}

static mk_status certificate(void *user, uint8_t *out, size_t *len)
{
    (void)user;
    return copy(identity.credential, out, len);
}

/* A callback may not send, so it leaves a note for the main loop. */
static void on_event(void *user, const mk_link_event *event)
{
    char cause[MK_LINK_OUTCOME_NAME_SIZE];

    (void)user;
    if (event->kind == MK_LINK_NEIGHBOUR_KEYED) {
        memcpy(newcomer, event->peer, sizeof newcomer);
        has_newcomer = true;
    } else if (event->kind == MK_LINK_NEIGHBOUR_LOST || event->kind == MK_LINK_NEIGHBOUR_REFUSED) {
        board_print(mk_link_outcome_name(cause, event->outcome));
    }
}

/* Not inlined, so that the seeds leave the stack before the first handshake. */
__attribute__((noinline)) static mk_status join(void)
{
    mk_store_advance advance;
    uint8_t seed[MK_STORE_SEED_LEN];
    mk_status status = mk_store_find_identity(&store, &identity);

    if (status != MK_OK)
        return status;
    if (identity.suite != mk_edhoc_suite_id(MK_EDHOC_SUITE_2))
        return MK_ERR_UNSUPPORTED;
    config.suite = MK_EDHOC_SUITE_2;
    config.method = identity.method;
    config.pan_id = identity.pan_id;
    memcpy(config.address, identity.address, sizeof config.address);
    config.private_key = private_key;
    config.credential = certificate;
    config.authority_key = authority_key;
    config.authority_table = &mk_edhoc_authority;
    config.store = &store;
    config.event = on_event;
    config.neighbours = neighbours;
    config.neighbour_count = NEIGHBOURS;
    config.buffer = buffer;
    config.buffer_size = sizeof buffer;

    /* This boot's seed comes only once the next one is safely stored. */
    status = mk_store_seed_begin(&store, &advance);
    while (status == MK_AGAIN) {
        store_write(NULL, advance.offset, advance.value);
        eeprom_busy_wait();
        status = mk_store_seed_step(&store, &advance, seed);
    }
    if (status == MK_OK)
        status = mk_link_init(&link, &config, seed, board_now());
    for (volatile uint8_t *byte = seed; byte < seed + sizeof seed; byte++)
        *byte = 0;
    return status;
}

static void greet(const uint8_t *address)
{
    static const char text[] = "hello";
    size_t len;

    memcpy(frame + MK_LINK_PAYLOAD_OFFSET, text, sizeof text);
    if (mk_link_seal(&link, frame, &len, address, sizeof text, sequence++) == MK_OK)
        board_send(frame, len);
}

static void receive(void)
{
    mk_link_data data;
    size_t len = board_receive(frame, sizeof frame);

    if (len && mk_link_receive(&link, frame, len, board_now(), &data) == MK_OK && data.payload &&
        data.payload_len && data.payload[data.payload_len - 1] == '\0')
        board_print((const char *)data.payload);
}

int main(void)
{
    size_t len;

    board_init();
    if (join() != MK_OK) {
        board_print("not joining");
        for (;;)
            board_sleep(UINT32_MAX);
    }
    board_radio_on(config.pan_id, config.address);
    for (;;) {
        receive();
        while ((len = mk_link_poll(&link, frame, sequence, board_now())) != 0) {
            board_send(frame, len);
            sequence++;
        }
        if (has_newcomer) {
            has_newcomer = false;
            greet(newcomer);
        }
        if (!mk_link_step(&link, board_now()))
            board_sleep(mk_link_wait(&link, board_now()));
    }
}
