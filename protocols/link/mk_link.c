/* The entry points of <motekey/link.h>. They share the work out, and no other file calls them. */
#include <motekey/link.h>

#include <string.h>

#include <motekey/options.h>

#include "crypto/common/ct.h"
#include "crypto/common/size.h"
#include "protocols/link/acceptance.h"
#include "protocols/link/beacons.h"
#include "protocols/link/broadcast.h"
#include "protocols/link/control.h"
#include "protocols/link/credentials.h"
#include "protocols/link/discovery.h"
#include "protocols/link/edhoc.h"
#include "protocols/link/events.h"
#include "protocols/link/eviction.h"
#include "protocols/link/hello.h"
#include "protocols/link/ieee802154.h"
#include "protocols/link/keying.h"
#include "protocols/link/keys.h"
#include "protocols/link/neighbours.h"
#include "protocols/link/offers.h"
#include "protocols/link/pace.h"
#include "protocols/link/parts.h"
#include "protocols/link/preview.h"
#include "protocols/link/random.h"
#include "protocols/link/rations.h"
#include "protocols/link/records.h"
#include "protocols/link/reply.h"
#include "protocols/link/session.h"
#include "protocols/link/settings.h"
#include "protocols/link/transport.h"
#include "protocols/link/upkeep.h"
#include "protocols/link/vault.h"
#include "protocols/revocation/in_force.h"
#include "protocols/revocation/spread.h"

/* A little over the ATmega128's time for a byte of EEPROM. */
#define STORE_MS 9

static bool is_complete(const mk_link *link)
{
    const mk_link_config *config = MK_SETTINGS(link);
    bool has_identity = MK_IDENTITY(link)->stored.credential.len
                            ? !!config->store
                            : MK_ANY_CONFIG && config->private_key && config->credential;

    return has_identity && MK_IDENTITY(link)->suite && config->neighbours && config->buffer &&
           config->buffer_size >= MK_EDHOC_BUFFER_SIZE;
}

mk_status mk_link_init(mk_link *link, const mk_link_config *config,
                       const uint8_t seed[MK_LINK_SEED_SIZE], uint32_t now)
{
    mk_layout layout;

    mk_wipe(link, sizeof *link);
#if MK_ANY_CONFIG
    link->config = config;
#endif
    if (!config || config != MK_SETTINGS(link) || !seed || !is_complete(link))
        return MK_ERR_ARGUMENT;
    if (!MK_CONF_LINK_STORE && MK_SETTINGS(link)->store)
        return MK_ERR_UNSUPPORTED;
    mk_layout_make(&layout, link);
    if (!layout.links)
        return MK_ERR_ARGUMENT;
    link->now = now;
    mk_neighbours_init(link, &layout);
    mk_vault_init(link, &layout);
    if (MK_CONF_LINK_STORE) {
        mk_records_init(link, &layout);
        mk_in_force_init(link);
    }
    if (!mk_in_force_has_stored_key(link) && !MK_SETTINGS(link)->admission_key)
        return MK_ERR_NO_KEY;

    mk_status status = mk_link_edhoc_init(link);
    if (status != MK_OK)
        return status;
    if (mk_credentials_are_certificates(link) && !mk_in_force_has_stored_key(link))
        return MK_ERR_NO_KEY;
    mk_link_random_init(link, seed);
    mk_rations_init(link);
    mk_pace_init(link);
    mk_parts_init(link);
    mk_keying_init(link);
    mk_discovery_init(link);
    mk_acceptance_init(link);
    mk_offers_init(link);
    mk_hello_init(link);
    mk_upkeep_init(link);
    return MK_OK;
}

void mk_link_request(mk_link *link, const uint8_t address[MK_LINK_ADDRESS_SIZE])
{
    const mk_link_slot *peer = mk_neighbours_find(link, address);

    if (peer ? !mk_neighbour_is_keyed(peer) || mk_neighbour_is(peer, MK_NEIGHBOUR_DOUBTED) ||
                   peer == link->eviction.leaving
             : memcmp(address, MK_IDENTITY(link)->address, MK_LINK_ADDRESS_SIZE) != 0)
        mk_neighbours_want(link, address);
}

mk_status mk_link_seal(mk_link *link, uint8_t *frame, size_t *frame_len, const uint8_t *destination,
                       size_t payload_len, uint8_t sequence)
{
    uint8_t len = (uint8_t)payload_len;

    *frame_len = 0;
    if (payload_len > MK_LINK_MAX_PAYLOAD)
        return MK_ERR_SPACE;
    if (destination) {
        mk_link_slot *peer = mk_neighbours_find(link, destination);

        if (peer && mk_neighbour_has_key(peer) && peer != link->eviction.leaving &&
            !mk_session_is_resuming(link, peer))
            *frame_len = mk_keys_seal_data(link, peer, frame, len, sequence);
        if (*frame_len)
            mk_neighbour_count_traffic(peer);
        mk_link_request(link, destination);
    } else if (link->table.links) {
        *frame_len = mk_broadcast_seal(link, frame, len, sequence);
    }
    if (!*frame_len) {
        mk_events_count_failure(link, MK_ERR_NO_KEY);
        return MK_ERR_NO_KEY;
    }
    mk_events_count_sent(link);
    return MK_OK;
}

void mk_link_note_busy_channel(mk_link *link, uint8_t times, uint32_t now)
{
    link->now = now;
    mk_pace_note_busy_channel(link, times);
}

void mk_link_note_acknowledgement(mk_link *link)
{
    mk_beacons_note_company(link);
}

/* A made-up name draws such an offer. Replies, which come at any time, must not put beacons off. */
void mk_link_note_vain_search(mk_link *link, const uint8_t *frame, uint32_t now)
{
    link->now = now;
    if (mk_packet_is_offer_to_stranger(frame)) {
        mk_rations_charge_long_train(link);
        mk_pace_pause(link);
    }
}

/* Its first frame under a resumed key ends the state DOUBTED, before the event comes. */
bool mk_link_is_doubted(const mk_link *link, const uint8_t address[MK_LINK_ADDRESS_SIZE])
{
    const mk_link_slot *peer = mk_neighbours_find(link, address);

    return peer && mk_neighbour_is_keyed(peer) &&
           (mk_neighbour_is(peer, MK_NEIGHBOUR_DOUBTED) || mk_session_replaces_key(link, peer));
}

mk_status mk_link_unseal(mk_link *link, uint8_t *frame, size_t frame_len, size_t *payload_len,
                         uint32_t now)
{
    uint8_t address[MK_LINK_ADDRESS_SIZE];

    link->now = now;
    *payload_len = frame_len - MK_LINK_PAYLOAD_OFFSET - MK_LINK_MIC_SIZE;
    if (*payload_len > MK_LINK_MAX_PAYLOAD)
        return MK_ERR_STATE;
    mk_link_read_address(address, frame + MK_FRAME_DESTINATION_AT);

    if (mk_link_is_doubted(link, address)) {
        const mk_link_slot *peer = mk_neighbours_find(link, address);

        mk_neighbours_want(link, address);
        /* What the coming event says of unheard frames does not hold under its own key. */
        if (!mk_session_is_confirming(link, peer) &&
            mk_keys_unseal_data(link, peer, frame, (uint8_t)*payload_len))
            return MK_OK;
    } else {
        mk_beacons_seek(link);
    }
    return MK_ERR_STATE;
}

bool mk_link_would_take(const mk_link *link, const uint8_t *frame, size_t frame_len)
{
    uint8_t address[MK_LINK_ADDRESS_SIZE];

    if (frame_len <= MK_LINK_UNICAST_HEADER_SIZE || !(frame[0] & MK_FRAME_SECURED))
        return true;
    mk_link_read_address(address, frame + MK_LINK_UNICAST_HEADER_SIZE - MK_LINK_ADDRESS_SIZE);

    const mk_link_slot *peer = mk_neighbours_find(link, address);
    if (!peer || !mk_neighbour_has_key(peer) ||
        (peer == link->eviction.leaving && link->eviction.stage == MK_EVICTION_CLOSED))
        return false;
    /* Until it shows that it has heard us, it may go back to a key from before our reboot. */
    return !mk_link_holds_data(frame) ||
           (mk_keys_expect_data(link, peer) &&
            (mk_neighbour_is_keyed(peer) || mk_hello_is_acknowledged(peer)));
}

/* A type that this release does not know is passed over. */
static void dispatch_secured(mk_link *link, mk_link_slot *peer, const uint8_t *packet, uint8_t len,
                             bool outdated)
{
    uint8_t type = packet[0];

    mk_declassify(&type, sizeof type); /* the rest may hold keys */
    switch (type) {
    case MK_SECURED_HELLO:
        /* One under a replaced key may hold the broadcast key of an earlier boot. */
        if (!outdated)
            mk_hello_receive(link, peer, packet, len);
        break;
    case MK_SECURED_HAVE:
    case MK_SECURED_HAVE_TOO:
    case MK_SECURED_WANT:
    case MK_SECURED_PIECE:
        if (MK_CONF_LINK_STORE)
            mk_spread_receive(link, peer, packet, len);
        break;
    case MK_SECURED_GOODBYE:
    case MK_SECURED_GOODBYE_TOO:
        if (!outdated)
            mk_eviction_receive(link, peer, type);
        break;
    }
}

static MK_ONE_FRAME mk_status receive_secured(mk_link *link, const mk_link_header *header,
                                              uint8_t *frame, mk_link_data *data)
{
    mk_link_slot *peer = mk_neighbours_find(link, header->source);
    uint8_t *payload = frame + header->size;
    mk_status status = MK_ERR_NO_KEY;
    bool outdated = false;

    if (!peer || !mk_neighbour_has_key(peer)) {
        mk_discovery_hint(link, header->source,
                          header->broadcast ? MK_HINT_OVERHEARD : MK_HINT_ADDRESSED);
    } else if (header->broadcast) {
        status = mk_broadcast_open(link, peer, header, frame);
    } else {
        status = mk_keys_open(link, peer, header, frame, &outdated);
        if (status == MK_OK) {
            mk_neighbour_reassure(peer);
            mk_beacons_note_company(link);
        }
        if (status == MK_OK && header->key_index == MK_LINK_DATA_INDEX) {
            mk_neighbour_count_traffic(peer);
            if (peer == link->eviction.leaving)
                mk_keying_note_heard(link);
        }
    }

    if (status != MK_OK) {
        mk_events_count_failure(link, status);
    } else if (header->key_index != MK_LINK_OWN_INDEX) {
        mk_declassify(payload, header->payload_len); /* from here it is the application's */
        mk_events_count_delivered(link);
        memcpy(data->source, header->source, MK_LINK_ADDRESS_SIZE);
        data->broadcast = header->broadcast;
        data->payload = payload;
        data->payload_len = header->payload_len;
    } else if (header->payload_len) {
        dispatch_secured(link, peer, payload, header->payload_len, outdated);
        mk_wipe(payload, header->payload_len);
    }
    return status;
}

static void advance_to(mk_link *link, uint32_t now)
{
    link->now = now;
    mk_neighbours_expire_back_offs(link);
    mk_rations_expire(link);
    mk_rations_top_up(link);
    mk_pace_expire(link);
    mk_acceptance_expire(link);
}

mk_status mk_link_receive(mk_link *link, uint8_t *frame, size_t frame_len, uint32_t now,
                          mk_link_data *data)
{
    mk_link_header header;

    memset(data, 0, sizeof *data);
    if (!mk_link_read_header(MK_IDENTITY(link), &header, frame, frame_len))
        return MK_ERR_FORMAT;
    advance_to(link, now);
    if (header.secured)
        return receive_secured(link, &header, frame, data);
    return mk_control_receive(link, &header, frame, frame_len);
}

static MK_ONE_FRAME size_t poll_secured(mk_link *link, uint8_t *frame, uint8_t sequence)
{
    size_t len = mk_eviction_poll(link, frame, sequence);

    if (!len)
        len = mk_hello_poll(link, frame, sequence);
    if (MK_CONF_LINK_STORE && !len)
        len = mk_spread_poll(link, frame, sequence);
    /* Last, since a neighbour can ask for them faster than the radio sends them. */
    return len ? len : mk_hello_poll_answers(link, frame, sequence);
}

size_t mk_link_poll(mk_link *link, uint8_t frame[MK_LINK_MAX_FRAME], uint8_t sequence, uint32_t now)
{
    advance_to(link, now);
    mk_upkeep_run(link);
    if (MK_CONF_LINK_STORE)
        mk_spread_tick(link);

    /* A handshake's peer can ask for control frames without end, so the others get turns. */
    enum {
        SECURED_FIRST,
        CONTROL,
        SECURED_LAST
    };
    size_t len = 0;
    for (uint8_t turn = link->control_went_last ? SECURED_FIRST : CONTROL;
         !len && turn <= SECURED_LAST; turn++) {
        len = turn == CONTROL ? mk_control_poll(link, frame, sequence)
                              : poll_secured(link, frame, sequence);
        link->control_went_last = turn == CONTROL;
    }
    return len;
}

static bool store_is_busy(const mk_link *link)
{
    return mk_store_is_busy(MK_STORE(link));
}

static bool has_store_work(const mk_link *link)
{
    return MK_CONF_LINK_STORE &&
           (link->records.is_writing || mk_records_has_work(link) || !mk_vault_is_idle(link));
}

static bool prepare(mk_link *link)
{
    if (!mk_link_edhoc_can_prepare(link))
        return false;
    mk_link_edhoc_prepare(link);
    if (mk_link_edhoc_is_prepared(link))
        mk_rations_stagger_offers(link);
    return true;
}

/* Writing goes on beside curve work. A list that waits gets the workspace before the next ephemeral
 * key does. The session's step has one caller, so that it needs no frame under the curve code. */
bool mk_link_step(mk_link *link, uint32_t now)
{
    link->now = now;
    if (has_store_work(link) && !store_is_busy(link)) {
        if (!link->records.is_writing || !link->session.peer) {
            if (mk_records_has_work(link))
                mk_records_step(link);
            else
                mk_vault_step(link);
            return true;
        }
    } else if (link->records.is_writing) {
        return false;
    } else if (MK_CONF_LINK_STORE && mk_spread_step(link)) {
        return true;
    } else if (!mk_session_can_step(link)) {
        return prepare(link);
    }
    mk_session_step(link);
    return true;
}

bool mk_link_is_urgent(const mk_link *link)
{
    return mk_preview_is_due(link);
}

/* From link->now, until mk_link_poll has something to do. */
static uint16_t poll_wait(const mk_link *link)
{
    if (mk_reply_waits(link))
        return 0;

    uint16_t wait = mk_upkeep_wait(link, MK_CONF_LINK_STORE ? mk_spread_wait(link) : UINT16_MAX);
    wait = mk_offers_wait(link, wait);
    wait = mk_transport_wait(link, wait);
    wait = mk_eviction_wait(link, wait);
    return mk_hello_wait(link, wait);
}

bool mk_link_poll_is_due(const mk_link *link)
{
    return poll_wait(link) == 0;
}

uint32_t mk_link_wait(const mk_link *link, uint32_t now)
{
    if (mk_link_edhoc_can_prepare(link) || (mk_session_can_step(link) && !link->records.is_writing))
        return 0;

    uint16_t wait = poll_wait(link);
    if (has_store_work(link) && !store_is_busy(link))
        return 0;
    if (has_store_work(link) && wait > STORE_MS)
        wait = STORE_MS;
    now -= link->now;
    return wait > now ? wait - now : 0;
}
