/* The CC2420's receiver: synchronisation, the RXFIFO, address recognition, acknowledgements. */
#include <string.h>

#include "tools/mote/board.h"

#define SYNC_TIME MOTE_MICROSECONDS(64) /* the sync word: a byte of preamble, and the SFD */
#define CRC_OK    0x80
#define GARBLE    0x55

/* A frame must be this far above the noise. The data sheet's sensitivity, -95 dBm, is as far above
 * the -97 dBm that a quiet room stays within. */
#define NOISE_MARGIN_DB 2

enum {
    TYPE_MASK = 0x07, /* of the first frame control byte */
    TYPE_BEACON = 0,
    TYPE_ACK = 2,
    TYPE_FIRST_RESERVED = 4,
    ACK_REQUEST = 0x20,
    MODE_NONE = 0, /* of addressing */
    MODE_SHORT = 2,
    MODE_LONG = 3,
    SEQUENCE_AT = 2,
    PAN_AT = 3,
    ADDRESS_AT = 5
};

typedef enum {
    UNDECIDED,
    ACCEPTED,
    REJECTED
} verdict;

void cc2420_rx_abort(mote *m)
{
    m->radio.frame.is_active = m->radio.frame.sfd_seen = false;
    alarm_set(m, ALARM_RADIO_RX, MOTE_NEVER);
}

uint8_t cc2420_rx_pop(mote *m)
{
    cc2420 *radio = &m->radio;
    uint8_t byte = radio->ram[RAM_RXFIFO + radio->rx.fifo_start];

    if (radio->rx.fifo_len) {
        radio->rx.fifo_start = (radio->rx.fifo_start + 1) % CC2420_FIFO_SIZE;
        radio->rx.fifo_len--;
    }
    radio->rx.frame_is_ready = false;
    pins_sense(m);
    return byte;
}

static bool is_broadcast(const uint8_t *field)
{
    return field[0] == 0xff && field[1] == 0xff;
}

/* The rules of IEEE 802.15.4-2003, 7.5.6.2, on the first `len` bytes of a frame. */
static verdict recognise(const cc2420 *radio, const uint8_t *frame, unsigned len)
{
    uint16_t control = radio->registers[MDMCTRL0];

    if (!(control & ADR_DECODE))
        return ACCEPTED;
    if (len < 2)
        return UNDECIDED;

    unsigned type = frame[0] & TYPE_MASK;
    unsigned destination = frame[1] >> 2 & 3;

    if (type >= TYPE_FIRST_RESERVED)
        return control & RESERVED_FRAME_MODE ? ACCEPTED : REJECTED;
    if (type == TYPE_ACK)
        return ACCEPTED;
    if (len < ADDRESS_AT + (destination == MODE_LONG ? 8u : destination == MODE_SHORT ? 2u : 0u))
        return UNDECIDED;

    const uint8_t *address = frame + ADDRESS_AT;
    bool is_our_pan = !memcmp(frame + PAN_AT, radio->ram + RAM_PANID, 2);
    bool is_ours = false;

    if (destination == MODE_NONE && type == TYPE_BEACON)
        is_ours = is_our_pan || radio->registers[IOCFG0] & BCN_ACCEPT;
    else if (destination == MODE_NONE)
        is_ours = is_our_pan && control & PAN_COORDINATOR;
    else if (!is_our_pan && !is_broadcast(frame + PAN_AT))
        is_ours = false;
    else if (destination == MODE_SHORT)
        is_ours = is_broadcast(address) || !memcmp(address, radio->ram + RAM_SHORTADR, 2);
    else if (destination == MODE_LONG)
        is_ours = !memcmp(address, radio->ram + RAM_IEEEADR, 8);
    return is_ours ? ACCEPTED : REJECTED;
}

/* The data sheet gives only the ends: about 110 at best, and 50 at the limit of sensitivity. */
static uint8_t correlation(int rssi)
{
    int value = 50 + 4 * (rssi + CC2420_RSSI_OFFSET + 95);

    return (uint8_t)(value < 50 ? 50 : value > 110 ? 110 : value);
}

static unsigned frame_length(const cc2420 *radio)
{
    return radio->frame.bytes[0] & CC2420_LENGTH_MASK;
}

static bool crc_is_good(const cc2420 *radio)
{
    return !radio->frame.is_spoilt && !cc2420_crc(radio->frame.bytes + 1, frame_length(radio));
}

/* With AUTOCRC, the FCS gives way to the RSSI and then to the verdict and the correlation. */
static uint8_t byte_for_fifo(const cc2420 *radio, unsigned index)
{
    unsigned len = frame_length(radio);

    if (!(radio->registers[MDMCTRL0] & AUTOCRC) || len < CC2420_FCS_SIZE || index < len - 1)
        return radio->frame.bytes[index];
    if (index == len - 1)
        return (uint8_t)radio->frame.rssi;
    return (crc_is_good(radio) ? CRC_OK : 0) | correlation(radio->frame.rssi);
}

static void end_frame(mote *m)
{
    cc2420 *radio = &m->radio;
    const uint8_t *frame = radio->frame.bytes + 1;
    const uint16_t automatic = ADR_DECODE | AUTOCRC | AUTOACK;
    uint8_t ack_control = radio->frame.ack_control;

    cc2420_rx_abort(m);
    radio->rx.frame_is_ready = true;
    if (frame_length(radio) <= SEQUENCE_AT)
        return;
    radio->rx.sequence = frame[SEQUENCE_AT];
    if (!ack_control && (radio->registers[MDMCTRL0] & automatic) == automatic &&
        frame[0] & ACK_REQUEST && crc_is_good(radio))
        ack_control = CC2420_ACK;
    if (ack_control)
        cc2420_acknowledge(m, ack_control);
}

static void take_byte(mote *m)
{
    cc2420 *radio = &m->radio;
    unsigned index = radio->frame.taken++;

    if (index >= radio->frame.given)
        radio->frame.is_spoilt = true;
    if (radio->frame.is_spoilt && index == 0) {
        cc2420_rx_abort(m);
        return;
    }
    if (radio->frame.is_spoilt)
        radio->frame.bytes[index] ^= GARBLE;
    if (radio->rx.fifo_len == CC2420_FIFO_SIZE) {
        radio->rx.overflow = true;
        cc2420_rx_abort(m);
        return;
    }

    unsigned end = radio->rx.fifo_start + radio->rx.fifo_len++;
    bool is_last = index == frame_length(radio);
    verdict address =
        radio->frame.is_accepted ? ACCEPTED : recognise(radio, radio->frame.bytes + 1, index);

    radio->ram[RAM_RXFIFO + end % CC2420_FIFO_SIZE] = byte_for_fifo(radio, index);
    radio->frame.is_accepted = address == ACCEPTED;
    if (address == REJECTED || (address == UNDECIDED && is_last)) {
        /* Only this frame goes; those before it stay. */
        radio->rx.fifo_len -=
            radio->frame.taken < radio->rx.fifo_len ? radio->frame.taken : radio->rx.fifo_len;
        cc2420_rx_abort(m);
    } else if (is_last) {
        end_frame(m);
    }
}

void cc2420_rx_alarm(mote *m)
{
    cc2420 *radio = &m->radio;

    if (!radio->frame.sfd_seen)
        radio->frame.rssi = (int8_t)(m->signal_dbm - CC2420_RSSI_OFFSET);
    if (radio->frame.rssi + CC2420_RSSI_OFFSET < noise_dbm(m) + NOISE_MARGIN_DB)
        radio->frame.is_spoilt = true;
    if (radio->frame.sfd_seen) {
        take_byte(m);
    } else if (radio->frame.is_spoilt) {
        cc2420_rx_abort(m);
    } else {
        radio->frame.sfd_seen = true;
    }
    if (radio->frame.is_active)
        alarm_set(m, ALARM_RADIO_RX, radio->frame.start + CC2420_AIR_TIME(radio->frame.taken + 1));
    pins_sense(m);
}

uint32_t mote_radio_rx_begin(mote *m)
{
    cc2420 *radio = &m->radio;
    uint64_t sfd_end = board_now(m) + CC2420_AIR_TIME(0);

    /* A receiver that is still calibrating can miss most of the preamble. */
    if (radio->state != RADIO_RX || radio->frame.is_active || radio->rx.overflow ||
        radio->listening_from + SYNC_TIME > sfd_end)
        return 0;
    memset(&radio->frame, 0, sizeof radio->frame);
    radio->frame.is_active = true;
    radio->frame.start = board_now(m);
    alarm_set(m, ALARM_RADIO_RX, sfd_end);
    return 1;
}

void mote_radio_rx_bytes(mote *m, const uint8_t *bytes, uint32_t len)
{
    cc2420 *radio = &m->radio;

    for (uint32_t i = 0; i < len && radio->frame.given < MOTE_FRAME_SIZE; i++)
        radio->frame.bytes[radio->frame.given++] = bytes[i];
}

void mote_radio_rx_disturb(mote *m)
{
    m->radio.frame.is_spoilt = true;
}
