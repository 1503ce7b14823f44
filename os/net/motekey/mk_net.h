/*
 * What an application may ask of motekey. It need not ask anything: whatever it sends is secured
 * or refused, and it receives nothing but what keyed neighbours secured.
 */
#ifndef MK_NET_H
#define MK_NET_H

#include <stdbool.h>
#include <stdint.h>

#include <motekey/link.h>

#include "net/linkaddr.h"

/* The most that one packet carries. */
#define MK_NET_MAX_PAYLOAD MK_LINK_MAX_PAYLOAD

/* Whether a packet for this neighbour can be sent without waiting for a key. */
bool mk_net_is_keyed(const linkaddr_t *neighbour);

/* Gives the keyed neighbour with this index, from 0. False, and nothing written, past the last.
 * Indices may shift whenever the caller waits. */
bool mk_net_keyed_neighbour(unsigned index, linkaddr_t *neighbour);

/* Gives the neighbour that was keyed last. False, and nothing written, if it is so no longer. */
bool mk_net_newest_neighbour(linkaddr_t *neighbour);

/*
 * Says how many more unicast packets of at least `least_len` bytes the application can take.
 * Further ones are neither acknowledged nor opened, so their senders keep them. Call it again
 * whenever that changes, from the input callback too. At first, and with 255, there is no limit.
 */
void mk_net_set_room(uint8_t packets, uint8_t least_len);

/* Copies the link layer's counters. They are all zero until the node has joined. */
void mk_net_get_counters(mk_link_counters *counters);

/* Makes this node take revocation lists from `motekey deliver` on its console. Call it on the sink
 * alone: the others get them by radio. */
void mk_net_accept_revocations(void);

/* Later releases may add kinds: ignore those that you do not know. */
typedef enum {
    MK_NET_KEYED, /* packets and broadcasts now pass both ways. It comes again at each rekeying. */
    MK_NET_LOST,  /* a keyed neighbour is so no longer */
    MK_NET_REFUSED,    /* this node turned another away */
    MK_NET_TURNED_AWAY /* another turned this one away, or its own ration of handshakes is spent */
} mk_net_event_kind;

typedef struct {
    mk_net_event_kind kind;
    linkaddr_t neighbour;
    mk_link_outcome cause; /* of all but a keying; mk_link_outcome_name gives its text */
} mk_net_event;

/*
 * Asks for events, or with NULL for no more. They come in order, from a process of their own, soon
 * after it happened, so the callback may send. The event lasts until the callback returns.
 */
void mk_net_set_event_callback(void (*callback)(const mk_net_event *event));

/*
 * Asks for a call at each keying, before its MK_NET_KEYED event and before the handshake's secrets
 * are wiped. The call comes from inside the link layer: derive keys and store them, but do not
 * send or touch packetbuf.
 */
void mk_net_set_export_callback(void (*callback)(const linkaddr_t *neighbour));

/*
 * Derives a key for the application. The neighbour gets the same bytes for the same label and
 * context. Labels from 32768 to 65279 are free. Outside the export callback it gives MK_ERR_STATE.
 */
mk_status mk_net_export(uint16_t label, const uint8_t *context, size_t context_len, uint8_t *out,
                        size_t len);

#endif
