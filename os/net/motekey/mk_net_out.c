/* Frames on their way out, the link's own and the application's, and the radio's switch. */
#include <string.h>

#include "lib/random.h"
#include "mk_net_private.h"
#include "net/mac/csma/csma.h"
#include "net/packetbuf.h"
#include "protocols/link/ieee802154.h"

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* The fewest with which a sleeping node is reached whatever its phase. */
#define TENTATIVE_TRIES 2

static uint8_t sequence;
static bool own_frame_queued;
static bool switched_off;

void mk_net_note_destination(void)
{
    const uint8_t *frame = packetbuf_dataptr();
    linkaddr_t destination = linkaddr_null;
    if (packetbuf_datalen() >= MK_FRAME_DESTINATION_AT + LINKADDR_SIZE &&
        (frame[1] & MK_FRAME_TO_MASK) == MK_FRAME_TO_EXTENDED) {
        for (uint8_t i = 0; i < LINKADDR_SIZE; i++) {
            destination.u8[i] = frame[MK_FRAME_DESTINATION_AT + LINKADDR_SIZE - 1 - i];
        }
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

static bool has_room(void)
{
    return csma_has_room(MK_LINK_MAX_FRAME);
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

/* Its queue is long. */
static bool has_room(void)
{
    return true;
}

#endif

/* The link layer repeats what was lost. */
static void own_frame_left(void *process, int status, int transmissions)
{
    mk_link_note_busy_channel(&mk_net.link, busy_channels(status, transmissions), mk_net_now());
    own_frame_queued = false;
    process_poll(process);
}

/* A frame that the link has given out is lost unless it is queued. */
bool mk_net_send_own_frame(struct process *process)
{
    if (own_frame_queued || !has_room()) {
        return true;
    }
    packetbuf_clear();
    size_t len = mk_link_poll(&mk_net.link, packetbuf_dataptr(), sequence, mk_net_now());
    if (len > 0) {
        sequence++;
        packetbuf_set_datalen(len);
        mk_net_note_destination();
        if (mk_link_is_tentative(packetbuf_dataptr())) {
            packetbuf_set_attr(PACKETBUF_ATTR_MAX_MAC_TRANSMISSIONS, TENTATIVE_TRIES);
        }
        own_frame_queued = true;
        csma_driver.send(own_frame_left, process);
    }
    return len > 0;
}

int mk_net_seal(void)
{
    const linkaddr_t *destination = packetbuf_addr(PACKETBUF_ADDR_RECEIVER);
    const uint8_t *address = packetbuf_holds_broadcast() ? NULL : destination->u8;
    uint16_t payload_len = packetbuf_totlen();
    if (payload_len > MK_LINK_MAX_PAYLOAD) {
        LOG_ERR("not sent: the payload is over %u bytes\n", (unsigned)MK_LINK_MAX_PAYLOAD);
        return MAC_TX_ERR_FATAL;
    }
    uint8_t *frame = packetbuf_hdrptr();
    size_t len;
    memmove(frame + MK_LINK_PAYLOAD_OFFSET, frame, payload_len);
    if (!mk_net_joined ||
        mk_link_seal(&mk_net.link, frame, &len, address, payload_len, sequence) != MK_OK) {
        LOG_ERR("not sent: no key for ");
        LOG_ERR_LLADDR(destination);
        LOG_ERR_("\n");
        return MAC_TX_ERR;
    }
    sequence++;
    packetbuf_set_datalen(len - packetbuf_hdrlen());
    return MAC_TX_OK;
}

void mk_net_listen(void)
{
    sequence = random_rand();
    if (!switched_off) {
        csma_driver.on();
    }
}

int mk_net_on(void)
{
    switched_off = false;
    return !mk_net_joined || csma_driver.on();
}

int mk_net_off(void)
{
    switched_off = true;
    return csma_driver.off();
}
