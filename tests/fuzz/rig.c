#include "rig.h"

#include <string.h>

#include "protocols/credentials/store_format.h"
#include "protocols/link/keys.h"
#include "protocols/link/neighbours.h"

#define LONGEST_WAIT 16000
#define MOST_STEPS   10000 /* far more than a whole handshake has */

uint32_t rig_now;

const uint8_t *rig_image(uint8_t network, int node)
{
    static uint8_t images[RIG_NETWORKS][RIG_NODES][MK_STORE_SIZE];
    static bool loaded;

    if (!loaded) {
        FILE *file = fopen(getenv("FUZZ_IMAGES"), "rb");

        REQUIRE(file);
        REQUIRE(fread(images, sizeof images, 1, file) == 1);
        fclose(file);
        loaded = true;
    }
    return images[network % RIG_NETWORKS][node];
}

static void read_eeprom(void *user, uint16_t offset, uint8_t *out, size_t len)
{
    REQUIRE(offset + len <= MK_STORE_SIZE);
    memcpy(out, ((rig_node *)user)->eeprom + offset, len);
}

static void write_eeprom(void *user, uint16_t offset, uint8_t value)
{
    REQUIRE(offset > mk_store_records_end(&((rig_node *)user)->store) && offset < MK_STORE_SIZE);
    ((rig_node *)user)->eeprom[offset] = value;
}

static bool never(void *user)
{
    return !user;
}

static bool always(void *user)
{
    return user;
}

static void on_event(void *user, const mk_link_event *event)
{
    rig_node *node = user;

    if (event->kind == MK_LINK_HANDSHAKE_START || event->kind == MK_LINK_HANDSHAKE_END) {
        REQUIRE(node->shaking == (event->kind == MK_LINK_HANDSHAKE_END));
        node->shaking = !node->shaking;
        node->handshakes += node->shaking;
    }
}

void rig_flash(rig_node *node, const uint8_t *image)
{
    if (!node->link) {
        node->link = malloc(sizeof *node->link);
        node->neighbours = malloc(RIG_TABLE);
        node->eeprom = malloc(MK_STORE_SIZE);
    }
    memcpy(node->eeprom, image, MK_STORE_SIZE);
    node->store = (mk_store){read_eeprom, node, write_eeprom, never, always};
    node->sequence = node->boots = 0;
    node->handshakes = node->delivered = 0;
}

/* The least that the link takes. */
static size_t buffer_size(const mk_edhoc_suite *suite, bool certified)
{
    if (!certified)
        return MK_EDHOC_BUFFER_SIZE;
    return suite == MK_EDHOC_SUITE_TED127 ? MK_EDHOC_TED127_BUFFER_SIZE
                                          : MK_EDHOC_CERTIFIED_BUFFER_SIZE;
}

mk_status rig_boot(rig_node *node)
{
    const mk_edhoc_suite *const suites[] = {MK_EDHOC_SUITE_2, MK_EDHOC_SUITE_OPF160,
                                            MK_EDHOC_SUITE_TED127};
    mk_link_config *config = &node->config;

    *config = (mk_link_config){.user = node,
                               .event = on_event,
                               .neighbours = node->neighbours,
                               .neighbour_count = RIG_SLOTS,
                               .table_size = RIG_TABLE};

    mk_status status = mk_link_configure(config, &node->store, suites, 3);
    if (status != MK_OK)
        return status;
    config->buffer_size = buffer_size(config->suite, config->stored.authority.len != 0);
    free(node->buffer);
    config->buffer = node->buffer = calloc(1, config->buffer_size);
    node->shaking = false;

    const uint8_t seed[MK_LINK_SEED_SIZE] = {config->address[7], node->boots++};
    return mk_link_init(node->link, &node->config, seed, rig_now);
}

bool rig_poll(rig_node *node, rig_frame *frame)
{
    uint8_t made[MK_LINK_MAX_FRAME];

    for (unsigned steps = 0;; steps++) {
        size_t len = mk_link_poll(node->link, made, node->sequence, rig_now);

        REQUIRE(len <= sizeof made && steps < MOST_STEPS);
        if (len) {
            *frame = (rig_frame){.len = (uint8_t)len};
            memcpy(frame->bytes, made, len);
            node->sequence++;
            return true;
        }
        if (!mk_link_step(node->link, rig_now))
            return false;
    }
}

bool rig_seal(rig_node *node, const rig_node *to, rig_frame *frame)
{
    size_t len;

    *frame = (rig_frame){0};
    mk_link_seal(node->link, frame->bytes, &len, to ? to->config.address : NULL, 5,
                 node->sequence++);
    frame->len = (uint8_t)len;
    return len;
}

bool rig_say(rig_node *node, const rig_node *to, script *in, uint8_t len, rig_frame *frame)
{
    mk_link_slot *peer = mk_neighbours_find(node->link, to->config.address);

    *frame = (rig_frame){0};
    for (uint8_t i = 0; i < len; i++)
        frame->bytes[MK_SECURED_OFFSET + i] = next(in);
    if (peer && mk_neighbour_has_key(peer))
        frame->len = (uint8_t)mk_keys_seal_own(node->link, peer, frame->bytes, len, 0);
    return frame->len;
}

void rig_receive(rig_node *node, const rig_frame *frame)
{
    uint8_t *copy = memcpy(malloc(frame->len), frame->bytes, frame->len);
    mk_link_data data;

    (void)mk_link_would_take(node->link, copy, frame->len);
    mk_status status = mk_link_receive(node->link, copy, frame->len, rig_now, &data);

    if (data.payload) {
        REQUIRE(status == MK_OK && lies_in(data.payload, data.payload_len, copy, frame->len));
        node->delivered++;
    }
    free(copy);
}

void rig_wait(const rig_node *nodes, int count)
{
    uint32_t least = LONGEST_WAIT;

    while (count--) {
        uint32_t wait = mk_link_wait(nodes[count].link, rig_now);

        REQUIRE(wait <= LONGEST_WAIT);
        least = wait < least ? wait : least;
    }
    rig_now += least;
}

bool rig_is_keyed(const rig_node pair[2])
{
    return mk_link_is_keyed(pair[0].link, pair[1].config.address) &&
           mk_link_is_keyed(pair[1].link, pair[0].config.address);
}

void rig_alter(rig_frame *frame, script *in)
{
    frame->len = (uint8_t)(frame->len + next(in)) % (sizeof frame->bytes + 1);
    for (uint8_t changes = next(in) % 16; changes; changes--) {
        uint8_t at = next(in) % sizeof frame->bytes;

        frame->bytes[at] ^= next(in);
    }
}
