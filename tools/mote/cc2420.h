/*
 * The CC2420, after TI's data sheet SWRS041.
 *
 * cc2420.c has the state machine, the pins and the transmitter; cc2420_spi.c the registers and RAM
 * as the processor sees them; cc2420_rx.c the receiver.
 */
#ifndef MOTE_CC2420_H
#define MOTE_CC2420_H

#include <stdbool.h>

#include "tools/mote/mote.h"

#define CC2420_FIRST_CHANNEL 11
#define CC2420_FIFO_SIZE     128u
#define CC2420_LENGTH_MASK   0x7fu
#define CC2420_FCS_SIZE      2u
#define CC2420_RSSI_OFFSET   (-45) /* dBm at an RSSI_VAL of 0 */

/* From the start of a preamble to the end of the SFD and `bytes` more. */
#define CC2420_AIR_TIME(bytes) MOTE_MICROSECONDS(32 * (5 + (bytes)))
#define CC2420_RSSI_AVERAGING  MOTE_MICROSECONDS(128)
#define CC2420_TURNAROUND      MOTE_MICROSECONDS(192)

/* clang-format off */
enum cc2420_address {
    /* Strobes */
    SNOP, SXOSCON, STXCAL, SRXON, STXON, STXONCCA, SRFOFF, SXOSCOFF,
    SFLUSHRX, SFLUSHTX, SACK, SACKPEND, SRXDEC, STXENC, SAES,
    /* Registers */
    MAIN = 0x10, MDMCTRL0, MDMCTRL1, RSSI, SYNCWORD, TXCTRL, RXCTRL0, RXCTRL1,
    FSCTRL = 0x18, SECCTRL0, SECCTRL1, BATTMON, IOCFG0, IOCFG1, MANFIDL, MANFIDH,
    FSMTC = 0x20, MANAND, MANOR, AGCCTRL, FSMSTATE = 0x2c,
    TXFIFO = 0x3e, RXFIFO,
    CC2420_ADDRESSES
};

enum {
    RAM_TXFIFO = 0x000, RAM_RXFIFO = 0x080,
    RAM_IEEEADR = 0x160, RAM_PANID = 0x168, RAM_SHORTADR = 0x16a,
    CC2420_RAM_SIZE = 0x170
};

/* Bits, as masks. */
enum {
    MAIN_RESETN = 0x8000,
    RESERVED_FRAME_MODE = 0x2000, PAN_COORDINATOR = 0x1000, ADR_DECODE = 0x0800, /* MDMCTRL0 */
    AUTOCRC = 0x0020, AUTOACK = 0x0010, PREAMBLE_LENGTH = 0x000f,
    TX_AND_RX_MODE = 0x000f,                     /* MDMCTRL1 */
    TX_TURNAROUND = 0x2000, PA_LEVEL = 0x001f,   /* TXCTRL */
    LOCK_STATUS = 0x0400, FREQ = 0x03ff,         /* FSCTRL */
    SEC_MODE = 0x0003,                           /* SECCTRL0 */
    BCN_ACCEPT = 0x0800, FIFOP_THR = 0x007f      /* IOCFG0 */
};
/* clang-format on */

/* Each has the value of its polarity bit in IOCFG0. */
enum cc2420_pin {
    CC2420_CCA = 0x0080,
    CC2420_SFD = 0x0100,
    CC2420_FIFOP = 0x0200,
    CC2420_FIFO = 0x0400
};

enum cc2420_state {
    RADIO_OFF,
    RADIO_POWER_DOWN,
    RADIO_CRYSTAL_STARTING,
    RADIO_IDLE,
    RADIO_RX, /* calibrating until `listening_from` */
    RADIO_TX_CALIBRATE,
    RADIO_TX_PREAMBLE,
    RADIO_TX_FRAME
};

typedef struct {
    enum cc2420_state state;
    bool is_held_in_reset;
    bool is_selected;
    uint64_t regulator_ready_at;
    uint64_t listening_from;
    uint8_t channel; /* as of the last calibration */
    uint16_t registers[CC2420_ADDRESSES];
    uint8_t ram[CC2420_RAM_SIZE];

    struct {
        uint8_t step; /* bytes of this access so far; it stays at 2 in a burst */
        uint8_t command;
        uint8_t high;
        uint16_t ram_address;
        bool is_read_only;
    } spi;

    struct {
        uint8_t fifo_len;
        bool fifo_was_sent, underflow;
        uint8_t ack_control; /* the frame control byte if this is an acknowledgement, or 0 */
        uint64_t start;
        uint8_t len, bytes[MOTE_FRAME_SIZE];
    } tx;

    struct {
        uint8_t fifo_start, fifo_len;
        bool overflow;
        bool frame_is_ready; /* one has ended, and nothing has been read since */
        uint8_t sequence;    /* of the last frame, for acknowledgements */
    } rx;

    /* The frame being received. */
    struct {
        bool is_active, sfd_seen, is_spoilt, is_accepted;
        uint8_t ack_control; /* asked for by a strobe, to be sent when it ends */
        int8_t rssi;
        uint64_t start;
        uint8_t given, taken, bytes[MOTE_FRAME_SIZE];
    } frame;
} cc2420;

/* For the board. */
void cc2420_set_supply(mote *m, bool regulator_on, bool reset);
void cc2420_select(mote *m, bool is_selected);
uint8_t cc2420_exchange(mote *m, uint8_t in);
bool cc2420_pin(const mote *m, enum cc2420_pin pin);
void cc2420_alarm(mote *m);
void cc2420_rx_alarm(mote *m);

/* Between the radio's own files. */
void cc2420_reset(mote *m);
void cc2420_reset_registers(cc2420 *radio);
void cc2420_strobe(mote *m, enum cc2420_address strobe);
void cc2420_acknowledge(mote *m, uint8_t control);
void cc2420_settle(mote *m); /* after a change that may show on a pin or the meter */
bool cc2420_is_locked(const mote *m);
bool cc2420_rssi_is_valid(const mote *m);
int8_t cc2420_rssi(const mote *m);
uint16_t cc2420_crc(const uint8_t *bytes, unsigned len);
void cc2420_rx_abort(mote *m);
uint8_t cc2420_rx_pop(mote *m);

#define CC2420_ACK         0x02 /* frame control bytes */
#define CC2420_ACK_PENDING 0x12

#endif
