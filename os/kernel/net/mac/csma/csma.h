/* Unslotted CSMA with acknowledgements and retransmission, on a radio that sleeps unless
 * MK_CONF_ALWAYS_ON is set. */
#ifndef NET_MAC_CSMA_CSMA_H
#define NET_MAC_CSMA_CSMA_H

#include "net/netstack.h"
#include "net/packetbuf.h"

/* Room for frames that wait for the air. Each takes its length and 6 bytes. */
#ifndef CSMA_CONF_QUEUE_BYTES
#define CSMA_CONF_QUEUE_BYTES 192
#endif

#ifndef CSMA_CONF_MAX_FRAME_RETRIES
#define CSMA_CONF_MAX_FRAME_RETRIES 7
#endif

#define CSMA_ACK_LEN 3

/* This CSMA has the calls below, and its radio asks mac_screen(). */
#define CSMA_IS_MOTEKEYS 1

/* The radio driver acknowledges from its interrupt, on time even during curve arithmetic. */
#define CSMA_SEND_SOFT_ACK 0

/* Whether a frame of this length would be queued. Contiki-NG has no such call. */
bool csma_has_room(uint8_t length);

/* In a sender's callback: how often its frame found the channel busy. Nor has it this one. As
 * there, packetbuf holds a frame again that ended in MAC_TX_NOACK. */
uint8_t csma_busy_channels(void);

extern const MK_ROM struct mac_driver csma_driver;

#endif
