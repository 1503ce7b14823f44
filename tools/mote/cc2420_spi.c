/* The CC2420 as the processor sees it: status, strobes, registers, FIFOs and RAM. */
#include <string.h>

#include "tools/mote/board.h"

enum {
    COMMAND_RAM = 0x80,
    COMMAND_READ = 0x40,
    COMMAND_ADDRESS = 0x3f,
    RAM_BANK = 0xc0, /* in a RAM access's second byte */
    RAM_READ_ONLY = 0x20
};

enum {
    STATUS_XOSC16M_STABLE = 0x40,
    STATUS_TX_UNDERFLOW = 0x20,
    STATUS_TX_ACTIVE = 0x08,
    STATUS_LOCK = 0x04,
    STATUS_RSSI_VALID = 0x02
};

#define RSSI_INVALID 0x80

void cc2420_reset_registers(cc2420 *radio)
{
    static const uint16_t defaults[CC2420_ADDRESSES] = {
        [MAIN] = 0xf800,     [MDMCTRL0] = 0x0ae2, [RSSI] = 0xe080,    [SYNCWORD] = 0xa70f,
        [TXCTRL] = 0xa0ff,   [RXCTRL0] = 0x12e5,  [RXCTRL1] = 0x0a56, [FSCTRL] = 0x4165,
        [SECCTRL0] = 0x03c4, [IOCFG0] = 0x0040,   [MANFIDL] = 0x233d, [MANFIDH] = 0x3000,
        [FSMTC] = 0x7a94,    [MANAND] = 0xffff,   [AGCCTRL] = 0x07f0,
    };

    memcpy(radio->registers, defaults, sizeof defaults);
}

static uint8_t status(const mote *m)
{
    const cc2420 *radio = &m->radio;

    return (radio->state >= RADIO_IDLE ? STATUS_XOSC16M_STABLE : 0) |
           (radio->tx.underflow ? STATUS_TX_UNDERFLOW : 0) |
           (radio->state >= RADIO_TX_CALIBRATE ? STATUS_TX_ACTIVE : 0) |
           (cc2420_is_locked(m) ? STATUS_LOCK : 0) |
           (cc2420_rssi_is_valid(m) ? STATUS_RSSI_VALID : 0);
}

/* The numbers in the data sheet's state diagram; the first, where a state has several. */
static uint16_t state_number(const mote *m)
{
    const cc2420 *radio = &m->radio;
    bool is_ack = radio->tx.ack_control;

    switch (radio->state) {
    case RADIO_IDLE:
        return 1;
    case RADIO_RX:
        return radio->rx.overflow ? 17 : radio->frame.sfd_seen ? 16 : cc2420_is_locked(m) ? 3 : 2;
    case RADIO_TX_CALIBRATE:
        return is_ack ? 48 : 32;
    case RADIO_TX_PREAMBLE:
        return is_ack ? 49 : 34;
    case RADIO_TX_FRAME:
        return is_ack ? 52 : 37;
    default:
        return 0;
    }
}

static uint16_t read_register(const mote *m, unsigned address)
{
    uint16_t value = m->radio.registers[address];

    switch (address) {
    case RSSI:
        return (value & 0xff00) |
               (cc2420_rssi_is_valid(m) ? (uint8_t)cc2420_rssi(m) : RSSI_INVALID);
    case FSCTRL:
        return (uint16_t)((value & ~LOCK_STATUS) | (cc2420_is_locked(m) ? LOCK_STATUS : 0));
    case FSMSTATE:
        return state_number(m);
    default:
        return value;
    }
}

static void write_register(mote *m, unsigned address, uint16_t value)
{
    if (address == MAIN && !(value & MAIN_RESETN))
        cc2420_reset(m);
    if (address != MANFIDL && address != MANFIDH)
        m->radio.registers[address] = value;
    cc2420_settle(m);
}

/* Another command may follow without a pulse on CSn. */
static uint8_t exchange_register(mote *m, uint8_t in)
{
    cc2420 *radio = &m->radio;
    unsigned address = radio->spi.command & COMMAND_ADDRESS;
    bool is_read = radio->spi.command & COMMAND_READ;
    uint16_t value = is_read ? read_register(m, address) : 0;

    if (radio->spi.step == 1) {
        radio->spi.step = 2;
        radio->spi.high = in;
        return (uint8_t)(value >> 8);
    }
    radio->spi.step = 0;
    if (!is_read)
        write_register(m, address, (uint16_t)(radio->spi.high << 8 | in));
    return (uint8_t)value;
}

/* A write gives back the byte that it replaces. */
static uint8_t exchange_ram(cc2420 *radio, uint8_t in)
{
    if (radio->spi.step == 1) {
        radio->spi.step = 2;
        radio->spi.ram_address = (uint16_t)((in & RAM_BANK) << 1 | (radio->spi.command & 0x7f));
        radio->spi.is_read_only = in & RAM_READ_ONLY;
        return 0;
    }
    if (radio->state < RADIO_IDLE || radio->spi.ram_address >= CC2420_RAM_SIZE)
        return 0;

    uint8_t *cell = &radio->ram[radio->spi.ram_address++];
    uint8_t out = *cell;

    if (!radio->spi.is_read_only)
        *cell = in;
    return out;
}

/* A frame stays, to be sent again, until the first byte of the next. */
static void push_tx(cc2420 *radio, uint8_t byte)
{
    if (radio->tx.fifo_was_sent)
        radio->tx.fifo_len = 0;
    radio->tx.fifo_was_sent = false;
    if (radio->tx.fifo_len < CC2420_FIFO_SIZE)
        radio->ram[RAM_TXFIFO + radio->tx.fifo_len++] = byte;
}

static uint8_t exchange_fifo(mote *m, uint8_t in)
{
    switch (m->radio.state >= RADIO_IDLE ? m->radio.spi.command : SNOP) {
    case TXFIFO:
        push_tx(&m->radio, in);
        break;
    case RXFIFO | COMMAND_READ:
        return cc2420_rx_pop(m);
    case RXFIFO:
        board_unsupported(m, "writing to the RXFIFO");
        break;
    default:
        break;
    }
    return status(m);
}

uint8_t cc2420_exchange(mote *m, uint8_t in)
{
    cc2420 *radio = &m->radio;

    if (!radio->is_selected || radio->state == RADIO_OFF || radio->is_held_in_reset ||
        board_now(m) < radio->regulator_ready_at)
        return 0;
    if (radio->spi.step == 0) {
        uint8_t before = status(m);

        radio->spi.command = in;
        if (!(in & COMMAND_RAM) && (in & COMMAND_ADDRESS) < MAIN)
            cc2420_strobe(m, in & COMMAND_ADDRESS);
        else
            radio->spi.step = 1;
        return before;
    }
    if (radio->spi.command & COMMAND_RAM)
        return exchange_ram(radio, in);
    if ((radio->spi.command & COMMAND_ADDRESS) >= TXFIFO)
        return exchange_fifo(m, in);
    return exchange_register(m, in);
}

void cc2420_select(mote *m, bool is_selected)
{
    if (is_selected != m->radio.is_selected)
        m->radio.spi.step = 0;
    m->radio.is_selected = is_selected;
}
