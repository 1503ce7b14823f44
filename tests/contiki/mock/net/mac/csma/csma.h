/* Only what Contiki-NG's CSMA offers too. Cooja's motes acknowledge in software. */
#ifndef NET_MAC_CSMA_CSMA_H
#define NET_MAC_CSMA_CSMA_H

#include "net/netstack.h"

#define CSMA_ACK_LEN 3

#if defined(CSMA_CONF_SEND_SOFT_ACK)
#define CSMA_SEND_SOFT_ACK CSMA_CONF_SEND_SOFT_ACK
#else
#define CSMA_SEND_SOFT_ACK CONTIKI_TARGET_COOJA
#endif

extern const struct mac_driver csma_driver;

#endif
