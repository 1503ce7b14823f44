/*
 * Only the master secret outlasts a boot. The keys also depend on a random boot id, so each boot
 * may count from 0, and nothing is written until the next handshake.
 */
#include <string.h>

#include "crypto/common/ct.h"
#include "protocols/link/credentials.h"
#include "protocols/link/random.h"
#include "protocols/link/workspace.h"
#include "protocols/revocation/in_force.h"
#include "protocols/uplink/parts.h"

/* In the first, it waits for the workspace. In the next three, it holds that. */
enum {
    UNREAD,
    STORING,
    RENEWING,
    LOADING,
    NO_KEYS,
    KEYS
};

/* In the workspace's buffer. */
typedef struct {
    uint8_t secret[MK_CONTEXT_SECRET_SIZE], salt[MK_CONTEXT_SALT_SIZE];
    uint8_t serial[2];
    uint8_t crc[MK_STORE_CRC_LEN];
} record;

/* In its curve context. */
typedef struct {
    mk_oscore_derivation derivation;
    uint8_t part, position; /* of the record, while it is written */
} scratch;

/* The record lies in two parts, each behind the longest list that a slot can hold. */
#define PART_SIZE (MK_LIST_SLOT_SIZE - sizeof(mk_list))

_Static_assert(sizeof(record) > PART_SIZE && sizeof(record) <= 2 * PART_SIZE, "it takes two");
_Static_assert(sizeof(scratch) <= sizeof((mk_ec_context *)0)->work, "the scratch fits");

const uint8_t mk_context_node_id[1] = {1};

static record *record_of(const mk_link *link)
{
    return (record *)(void *)mk_workspace_buffer(link);
}

static scratch *scratch_of(mk_link *link)
{
    return (scratch *)(void *)&mk_workspace_curve(link)->work;
}

static uint16_t part_at(uint8_t part)
{
    return mk_list_slot_at(part) + sizeof(mk_list);
}

static uint8_t part_len(uint8_t part)
{
    return part == 0 ? PART_SIZE : sizeof(record) - PART_SIZE;
}

static void make_crc(const record *stored, uint8_t crc[MK_STORE_CRC_LEN])
{
    uint32_t value = mk_store_crc(0, (const uint8_t *)stored, offsetof(record, crc));

    for (uint8_t i = 0; i < MK_STORE_CRC_LEN; i++, value >>= 8)
        crc[i] = (uint8_t)value;
}

bool mk_context_has_keys(const mk_uplink *uplink)
{
    return uplink->context.stage == KEYS;
}

bool mk_context_has_work(const mk_uplink *uplink)
{
    return uplink->context.stage < NO_KEYS;
}

/* A list that could not be stored cannot be searched. */
static void look_up(mk_uplink *uplink, const mk_link *link)
{
    uplink->context.revocations = link->list.count;
    if (mk_in_force_is_behind(link) || mk_in_force_revokes(link, uplink->context.serial)) {
        mk_wipe(&uplink->context.keys, sizeof uplink->context.keys);
        uplink->context.stage = NO_KEYS;
    }
}

void mk_context_review(mk_uplink *uplink, const mk_link *link)
{
    if (mk_context_has_keys(uplink) &&
        (uplink->context.revocations != link->list.count || mk_in_force_is_behind(link)))
        look_up(uplink, link);
}

static void begin(mk_uplink *uplink, mk_link *link, uint8_t stage)
{
    memset(scratch_of(link), 0, sizeof(scratch));
    uplink->context.serial = mk_body_get(record_of(link)->serial);
    uplink->context.stage = stage;
}

static void end(mk_uplink *uplink, mk_link *link, uint8_t stage)
{
    mk_wipe(record_of(link), sizeof(record));
    mk_wipe(scratch_of(link), sizeof(scratch));
    mk_workspace_give_back(link);
    uplink->context.stage = stage;
}

void mk_context_renew(mk_uplink *uplink, mk_link *link, uint16_t serial)
{
    record *fresh = record_of(link);

    mk_body_put(fresh->serial, serial);
    make_crc(fresh, fresh->crc);
    begin(uplink, link, STORING);
}

static void load(mk_uplink *uplink, mk_link *link)
{
    record *stored = record_of(link);
    uint8_t crc[MK_STORE_CRC_LEN];

    mk_link_random(link, uplink->context.boot_id, sizeof uplink->context.boot_id);
    mk_declassify(uplink->context.boot_id, sizeof uplink->context.boot_id);
    mk_workspace_take(link, MK_HOLDER_UPLINK);
    for (uint8_t part = 0; part < 2; part++)
        mk_store_read(MK_STORE(link), part_at(part), (uint8_t *)stored + part * PART_SIZE,
                      part_len(part));
    make_crc(stored, crc);
    mk_declassify(stored->serial, sizeof stored->serial);
    if (mk_ct_equal(crc, stored->crc, sizeof crc))
        begin(uplink, link, LOADING);
    else
        end(uplink, link, NO_KEYS);
    mk_wipe(crc, sizeof crc);
}

/* If a byte does not hold, the secret still serves until the next boot. */
static void store(mk_uplink *uplink, mk_link *link)
{
    scratch *s = scratch_of(link);
    const uint8_t *bytes = (const uint8_t *)record_of(link) + s->part * PART_SIZE;

    if (mk_store_put(MK_STORE(link), part_at(s->part), bytes, part_len(s->part), &s->position) ==
        MK_AGAIN)
        return;
    s->position = 0;
    if (++s->part == 2) {
        (void)mk_store_commit(MK_STORE(link));
        uplink->context.stage = RENEWING;
    }
}

static mk_uplink_news derive(mk_uplink *uplink, mk_link *link)
{
    const record *stored = record_of(link);
    const mk_oscore_inputs inputs = {
        .secret = {stored->secret, sizeof stored->secret},
        .salt = {stored->salt, sizeof stored->salt},
        .context = {uplink->context.boot_id, sizeof uplink->context.boot_id},
        .sender_id = MK_CONTEXT_NODE,
        .recipient_id = MK_CONTEXT_GATEWAY};
    bool is_new = uplink->context.stage == RENEWING;

    if (mk_oscore_derive(&scratch_of(link)->derivation, &uplink->context.keys, &inputs) == MK_AGAIN)
        return MK_UPLINK_WORKED;
    end(uplink, link, KEYS);
    look_up(uplink, link);
    return is_new ? MK_UPLINK_KEYED : MK_UPLINK_WORKED;
}

mk_uplink_news mk_context_step(mk_uplink *uplink, mk_link *link)
{
    if (uplink->context.stage > STORING)
        return derive(uplink, link);
    if (mk_store_is_busy(MK_STORE(link)))
        return MK_UPLINK_NOTHING;
    if (uplink->context.stage == STORING)
        store(uplink, link);
    else if (mk_workspace_is_free(link))
        load(uplink, link);
    else
        return MK_UPLINK_NOTHING;
    return MK_UPLINK_WORKED;
}

uint8_t mk_context_write_option(const mk_uplink *uplink, uint8_t *out, bool is_request)
{
    mk_oscore_option option = {.has_number = true, .number = uplink->context.next};

    if (is_request) {
        option.context = (mk_oscore_bytes){uplink->context.boot_id, MK_UPLINK_BOOT_ID_SIZE};
        option.kid = MK_CONTEXT_NODE;
    }
    return mk_oscore_write_option(out, &option);
}

/* At a thousand a second, the numbers would last for 34 years. */
void mk_context_seal(mk_uplink *uplink, const mk_oscore_number *request, uint8_t *text, uint8_t len)
{
    mk_oscore_number *next = &uplink->context.next;
    const mk_oscore_stamp own = {MK_CONTEXT_NODE, next}, theirs = {MK_CONTEXT_GATEWAY, request};

    mk_oscore_seal(&uplink->context.keys, request ? &theirs : &own, &own, text, len);
    for (uint8_t i = sizeof next->bytes; i > 0 && ++next->bytes[i - 1] == 0; i--) {
    }
}

void mk_context_write_opening(uint8_t text[MK_BODY_OPENING_SIZE], uint32_t clock)
{
    text[1] = MK_COAP_PAYLOAD;
    mk_body_put(text + 2, (uint16_t)(clock >> 16));
    mk_body_put(text + 4, (uint16_t)clock);
}
