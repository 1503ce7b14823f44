/*
 * An outsider, with the real ciphers and curves. It has recorded all that a pair sent while keying,
 * resuming and parting, and replays it with any change. That must deliver nothing, start no
 * handshake and leave the keys.
 */
#include <string.h>

#include "protocols/link/packet.h"
#include "rig.h"

#define MOST_RECORDED 128

static rig_node pair[2];
static rig_frame recorded[MOST_RECORDED];
static uint8_t recorded_count;

static struct {
    rig_node node;
    mk_link link;
    uint8_t neighbours[RIG_TABLE], eeprom[MK_STORE_SIZE];
} keyed[2];
static uint32_t keyed_at;

static void carry(int from, const rig_frame *frame)
{
    REQUIRE(recorded_count < MOST_RECORDED);
    recorded[recorded_count++] = *frame;
    rig_receive(&pair[!from], frame);
}

static void run_for(uint32_t milliseconds, bool recording)
{
    rig_frame frame;

    for (uint32_t start = rig_now; rig_now - start < milliseconds; rig_wait(pair, 2))
        for (int i = 0; i < 2; i++)
            while (rig_poll(&pair[i], &frame))
                recording ? carry(i, &frame) : rig_receive(&pair[!i], &frame);
}

static void part_and_return(void)
{
    const uint8_t goodbye = MK_SECURED_GOODBYE;
    rig_frame frame;

    REQUIRE(rig_say(&pair[0], &pair[1], &(script){&goodbye, 1}, 1, &frame));
    carry(0, &frame);
    run_for(1, true);
    mk_link_request(pair[1].link, pair[0].config.address);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    for (int i = 0; i < 2; i++) {
        rig_flash(&pair[i], rig_image(0, i));
        REQUIRE(rig_boot(&pair[i]) == MK_OK);
    }
    run_for(5000, true);
    REQUIRE(rig_boot(&pair[1]) == MK_OK);
    run_for(5000, true);
    part_and_return();
    run_for(60000, true);
    for (int i = 0; i < 4; i++) {
        rig_frame frame;

        REQUIRE(rig_seal(&pair[i % 2], i < 2 ? &pair[!i] : NULL, &frame));
        carry(i % 2, &frame);
    }
    for (int i = 0; i < 2; i++) {
        REQUIRE(pair[i].delivered == 2 && pair[i].handshakes == 3);
        keyed[i].node = pair[i];
        keyed[i].link = *pair[i].link;
        memcpy(keyed[i].neighbours, pair[i].neighbours, sizeof keyed[i].neighbours);
        memcpy(keyed[i].eeprom, pair[i].eeprom, MK_STORE_SIZE);
    }
    keyed_at = rig_now;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    script in = {bytes, len};
    rig_frame frame;

    rig_now = keyed_at;
    for (int i = 0; i < 2; i++) {
        pair[i] = keyed[i].node;
        *pair[i].link = keyed[i].link;
        memcpy(pair[i].neighbours, keyed[i].neighbours, sizeof keyed[i].neighbours);
        memcpy(pair[i].eeprom, keyed[i].eeprom, MK_STORE_SIZE);
    }
    while (in.left) {
        uint8_t choice = next(&in);

        frame = recorded[next(&in) % recorded_count];
        rig_alter(&frame, &in);
        rig_receive(&pair[choice & 1], &frame);
        if (choice & 2)
            run_for(choice * 16u, false);
    }
    run_for(5000, false);
    for (int i = 0; i < 2; i++) {
        REQUIRE(pair[i].delivered == keyed[i].node.delivered);
        REQUIRE(pair[i].handshakes == keyed[i].node.handshakes);
    }
    for (int i = 0; i < 2; i++) {
        REQUIRE(rig_seal(&pair[i], &pair[!i], &frame));
        rig_receive(&pair[!i], &frame);
        REQUIRE(pair[!i].delivered == keyed[!i].node.delivered + 1);
    }
    return 0;
}
