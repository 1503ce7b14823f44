/*
 * A node boots from a real image with any changes, linked with no_curves.c, and meets a sound one.
 * It never reads outside the store, even if the changes come with checksums that hold.
 */
#include "protocols/credentials/store_format.h"
#include "rig.h"

#include <string.h>

#define ROUNDS 16

static rig_node pair[2];
static uint8_t used[RIG_NETWORKS][2][MK_STORE_SIZE]; /* with records, an era and parked keys */
static bool any_checksum;

int __real_mk_store_is_whole(const mk_store *store, uint16_t offset, uint16_t len);

int __wrap_mk_store_is_whole(const mk_store *store, uint16_t offset, uint16_t len)
{
    return __real_mk_store_is_whole(store, offset, len) || (any_checksum && store->user == pair);
}

static void advance_seed(rig_node *node)
{
    mk_store_advance advance;
    uint8_t seed[MK_STORE_SEED_LEN];
    mk_status status = mk_store_seed_begin(&node->store, &advance);

    while (status == MK_AGAIN) {
        REQUIRE(advance.offset >= MK_STORE_SLOTS_AT && advance.offset < MK_STORE_RECORDS_AT);
        node->eeprom[advance.offset] = advance.value;
        status = mk_store_seed_step(&node->store, &advance, seed);
    }
}

static void meet(void)
{
    rig_frame frame;

    for (unsigned round = 0; round < ROUNDS; round++, rig_wait(pair, 2))
        for (int i = 0; i < 2; i++)
            while (rig_poll(&pair[i], &frame))
                rig_receive(&pair[!i], &frame);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    for (uint8_t network = 0; network < RIG_NETWORKS; network++) {
        for (int i = 0; i < 2; i++) {
            rig_flash(&pair[i], rig_image(network, i));
            REQUIRE(rig_boot(&pair[i]) == MK_OK);
        }
        meet();
        REQUIRE(rig_is_keyed(pair));
        for (int i = 0; i < 2; i++)
            memcpy(used[network][i], pair[i].eeprom, MK_STORE_SIZE);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    script in = {bytes, len};
    uint8_t choice = next(&in);

    rig_now = 0;
    any_checksum = choice & 0x80;
    for (int i = 0; i < 2; i++)
        rig_flash(&pair[i], choice & 0x40 ? used[choice % RIG_NETWORKS][i] : rig_image(choice, i));
    while (in.left) {
        unsigned at = next(&in) * 16u;

        at += next(&in) % 16;
        for (uint8_t run = next(&in) % 8 + 1; run; run--)
            pair[0].eeprom[at++ % MK_STORE_SIZE] ^= next(&in);
    }
    advance_seed(&pair[0]);
    if (rig_boot(&pair[0]) != MK_OK) {
        REQUIRE(len > 1 || any_checksum);
        return 0;
    }
    REQUIRE(rig_boot(&pair[1]) == MK_OK);
    meet();
    return 0;
}
