/* Frames on their way out, the link's own and the application's, and the radio's switch. */
#include <string.h>

#include "lib/random.h"
#include "mk_net_private.h"
#include "net/mac/csma/csma.h"
#include "net/packetbuf.h"
#include "protocols/link/frame.h"
#include "protocols/link/ieee802154.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* The fewest with which a sleeping node is reached whatever its phase. */
#define TENTATIVE_TRIES 2

static uint8_t sequence;
static struct {
    bool own_frame_is_out : 1, packet_is_out : 1; /* CSMA holds one of each, and a follower */
    bool is_unicast : 1;                          /* that packet */
    bool switched_off : 1;
    bool is_stirred : 1;
} flags;
static bool forbids_followers;
static struct process *server; /* of the link, once that has started */

void mk_net_stir(void)
{
    flags.is_stirred = true;
    process_poll(server);
}

bool mk_net_is_stirred(void)
{
    return flags.is_stirred;
}

void mk_net_note_destination(void)
{
    const uint8_t *frame = packetbuf_dataptr();
    linkaddr_t destination = {{0}};
    if (packetbuf_datalen() >= MK_FRAME_DESTINATION_AT + LINKADDR_SIZE &&
        (frame[1] & MK_FRAME_TO_MASK) == MK_FRAME_TO_EXTENDED) {
        mk_link_read_address(destination.u8, frame + MK_FRAME_DESTINATION_AT);
    }
    packetbuf_set_addr(PACKETBUF_ADDR_RECEIVER, &destination);
}

#if CSMA_IS_MOTEKEYS

static uint8_t busy_channels(int status, int transmissions)
{
    (void)status;
    (void)transmissions;
    return csma_busy_channels();
}

static bool was_vain_search(int status)
{
    return !MK_CONF_ALWAYS_ON && status == MAC_TX_NOACK && csma_train_was_long();
}

static bool has_room(uint8_t len)
{
    return csma_has_room(len);
}

static void prepare_for_broadcast(void)
{
    mk_link_set_frequent_broadcasts(&mk_net.link, csma_broadcasts_are_frequent());
}

static bool is_futile(const uint8_t *frame)
{
    uint8_t destination[MK_LINK_ADDRESS_SIZE];
    mk_link_read_address(destination, frame + MK_FRAME_DESTINATION_AT);
    return (frame[0] & MK_FRAME_SECURED) && (frame[0] & MK_FRAME_ACK_REQUEST) &&
           mk_link_is_doubted(&mk_net.link, destination);
}

/* Its tries would take seconds of the air, in which the link could not be resumed. */
void mk_net_drop_futile_frame(void)
{
    csma_cut_short(is_futile);
}

bool mk_net_can_follow(const uint8_t *destination, uint8_t payload_len)
{
    const uint8_t *frame = csma_only_frame();
    uint8_t address[MK_LINK_ADDRESS_SIZE];
    if (MK_CONF_ALWAYS_ON || !flags.packet_is_out || forbids_followers || frame == NULL) {
        return false;
    }
    mk_link_read_address(address, frame + MK_FRAME_DESTINATION_AT);
    return (frame[0] & MK_FRAME_ACK_REQUEST) && memcmp(address, destination, sizeof address) == 0 &&
           has_room(MK_LINK_PAYLOAD_OFFSET + payload_len + MK_LINK_MIC_SIZE);
}

void mk_net_follow(void)
{
    csma_follow();
}

#else

/* Contiki-NG's CSMA counts a run of busy channels as one try. A neighbour that never answers says
 * nothing of the air. */
static uint8_t busy_channels(int status, int transmissions)
{
    if (status == MAC_TX_OK && transmissions > 0) {
        return transmissions - 1;
    }
    return status == MAC_TX_COLLISION ? transmissions : 0;
}

/* It sends no trains. */
static bool was_vain_search(int status)
{
    (void)status;
    return false;
}

/* Its queue is long. */
static bool has_room(uint8_t len)
{
    (void)len;
    return true;
}

static void prepare_for_broadcast(void)
{
}

/* Its tries are soon over. */
void mk_net_drop_futile_frame(void)
{
}

/* Its receivers do not sleep. */
bool mk_net_can_follow(const uint8_t *destination, uint8_t payload_len)
{
    (void)destination;
    (void)payload_len;
    return false;
}

void mk_net_follow(void)
{
}

#endif

/* The link layer repeats what was lost. */
static void own_frame_left(void *unused, int status, int transmissions)
{
    (void)unused;
    uint32_t now = mk_net_now();
    mk_link_note_busy_channel(&mk_net.link, busy_channels(status, transmissions), now);
    if (was_vain_search(status)) {
        mk_link_note_vain_search(&mk_net.link, packetbuf_dataptr(), now);
    }
    flags.own_frame_is_out = false;
    mk_net_stir();
}

/* A frame that the link has given out is lost unless it is queued. */
void mk_net_send_own_frame(void)
{
    flags.is_stirred = true;
    if (flags.own_frame_is_out || flags.packet_is_out) {
        return;
    }
    packetbuf_clear();
    prepare_for_broadcast();
    size_t len = mk_link_poll(&mk_net.link, packetbuf_dataptr(), sequence, mk_net_now());
    if (len == 0) {
        flags.is_stirred = false;
        return;
    }
    sequence++;
    packetbuf_set_datalen(len);
    mk_net_note_destination();
    if (mk_link_is_tentative(packetbuf_dataptr())) {
        packetbuf_set_attr(PACKETBUF_ATTR_MAX_MAC_TRANSMISSIONS, TENTATIVE_TRIES);
    }
    flags.own_frame_is_out = true;
    csma_driver.send(own_frame_left, NULL);
}

void mk_net_forbid_followers(bool forbids)
{
    forbids_followers = forbids;
}

bool mk_net_can_send(uint8_t payload_len)
{
    return !flags.packet_is_out &&
           has_room(MK_LINK_PAYLOAD_OFFSET + payload_len + MK_LINK_MIC_SIZE);
}

bool mk_net_seal(void)
{
    const uint8_t *address =
        packetbuf_holds_broadcast() ? NULL : packetbuf_addr(PACKETBUF_ADDR_RECEIVER)->u8;
    uint8_t *frame = packetbuf_hdrptr(), payload_len = packetbuf_totlen();
    size_t len;
    prepare_for_broadcast();
    memmove(frame + MK_LINK_PAYLOAD_OFFSET, frame, payload_len);
    if (!mk_net_joined ||
        mk_link_seal(&mk_net.link, frame, &len, address, payload_len, sequence) != MK_OK) {
        return false;
    }
    sequence++;
    packetbuf_set_datalen(len - packetbuf_hdrlen());
    flags.packet_is_out = true;
    flags.is_unicast = address != NULL;
    return true;
}

bool mk_net_take_back(int status, size_t *payload_len)
{
    flags.packet_is_out = false;
    process_poll(server);
    if (status == MAC_TX_OK && flags.is_unicast) {
        mk_link_note_acknowledgement(&mk_net.link);
    }
    return status == MAC_TX_NOACK &&
           mk_link_unseal(&mk_net.link, packetbuf_hdrptr(), packetbuf_totlen(), payload_len,
                          mk_net_now()) == MK_OK;
}

void mk_net_report_no_key(void)
{
    LOG_ERR("not sent: no key for ");
    LOG_ERR_LLADDR(packetbuf_addr(PACKETBUF_ADDR_RECEIVER));
    LOG_ERR_("\n");
}

void mk_net_listen(void)
{
    server = PROCESS_CURRENT();
    sequence = random_rand();
    if (!flags.switched_off) {
        csma_driver.on();
    }
}

int mk_net_on(void)
{
    flags.switched_off = false;
    return !mk_net_joined || csma_driver.on();
}

int mk_net_off(void)
{
    flags.switched_off = true;
    return csma_driver.off();
}
