/* The receiving half of the CC2420's driver. */
#ifndef MICAZ_CC2420_INBOX_H
#define MICAZ_CC2420_INBOX_H

#include "net/linkaddr.h"

enum {
    CC2420_MAX_FRAME =
        125, /* without the two bytes of checksum, which arrive as RSSI and quality */
    CC2420_ACK_LENGTH = 3,
    CC2420_RSSI_OFFSET = -45 /* from the chip's scale to dBm */
};

extern struct cc2420_shared {
    uint8_t rx_mode;
    uint16_t pan_id;
    uint8_t own_address[LINKADDR_SIZE]; /* as on the air: least significant byte first */
    int8_t last_rssi;
    uint8_t last_quality;
    bool
        loaded; /* the prepared frame is in the transmit FIFO, and no acknowledgement replaced it */
} cc2420_shared;

void cc2420_inbox_init(void);

/* Between these a frame may land in packetbuf, so no process may run. The second passes it up. */
void cc2420_inbox_open(void);
void cc2420_inbox_close(void);

/* The inbox keeps only the acknowledgement of the frame that was last loaded, once that is sent.
 * Hold the lock around these two, and around cc2420_inbox_take(). */
void cc2420_inbox_note_loaded(const uint8_t *frame);
void cc2420_inbox_note_sent(void);

/* As radio_driver's pending_packet and read. */
int cc2420_inbox_pending(void);
int cc2420_inbox_take(void *frame, unsigned short capacity);

#endif
