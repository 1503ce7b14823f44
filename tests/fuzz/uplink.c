/*
 * A node's uplink, fed by a relay that repeats and invents bodies, and by a gateway that seals
 * anything. Only what that gateway sealed counts, each command once and in time, and no sequence
 * number serves twice. The workspace always comes back.
 */
#include <string.h>

#include "protocols/credentials/store_format.h"
#include "protocols/link/workspace.h"
#include "protocols/uplink/uplink.h"
#include "rig.h"

#define LONGEST_BODY 83
#define KEPT         4

typedef struct {
    uint8_t len, bytes[LONGEST_BODY];
} body;

static const uint8_t stored[26] = {1, 2, 3, [25] = 9}, node_id[1] = {1};

static rig_node node;
static mk_uplink uplink;
static uint32_t seconds;

static mk_oscore_keys keys; /* the gateway's */
static body kept[KEPT], last_sent;
static int last_number, last_command, request_from;

static void store_secret(void)
{
    uint8_t record[30];
    uint32_t crc = mk_store_crc(0, stored, sizeof stored);

    memcpy(record, stored, sizeof stored);
    for (int i = 0; i < 4; i++)
        record[26 + i] = (uint8_t)(crc >> 8 * i);
    memcpy(node.eeprom + 3380, record, 20);
    memcpy(node.eeprom + 3780, record + 20, 10);
}

static void work(void)
{
    for (int steps = 0; mk_link_step(node.link, rig_now) || mk_uplink_step(&uplink, node.link);)
        REQUIRE(++steps < 10000);
}

static void derive(void)
{
    const mk_oscore_inputs inputs = {
        {stored, 16}, {stored + 16, 8}, {uplink.context.boot_id, 8}, {node_id, 0}, {node_id, 1}};
    mk_oscore_derivation derivation = {0};

    while (mk_oscore_derive(&derivation, &keys, &inputs) == MK_AGAIN) {
    }
}

static void send(script *in)
{
    uint8_t *out = malloc(MK_UPLINK_MAX_BODY), *end;
    uint8_t len = mk_uplink_poll(&uplink, node.link, out, seconds);

    if (!len && (end = mk_uplink_begin_request(&uplink, out, seconds)) != NULL) {
        memset(end, 7, 2 + MK_UPLINK_MAX_PAYLOAD);
        len = mk_uplink_seal_request(&uplink, out, MK_UPLINK_MESSAGE, end + 2 + next(in) % 41);
    }
    REQUIRE(len <= MK_UPLINK_MAX_BODY);
    if (len && out[0] < 0x60) {
        mk_oscore_option option;

        REQUIRE(mk_oscore_read_option(&option, out + (out[0] < 0x40 ? 1 : 3), out[0] & 0x1f));

        int number = option.number.bytes[3] << 8 | option.number.bytes[4];
        REQUIRE(number > last_number);
        last_number = number;
        if (out[0] < 0x40 && request_from < 0)
            request_from = number;
    }
    if (len) {
        memcpy(last_sent.bytes, out, last_sent.len = len);
        mk_uplink_note_sent(&uplink, node.link, out, next(in));
    }
    free(out);
}

static bool was_sealed(const body *given)
{
    for (int i = 0; i < KEPT; i++)
        if (kept[i].len == given->len && !memcmp(kept[i].bytes, given->bytes, given->len))
            return true;
    return false;
}

static void receive(const body *given)
{
    uint8_t *copy = memcpy(malloc(given->len), given->bytes, given->len);
    mk_uplink_command command;
    mk_uplink_news news =
        mk_uplink_receive(&uplink, node.link, copy, given->len, seconds, &command);

    if (news == MK_UPLINK_COMMAND) {
        uint32_t deadline = (uint32_t)command.bytes[-2] << 8 | command.bytes[-1];

        REQUIRE(was_sealed(given) && lies_in(command.bytes, command.len, copy, given->len));
        REQUIRE(command.len <= MK_UPLINK_MAX_PAYLOAD && given->bytes[2] > last_command);
        REQUIRE(seconds < deadline && deadline <= seconds + 60);
        last_command = given->bytes[2];
    } else if (news == MK_UPLINK_CONFIRMED) {
        REQUIRE(was_sealed(given) && request_from >= 0);
        REQUIRE((given->bytes[1] << 8 | given->bytes[2]) >= request_from);
        request_from = -1;
    }
    free(copy);
}

static void seal_command(body *out, script *in)
{
    mk_oscore_number number = {{0, 0, 0, 0, next(in)}};
    const mk_oscore_stamp stamp = {{node_id, 0}, &number};
    uint32_t deadline = seconds + next(in) - 10;
    uint8_t len = (uint8_t)((6 + next(in)) % 72), code = 2 ^ next(in);

    *out = (body){3 + len + MK_OSCORE_TAG_SIZE,
                  {0x22, 0x09, number.bytes[4], code, 0xff, (uint8_t)(deadline >> 24),
                   (uint8_t)(deadline >> 16), (uint8_t)(deadline >> 8), (uint8_t)deadline}};
    mk_oscore_seal(&keys, &stamp, &stamp, out->bytes + 3, len);
}

static void seal_confirmation(body *out, script *in)
{
    int token = last_number - next(in);
    mk_oscore_number number = {{0, 0, 0, (uint8_t)(token >> 8), (uint8_t)token}};
    const mk_oscore_stamp stamp = {{node_id, 1}, &number};

    *out = (body){12, {0x40, number.bytes[3], number.bytes[4], 0x44 ^ next(in)}};
    mk_oscore_seal(&keys, &stamp, &stamp, out->bytes + 3, 1);
}

/* It has the id of the node's last body, and that one's message or the next. */
static void make_piece(body *out, script *in)
{
    *out = last_sent;
    out->bytes[3] += next(in) % 2;
    out->len = (uint8_t)(8 + next(in) % (LONGEST_BODY - 7));
    for (int i = 4; i < out->len; i++)
        out->bytes[i] = next(in);
}

static void act(script *in)
{
    uint8_t deed = next(in);
    body *slot = &kept[deed / 8 % KEPT], made = *slot;

    switch (deed % 8) {
    case 0:
        send(in);
        return;
    case 1:
        for (int left = next(in); left >= 0; left--, seconds++)
            mk_uplink_tick(&uplink, node.link, 3, false);
        return;
    case 2:
        seal_command(slot, in);
        return;
    case 3:
        seal_confirmation(slot, in);
        return;
    case 4:
        break;
    case 5:
        made.bytes[next(in) % LONGEST_BODY] ^= next(in);
        made.len = (uint8_t)((made.len + next(in)) % (LONGEST_BODY + 1));
        break;
    case 6:
        made = (body){1, {0x60}};
        break;
    default:
        make_piece(&made, in);
    }
    receive(&made);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    static const uint8_t certified[] = {0, 1, 2, 4};
    script in = {bytes, len};
    uint8_t setting = next(&in);

    rig_flash(&node, rig_image(certified[setting / 2 % 4], 1));
    if (setting % 2)
        store_secret();
    REQUIRE(rig_boot(&node) == MK_OK);
    memset(&uplink, 0, sizeof uplink);
    memset(kept, 0, sizeof kept);
    last_sent = kept[0];
    last_number = last_command = request_from = -1;
    seconds = 0;
    work();
    derive();
    for (int deeds = 0; in.left && deeds < 200; deeds++) {
        act(&in);
        work();
    }
    for (int left = UINT8_MAX; left > 0; left--)
        mk_uplink_tick(&uplink, node.link, UINT8_MAX, true);
    work();
    REQUIRE(mk_workspace_is_free(node.link));
    return 0;
}
