/* The CC2420's state machine, its pins and its transmitter. */
#include <string.h>

#include "tools/mote/board.h"

#define REGULATOR_START MOTE_MICROSECONDS(600) /* the data sheet's maximum */
#define CRYSTAL_START   MOTE_MICROSECONDS(1000)

#define FIRST_FREQ        357 /* 2,405 MHz */
#define CHANNEL_SPACING   5
#define CHANNELS          16
#define CCAMUX            0x001f /* of IOCFG1 */
#define CCAMUX_CRYSTAL    24
#define STANDARD_PREAMBLE 2
#define STANDARD_SYNCWORD 0xa70f

static bool is_transmitting(const cc2420 *radio)
{
    return radio->state >= RADIO_TX_CALIBRATE;
}

static unsigned counter_of(const mote *m)
{
    static const uint8_t counters[] = {
        [RADIO_OFF] = MOTE_RADIO_OFF,
        [RADIO_POWER_DOWN] = MOTE_RADIO_POWER_DOWN,
        [RADIO_CRYSTAL_STARTING] = MOTE_RADIO_IDLE,
        [RADIO_IDLE] = MOTE_RADIO_IDLE,
        [RADIO_RX] = MOTE_RADIO_RECEIVE,
    };

    if (is_transmitting(&m->radio))
        return MOTE_RADIO_TRANSMIT + mote_radio_power(m);
    return counters[m->radio.state];
}

void cc2420_settle(mote *m)
{
    meter_switch(m, LOAD_RADIO, counter_of(m));
    pins_sense(m);
}

/* The state lasts until `end`, when cc2420_alarm moves on. */
static void enter(mote *m, enum cc2420_state state, uint64_t end)
{
    if (mote_radio_is_on(m) != (state >= RADIO_RX))
        board_tell_host(m, MOTE_EVENT_RADIO);
    m->radio.state = state;
    alarm_set(m, ALARM_RADIO, end);
    cc2420_settle(m);
}

/* Drops whatever is being sent or received. */
static void abandon(mote *m)
{
    if (is_transmitting(&m->radio))
        board_tell_host(m, MOTE_EVENT_TX_CUT);
    cc2420_rx_abort(m);
}

static void stop(mote *m, enum cc2420_state state)
{
    abandon(m);
    enter(m, state, MOTE_NEVER);
}

void cc2420_reset(mote *m)
{
    cc2420 *radio = &m->radio;

    cc2420_reset_registers(radio);
    memset(&radio->rx, 0, sizeof radio->rx);
    radio->tx.fifo_len = 0;
    radio->tx.underflow = false;
    stop(m, RADIO_POWER_DOWN);
}

void cc2420_set_supply(mote *m, bool regulator_on, bool reset)
{
    cc2420 *radio = &m->radio;

    if (!regulator_on) {
        if (radio->state != RADIO_OFF)
            stop(m, RADIO_OFF);
    } else if (radio->state == RADIO_OFF) {
        radio->regulator_ready_at = board_now(m) + REGULATOR_START;
        memset(radio->ram, 0, sizeof radio->ram);
        cc2420_reset(m);
    } else if (reset && !radio->is_held_in_reset) {
        cc2420_reset(m);
    }
    radio->is_held_in_reset = reset;
}

/* The frequency and the modem's settings take effect here. */
static void calibrate(mote *m)
{
    const uint16_t *registers = m->radio.registers;
    unsigned offset = (registers[FSCTRL] & FREQ) - (unsigned)FIRST_FREQ;
    unsigned channel = CC2420_FIRST_CHANNEL + offset / CHANNEL_SPACING;

    if (offset % CHANNEL_SPACING || offset / CHANNEL_SPACING >= CHANNELS) {
        board_unsupported(m, "a frequency outside IEEE 802.15.4's channels");
        return;
    }
    if ((registers[MDMCTRL0] & PREAMBLE_LENGTH) != STANDARD_PREAMBLE ||
        registers[SYNCWORD] != STANDARD_SYNCWORD)
        board_unsupported(m, "a preamble other than IEEE 802.15.4's");
    if (registers[MDMCTRL1] & TX_AND_RX_MODE)
        board_unsupported(m, "the radio's unbuffered or test mode");
    if (registers[SECCTRL0] & SEC_MODE)
        board_unsupported(m, "the radio's own encryption");
    if (channel != m->radio.channel)
        board_tell_host(m, MOTE_EVENT_RADIO);
    m->radio.channel = (uint8_t)channel;
}

static void start_receiver(mote *m)
{
    calibrate(m);
    m->radio.listening_from = board_now(m) + CC2420_TURNAROUND;
    enter(m, RADIO_RX, MOTE_NEVER);
}

static void start_transmitter(mote *m, uint8_t ack_control)
{
    cc2420 *radio = &m->radio;
    bool is_quick = !ack_control && !(radio->registers[TXCTRL] & TX_TURNAROUND);

    cc2420_rx_abort(m);
    calibrate(m);
    radio->tx.ack_control = ack_control;
    radio->tx.start = board_now(m) + (is_quick ? MOTE_MIN_TURNAROUND : CC2420_TURNAROUND);
    enter(m, RADIO_TX_CALIBRATE, radio->tx.start);
    board_tell_host(m, MOTE_EVENT_TX_STROBE);
}

void cc2420_acknowledge(mote *m, uint8_t control)
{
    if (m->radio.frame.sfd_seen)
        m->radio.frame.ack_control = control;
    else if (m->radio.state == RADIO_RX)
        start_transmitter(m, control);
}

/* ITU-T's polynomial, low bit first, from zero. Over a frame and its FCS it gives zero. */
uint16_t cc2420_crc(const uint8_t *bytes, unsigned len)
{
    unsigned crc = 0;

    for (unsigned i = 0; i < len; i++) {
        crc ^= bytes[i];
        for (unsigned bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0x8408 : 0);
    }
    return (uint16_t)crc;
}

/* The whole frame is taken when its preamble starts, so that hosts can see it ahead. */
static void load_frame(cc2420 *radio)
{
    const uint8_t ack[] = {5, radio->tx.ack_control, 0, radio->rx.sequence};
    bool is_ack = radio->tx.ack_control;
    const uint8_t *source = is_ack ? ack : radio->ram + RAM_TXFIFO;
    unsigned available = is_ack ? sizeof ack : radio->tx.fifo_len;
    unsigned len = 1 + (source[0] & CC2420_LENGTH_MASK);
    bool adds_fcs = (is_ack || radio->registers[MDMCTRL0] & AUTOCRC) && len > CC2420_FCS_SIZE;
    unsigned needed = adds_fcs ? len - CC2420_FCS_SIZE : len;

    radio->tx.len = (uint8_t)(available < needed ? available : len);
    memcpy(radio->tx.bytes, source, available < needed ? available : needed);
    if (adds_fcs && available >= needed) {
        uint16_t crc = cc2420_crc(source + 1, needed - 1);

        radio->tx.bytes[needed] = (uint8_t)crc;
        radio->tx.bytes[needed + 1] = (uint8_t)(crc >> 8);
    }
}

static void end_transmission(mote *m)
{
    cc2420 *radio = &m->radio;

    if (!radio->tx.len || radio->tx.len <= (radio->tx.bytes[0] & CC2420_LENGTH_MASK))
        radio->tx.underflow = true;
    else if (!radio->tx.ack_control)
        radio->tx.fifo_was_sent = true;
    board_tell_host(m, MOTE_EVENT_TX_END);
    start_receiver(m);
}

void cc2420_alarm(mote *m)
{
    cc2420 *radio = &m->radio;

    switch (radio->state) {
    case RADIO_CRYSTAL_STARTING:
        enter(m, RADIO_IDLE, MOTE_NEVER);
        break;
    case RADIO_TX_CALIBRATE:
        load_frame(radio);
        enter(m, RADIO_TX_PREAMBLE, radio->tx.start + CC2420_AIR_TIME(0));
        board_tell_host(m, MOTE_EVENT_TX_BEGIN);
        break;
    case RADIO_TX_PREAMBLE:
        enter(m, RADIO_TX_FRAME, radio->tx.start + CC2420_AIR_TIME(radio->tx.len));
        break;
    default:
        end_transmission(m);
    }
}

bool cc2420_is_locked(const mote *m)
{
    if (m->radio.state == RADIO_RX)
        return board_now(m) >= m->radio.listening_from;
    return m->radio.state > RADIO_TX_CALIBRATE;
}

bool cc2420_rssi_is_valid(const mote *m)
{
    return m->radio.state == RADIO_RX &&
           board_now(m) >= m->radio.listening_from + CC2420_RSSI_AVERAGING;
}

int8_t cc2420_rssi(const mote *m)
{
    int noise = noise_dbm(m);

    return (int8_t)((noise > m->signal_dbm ? noise : m->signal_dbm) - CC2420_RSSI_OFFSET);
}

/* The data sheet promises a clear channel only below CCA_THR - CCA_HYST. */
static bool energy_is_high(const mote *m)
{
    int threshold = (int8_t)(m->radio.registers[RSSI] >> 8);
    int hysteresis = m->radio.registers[MDMCTRL0] >> 8 & 7;

    return cc2420_rssi(m) >= threshold - hysteresis;
}

static bool channel_is_clear(const mote *m)
{
    unsigned mode = m->radio.registers[MDMCTRL0] >> 6 & 3;

    return cc2420_rssi_is_valid(m) && !(mode & 1 && energy_is_high(m)) &&
           !(mode & 2 && m->radio.frame.sfd_seen);
}

static void strobe_with_crystal(mote *m, enum cc2420_address strobe)
{
    cc2420 *radio = &m->radio;

    switch (strobe) {
    case SRXON:
        abandon(m);
        start_receiver(m);
        break;
    case STXON:
    case STXONCCA:
        if (strobe == STXON ? !is_transmitting(radio) : channel_is_clear(m))
            start_transmitter(m, 0);
        break;
    case SRFOFF:
        stop(m, RADIO_IDLE);
        break;
    case SFLUSHRX:
        radio->rx.fifo_len = 0;
        radio->rx.overflow = radio->rx.frame_is_ready = false;
        cc2420_rx_abort(m);
        pins_sense(m);
        break;
    case SFLUSHTX:
        radio->tx.fifo_len = 0;
        radio->tx.underflow = false;
        break;
    case SACK:
    case SACKPEND:
        cc2420_acknowledge(m, strobe == SACK ? CC2420_ACK : CC2420_ACK_PENDING);
        break;
    case STXCAL:
        board_unsupported(m, "the STXCAL strobe");
        break;
    case SRXDEC:
    case STXENC:
    case SAES:
        board_unsupported(m, "the radio's own encryption");
        break;
    default:
        break;
    }
}

void cc2420_strobe(mote *m, enum cc2420_address strobe)
{
    if (strobe == SXOSCOFF)
        stop(m, RADIO_POWER_DOWN);
    else if (strobe == SXOSCON && m->radio.state == RADIO_POWER_DOWN)
        enter(m, RADIO_CRYSTAL_STARTING, board_now(m) + CRYSTAL_START);
    else if (m->radio.state >= RADIO_IDLE)
        strobe_with_crystal(m, strobe);
}

static bool is_active(const mote *m, enum cc2420_pin pin)
{
    const cc2420 *radio = &m->radio;

    switch (pin) {
    case CC2420_FIFO:
        return radio->rx.fifo_len && !radio->rx.overflow;
    case CC2420_FIFOP:
        return radio->rx.overflow || radio->rx.frame_is_ready ||
               (radio->rx.fifo_len > (radio->registers[IOCFG0] & FIFOP_THR) &&
                (!radio->frame.sfd_seen || radio->frame.is_accepted));
    case CC2420_SFD:
        return radio->frame.sfd_seen || radio->state == RADIO_TX_FRAME;
    default:
        if ((radio->registers[IOCFG1] & CCAMUX) == CCAMUX_CRYSTAL)
            return radio->state >= RADIO_IDLE;
        return channel_is_clear(m);
    }
}

bool cc2420_pin(const mote *m, enum cc2420_pin pin)
{
    return m->radio.state != RADIO_OFF && is_active(m, pin) != !!(m->radio.registers[IOCFG0] & pin);
}

uint32_t mote_radio_is_on(const mote *m)
{
    return m->radio.state >= RADIO_RX;
}

uint32_t mote_radio_channel(const mote *m)
{
    return m->radio.channel;
}

uint32_t mote_radio_power(const mote *m)
{
    return m->radio.registers[TXCTRL] & PA_LEVEL;
}

uint64_t mote_radio_tx_start(const mote *m)
{
    return host_time(m, m->radio.tx.start);
}

uint32_t mote_radio_tx_frame(const mote *m, uint8_t bytes[MOTE_FRAME_SIZE])
{
    memcpy(bytes, m->radio.tx.bytes, m->radio.tx.len);
    return m->radio.tx.len;
}

void mote_radio_signal(mote *m, int32_t dbm)
{
    m->signal_dbm = dbm < MOTE_QUIET_DBM ? MOTE_QUIET_DBM : dbm > 0 ? 0 : dbm;
}
