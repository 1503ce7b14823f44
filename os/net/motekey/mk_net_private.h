/*
 * motekey as a Contiki MAC layer, on top of CSMA. The files of this folder use only what Contiki-NG
 * itself offers, so that they serve its boards as well as the MICAz.
 * Each calls only those above it:
 *
 *   mk_net_state.c      the link's memory and clock
 *   mk_net_counters.c   its counters, for applications that ask
 *   mk_net_store.c      the storage, and its reserve of boots
 *   mk_net_out.c        frames on their way out
 *   mk_net_waiting.c    the application's packets, which wait for their key or for the MAC
 *   mk_net_direct.c     packets that do not wait
 *   mk_net_console.c    the link's events, as lines
 *   mk_net_events.c     events and exported keys, for applications that ask
 *   mk_net_join.c       takes the identity and the seed from storage, and starts the link layer
 *   mk_net_process.c    gives the link layer its time
 *   mk_net_mac.c        the MAC driver and the framer
 *   mk_net_revocation.c the sink's serial protocol
 *   mk_net_nullnet.c    keeps a NullNet application's pointers out of packetbuf
 */
#ifndef MK_NET_PRIVATE_H
#define MK_NET_PRIVATE_H

#include <motekey/link.h>
#include <motekey/store.h>

#include "contiki.h"
#include "mk_net.h"
#include "mk_net_board.h"
#include "mk_net_routing.h"
#include "net/mac/csma/csma.h"

#ifndef CSMA_IS_MOTEKEYS
#define CSMA_IS_MOTEKEYS 0 /* it is Contiki-NG's */
#endif

_Static_assert(LINKADDR_SIZE == MK_LINK_ADDRESS_SIZE, "motekey needs link addresses of 8 bytes");
_Static_assert(MK_CONF_LINK_STORE, "a node's identity is in its store");

/* Never inlined, so that its buffers do not lie under the deep stacks of hashing and curve code. */
#define MK_NET_APART __attribute__((noinline))

/* An absolute symbol in the ELF file. It takes no memory, and is not flashed. */
#define DESCRIBE(symbol, value) __asm__(".global " #symbol "\n.set " #symbol ", %c0" ::"i"(value))

/* A little over an AVR's 8.5 ms for a byte of EEPROM. */
#define MK_NET_WRITE_TIME (CLOCK_SECOND / 113 + 1)

/* The seed is advanced before the link starts, so the two share their memory. */
typedef union {
    struct {
        uint8_t noise[MK_STORE_SEED_LEN];
        uint8_t samples[MK_NET_SAMPLE_ROOM];
        mk_store_ration ration;
        mk_store_advance advance;
        mk_sha256_context hash;
        uint8_t seed[MK_STORE_SEED_LEN];
        mk_drbg drbg;
        int8_t told;   /* the last reason for not joining */
        uint8_t looks; /* since then */
    } boot;
    mk_link link;
} mk_net_memory;

extern mk_net_memory mk_net;

/* With kids, credentials may leave the storage no room for keys: RAM then holds those of eight. */
#define MK_NET_KEYS_IN_RAM                                                                         \
    (!MK_CONF_PARK_KEYS ? MK_CONF_NEIGHBOURS : MK_CONF_KIDS ? MIN(MK_CONF_NEIGHBOURS, 8) : 1)
#define MK_NET_TABLE_SIZE                                                                          \
    MAX(MK_LINK_PARKED_TABLE_SIZE(MK_CONF_NEIGHBOURS), MK_LINK_TABLE_SIZE(MK_NET_KEYS_IN_RAM))

typedef union {
    mk_link_slot first;
    uint8_t bytes[MK_NET_TABLE_SIZE];
} mk_net_table;

extern mk_net_table mk_net_neighbours;

/* Whether mk_net.link has been started. */
extern bool mk_net_joined;

/* Until then: whether joining has met something that makes it take more than a moment. */
extern bool mk_net_is_held_up;

/* The link's copy of the address that it keyed last, or NULL. */
extern const uint8_t *mk_net_newest;

PROCESS_NAME(mk_net_process);

/* Milliseconds. They wrap at 2^32, whatever the clock's width and rate. */
uint32_t mk_net_now(void);

/* Ends once the link is started. Call it at every event of the process that owns `timer`. */
MK_NET_APART PT_THREAD(mk_net_join(struct pt *pt, struct etimer *timer));

extern const mk_store mk_node_store;

/* Takes this boot from the storage's reserve. The first gives the seconds to wait before the
 * second, which is true as long as it starts a write. */
uint16_t mk_net_ration_begin(bool is_weak);
bool mk_net_ration_step(void);

/* Once the link runs, boots go back. The second gives one if it is due, and returns the
 * milliseconds until the next is. */
void mk_net_ration_start_refills(void);
uint32_t mk_net_ration_refill(void);

void mk_net_report(void *context, const mk_link_event *event);

/* Also gets the link's events. NULL unless the application asks, so that others link no queue. */
extern void (*mk_net_observer)(const mk_link_event *event);

/* The MAC driver's switch. */
int mk_net_on(void);
int mk_net_off(void);

/* Switches the radio on, unless the application has switched the MAC off. The calling process is
 * the one that mk_net_stir() polls. */
void mk_net_listen(void);

/* Sets packetbuf's receiver from the frame in it: zero for a broadcast. */
void mk_net_note_destination(void);

/* Call the first after anything that may have given the link something to send. The second is true
 * from then until the link has been asked, and had nothing. */
void mk_net_stir(void);
bool mk_net_is_stirred(void);

/* Queues the link's next own frame, unless CSMA still holds any. Each stirs as it leaves. */
MK_NET_APART void mk_net_send_own_frame(void);

/* Call it after each of the link's own frames that comes in. */
void mk_net_drop_futile_frame(void);

/* Whether CSMA would take a packet of the application's now. */
bool mk_net_can_send(uint8_t payload_len);

/* Then turns the payload in packetbuf into a secured frame, which must go to CSMA. False for want
 * of a key: the payload then lies MK_LINK_PAYLOAD_OFFSET further on. */
bool mk_net_seal(void);

/* Call it first in that frame's callback, and mk_net_send_own_frame() next. True if packetbuf holds
 * the payload in clear again, as mk_link_unseal leaves it. */
bool mk_net_take_back(int status, size_t *payload_len);

/* Whether a packet could be sealed now, to follow the one that is out. */
bool mk_net_can_follow(const uint8_t *destination, uint8_t payload_len);

/* Gives it to CSMA, once it is sealed. It leaves only if the one before it succeeds. That one's
 * callback then calls neither mk_net_take_back() nor mk_net_send_own_frame(). */
void mk_net_follow(void);

/* While the packet that is out has another callback than a follower needs. */
void mk_net_forbid_followers(bool forbids);

/* The console's line for a packet to packetbuf's receiver. */
void mk_net_report_no_key(void);

#if CSMA_IS_MOTEKEYS
#define MK_NET_PACKETS_WAIT CSMA_PACKETS_WAIT
#else
#define MK_NET_PACKETS_WAIT 1
#endif

#if MK_NET_PACKETS_WAIT
/* As the MAC driver's send, for a payload that is not too long. */
void mk_net_send(mac_callback_t callback, void *argument);

/* Sends what can go, fails what has waited too long, and asks the link for the others' keys. */
void mk_net_waiting_serve(void);
bool mk_net_waiting_is_empty(void);
void mk_net_waiting_note(const mk_link_event *event);
#else
#define mk_net_send                mk_net_send_at_once
#define mk_net_waiting_serve()     ((void)0)
#define mk_net_waiting_is_empty()  true
#define mk_net_waiting_note(event) ((void)0)
#endif

#endif
