/*
 * The link layer: finds neighbours, agrees on a key with each by EDHOC, and secures
 * IEEE 802.15.4 data frames with it (security level 6: encryption and a 64-bit MIC).
 *
 * It does no I/O and allocates nothing. A main loop drives it:
 *
 *   for (;;) {
 *     if (a frame arrived && mk_link_receive(&link, frame, len, now, &data) == MK_OK &&
 *         data.payload != NULL)
 *       hand data to the application;
 *     while (the radio is free && (len = mk_link_poll(&link, frame, sequence, now)) != 0)
 *       send frame, and advance sequence;
 *     if (!mk_link_step(&link, now))
 *       sleep for mk_link_wait(&link, now) milliseconds, or until a frame arrives;
 *   }
 *
 * A frame is whole: it starts with the MAC header, and has neither length byte nor FCS.
 * An address is an EUI-64, most significant byte first. `now` is in milliseconds from any
 * origin; it may wrap, and never goes back. No call may interrupt another on the same link.
 */
#ifndef MOTEKEY_LINK_H
#define MOTEKEY_LINK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <motekey/drbg.h>
#include <motekey/edhoc.h>
#include <motekey/revocation.h>
#include <motekey/status.h>
#include <motekey/store.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MK_LINK_ADDRESS_SIZE 8
#define MK_LINK_KEY_SIZE     16
#define MK_LINK_SEED_SIZE    MK_DRBG_SEED_SIZE

/* The longest frame that the link makes: 122 bytes once the radio adds the FCS. */
#define MK_LINK_MAX_FRAME 120
/* Where the payload starts in a secured frame: after the MAC and security headers. */
#define MK_LINK_PAYLOAD_OFFSET 26
#define MK_LINK_MIC_SIZE       8
/* The largest payload of one frame: 86 bytes. */
#define MK_LINK_MAX_PAYLOAD (MK_LINK_MAX_FRAME - MK_LINK_PAYLOAD_OFFSET - MK_LINK_MIC_SIZE)
/* Room for any result of mk_link_outcome_name, with its terminator. */
#define MK_LINK_OUTCOME_NAME_SIZE 24

/* Later releases may add kinds: ignore those that you do not know. */
typedef enum MK_ENUM_PACKING {
    MK_LINK_PREPARE_START, /* work ahead for the next handshake: its ephemeral key */
    MK_LINK_PREPARE_END,
    MK_LINK_HANDSHAKE_START, /* the node first works on a handshake */
    MK_LINK_HANDSHAKE_END,   /* exactly one for each start */
    /* Both ends hold a new key, and each other's broadcast key. It comes again at each rekeying. */
    MK_LINK_NEIGHBOUR_KEYED,
    MK_LINK_NEIGHBOUR_LOST,    /* a keyed neighbour is so no longer */
    MK_LINK_NEIGHBOUR_REFUSED, /* this node turned another away */
    MK_LINK_NEW_REVOCATIONS,   /* a newer list is in force; the losses that it causes came first */
    /* The store is too worn for a newer list. Its links have ended, and no new neighbour is keyed.
     */
    MK_LINK_UNSTORED_REVOCATIONS,
    /* Another node turned this one away, or this one's own ration of handshakes is spent. */
    MK_LINK_TURNED_AWAY,
    MK_ENUM_WIDTH(MK_LINK_EVENT_KIND_WIDTH)
} mk_link_event_kind;

/* How a handshake ended, or why a neighbour was lost or refused. Later releases may add causes. */
typedef enum MK_ENUM_PACKING {
    MK_LINK_OK,                    /* the key is confirmed and in use */
    MK_LINK_TIMEOUT,               /* the peer fell silent, or never finished computing */
    MK_LINK_ABANDONED,             /* the peer no longer knows the handshake, as after a reboot */
    MK_LINK_REFUSED_BY_PEER,       /* the peer sent an EDHOC error */
    MK_LINK_UNKNOWN_CREDENTIAL,    /* the lookup has no credential for the peer's kid */
    MK_LINK_WRONG_ADDRESS,         /* the peer's credential names another link address */
    MK_LINK_AUTHENTICATION_FAILED, /* a signature, MAC or tag is wrong */
    MK_LINK_UNSUPPORTED,           /* the peer uses another method or suite */
    MK_LINK_BAD_MESSAGE,           /* a message is malformed or too long */
    MK_LINK_LOCAL_ERROR,           /* this node's own key, credential or buffer is at fault */
    MK_LINK_FOREIGN,               /* the peer's certificate is not from this node's authority */
    MK_LINK_REVOKED,               /* the peer's certificate is revoked */
    MK_LINK_TABLE_FULL,            /* there is no slot, and the link can be done without */
    MK_LINK_KEY_SPENT,             /* the key's counter ran out before a rekeying succeeded */
    MK_LINK_EVICTED,               /* one end gave the slot to another; sending brings it back */
    MK_LINK_RATIONED,              /* there have been too many handshakes of late */
    MK_LINK_BACKED_OFF,            /* the last handshake failed, and the next must wait */
    MK_ENUM_WIDTH(MK_LINK_OUTCOME_WIDTH)
} mk_link_outcome;

typedef struct {
    mk_link_event_kind kind;
    const uint8_t *peer;     /* the peer's address; NULL for an event that concerns none */
    bool initiator;          /* this node's role, if the event comes from a handshake */
    mk_link_outcome outcome; /* of a handshake; the cause of a loss or a refusal */
    bool resumed;            /* the handshake is a resumption, which needs no curve work */
    /* At MK_LINK_NEIGHBOUR_KEYED: the neighbour opened no frame that was sealed for it in so many
     * seconds before now. See mk_link_unseal. */
    uint8_t unheard;
} mk_link_event;

/* A link, and its table's memory for one neighbour. The members are private. A link must not be
 * moved or copied. */
typedef struct mk_link mk_link;
typedef struct mk_link_neighbour mk_link_neighbour;

/*
 * Zero it before filling it in: later releases add members whose zero keeps today's behaviour.
 * Of this header, a callback may call only mk_link_is_keyed, mk_link_get_counters, mk_link_export
 * and mk_link_outcome_name.
 */
typedef struct {
    void *user; /* handed to every callback */

    /*
     * The node's identity and whom it trusts, as in mk_edhoc_config. With `authority_key`,
     * credentials are certificates. Without it they are found by `peer_credential`, and the subject
     * (`sub`) is the node's address, as text like "02-00-00-00-00-00-00-2A". Either way the link
     * refuses a peer whose credential names another address than its frames do.
     */
    mk_status (*private_key)(void *user, uint8_t *out, size_t len);
    mk_status (*credential)(void *user, uint8_t *out, size_t *len);
    mk_status (*peer_credential)(void *user, const mk_edhoc_peer_id *id, uint8_t *out, size_t *len);
    mk_status (*authority_key)(void *user, uint8_t *out, size_t len);
    const mk_edhoc_authority_table *authority_table; /* optional */

    /* Optional. Called from mk_link_receive, mk_link_poll and mk_link_step as things happen. The
     * event lasts until it returns. */
    void (*event)(void *user, const mk_link_event *event);

    /* Every node of a network has the same suite and method; there is no falling back. */
    const mk_edhoc_suite *suite;
    uint8_t method;

    uint8_t address[MK_LINK_ADDRESS_SIZE];
    uint16_t pan_id;

    /* So many neighbours are keyed at once, up to 254. Beyond that they take turns. */
    mk_link_neighbour *neighbours;
    uint8_t neighbour_count;

    /* For one handshake message. At least MK_EDHOC_CERTIFIED_BUFFER_SIZE bytes, or in the
     * suite ted127 MK_EDHOC_TED127_BUFFER_SIZE. Without certificates, MK_EDHOC_BUFFER_SIZE. */
    uint8_t *buffer;
    size_t buffer_size;

    /* Holds the admission key and the revocation list. If it can be written, and credentials are
     * not found by `peer_credential`, it also keeps the secrets from which links are resumed. */
    const mk_store *store;

    /* Instead, for a network whose nodes have no store: 16 secret bytes that they all share. */
    const uint8_t *admission_key;

    /* Seconds within which a key is replaced: 128 to 8,000,000, or 0 for a day. */
    uint32_t key_lifetime;
    /* Seconds of silence after which a neighbour is lost: up to 4,000, or 0 for 600. */
    uint16_t neighbour_timeout;
    /* Set it if neighbours sleep, so that a broadcast or an unanswered frame costs much. Beacons,
     * and hellos to a silent neighbour, are then rarer. */
    bool radios_sleep;

    /* Set by mk_link_configure. Where one of the four callbacks is NULL, the link reads the store.
     */
    struct {
        mk_store_span private_key, credential, authority;
    } stored;

    /*
     * Optional, to save RAM: the bytes at `neighbours`, as few as
     * MK_LINK_PARKED_TABLE_SIZE(neighbour_count). The link then parks its neighbours' keys in the
     * store, which must bear small and frequent writes, as an EEPROM does. If that has no room,
     * fewer neighbours are keyed at once.
     */
    size_t table_size;
} mk_link_config;

/* Counts since mk_link_init. They wrap. Later releases may add members at the end. */
typedef struct {
    uint16_t sent;        /* the application's frames that were sealed */
    uint16_t delivered;   /* and that were opened */
    uint16_t replayed;    /* frames whose counter was not fresh, MAC retries among them */
    uint16_t unauthentic; /* frames with a wrong MIC or admission tag */
    uint16_t no_key;      /* frames that could not be sealed or opened for want of a key */
    uint16_t keyed;       /* the three neighbour events */
    uint16_t lost;
    uint16_t refused;
} mk_link_counters;

#include <motekey/link_state.h>

/* The least memory for a table of `count` neighbours: with their keys in the store, and in RAM. */
#define MK_LINK_PARKED_TABLE_SIZE(count) (((count) + 1) * sizeof(mk_link_slot))
#define MK_LINK_TABLE_SIZE(count)                                                                  \
    (MK_LINK_PARKED_TABLE_SIZE(count) + ((count) + 1 - MK_LINK_CELLS) * sizeof(mk_link_keys))

/* An authentic, fresh payload. */
typedef struct {
    const uint8_t *payload; /* inside the frame; NULL if the frame was not for the application */
    size_t payload_len;
    uint8_t source[MK_LINK_ADDRESS_SIZE];
    bool broadcast; /* then any neighbour of `source` could have made it */
} mk_link_data;

/*
 * Fills in all that a provisioned store knows: `store`, `address`, `pan_id`, `method`, `suite`, and
 * where the keys and credentials lie, so that their four callbacks are not needed. `suites` are
 * those that the program can run. The caller fills in the table, the buffer and what is optional.
 *
 * Errors: those of mk_store_find_identity, after which `config->store` is NULL. Or the identity was
 * found, and is filled in but for its suite:
 *   MK_ERR_UNSUPPORTED  its suite is not among `suites`, or it has a kid in a build without them
 */
mk_status mk_link_configure(mk_link_config *config, const mk_store *store,
                            const mk_edhoc_suite *const *suites, size_t suite_count);

/*
 * Starts a link with no neighbours, and clears the table. `config`, and what it points to, must
 * outlast the link unchanged.
 *
 * `seed` is secret, and must differ at every boot: the same seed gives the same ephemeral keys.
 * The caller wipes it afterwards.
 *
 * The link must not be used after a failure:
 *   MK_ERR_ARGUMENT     a member is missing, the table is empty, or the buffer is too small
 *   MK_ERR_NO_KEY       there is no admission key; with a certificate it must be in the store
 *   MK_ERR_UNSUPPORTED  the method is unknown, or the suite lacks it; or there is a store, and
 *                       MK_CONF_LINK_STORE is 0
 *   MK_ERR_CREDENTIAL   the node's credential cannot be read, or is not for `config->address`
 *                       or, if it is a certificate, for the suite and the method
 */
mk_status mk_link_init(mk_link *link, const mk_link_config *config,
                       const uint8_t seed[MK_LINK_SEED_SIZE], uint32_t now);

/*
 * Makes a secured frame for `destination`, in place. The caller has put `payload_len` bytes at
 * `frame + MK_LINK_PAYLOAD_OFFSET`, and the buffer has MK_LINK_MIC_SIZE more after them.
 * `sequence` is the MAC's sequence number, which the MIC covers. The frame asks for an
 * acknowledgement, unless `destination` is NULL: that broadcasts to all keyed neighbours.
 *
 * Seal a payload once, and let the MAC retry the same bytes: the peer then delivers it once.
 * Frames for one destination, those from mk_link_poll among them, must go out in the order in which
 * they were made. A rekeying does not spoil frames that are waiting to go out.
 *
 * On failure the buffer is unchanged and `*frame_len` is 0:
 *   MK_ERR_SPACE   `payload_len` is over MK_LINK_MAX_PAYLOAD
 *   MK_ERR_NO_KEY  there is no usable key for `destination`, or no keyed neighbour to broadcast to.
 *                  The link now keys that destination ahead of others, even if the table is full:
 *                  poll, and seal again at its MK_LINK_NEIGHBOUR_KEYED.
 */
mk_status mk_link_seal(mk_link *link, uint8_t *frame, size_t *frame_len, const uint8_t *destination,
                       size_t payload_len, uint8_t sequence);

/* Has that neighbour keyed as mk_link_seal does, with no frame to seal. */
void mk_link_request(mk_link *link, const uint8_t address[MK_LINK_ADDRESS_SIZE]);

/*
 * For a frame from mk_link_seal that was never acknowledged. If its destination has said that it
 * lacks the key, as after a reboot, the link keys it anew, and this gives MK_OK with the payload in
 * clear again at `frame + MK_LINK_PAYLOAD_OFFSET`. The frame may have arrived before the key was
 * lost. So seal the payload again only at that neighbour's next event, if that is
 * MK_LINK_NEIGHBOUR_KEYED and fewer than its `unheard` seconds have passed since the first sealing.
 *
 * Otherwise the frame is unchanged, and the result is MK_ERR_STATE. The link then takes the silence
 * as a sign that it may have moved, and looks for new neighbours. Poll afterwards in either case.
 */
mk_status mk_link_unseal(mk_link *link, uint8_t *frame, size_t frame_len, size_t *payload_len,
                         uint32_t now);

/* Optional. Tells that such a frame was acknowledged, so that the link stops looking. */
void mk_link_note_acknowledgement(mk_link *link);

/*
 * Whether the MAC should acknowledge a frame for this node: not if the link has no key for it, so
 * that its sender knows. Give the frame to mk_link_receive either way. This call alone may
 * interrupt others; it is short, and writes nothing.
 */
bool mk_link_would_take(const mk_link *link, const uint8_t *frame, size_t frame_len);

/*
 * Optional. Tells how often the MAC found the channel busy while it sent a frame from mk_link_poll.
 * The link then leaves more of the air to others.
 */
void mk_link_note_busy_channel(mk_link *link, uint8_t times, uint32_t now);

/*
 * Optional. Tells that the MAC repeated such a frame for as long as a resting radio sleeps, and
 * nobody acknowledged it. Forged frames can then draw fewer of those.
 */
void mk_link_note_vain_search(mk_link *link, const uint8_t *frame, uint32_t now);

/*
 * Optional. While `frequent`, broadcasts have the frame-pending bit, by which a MAC can tell
 * sleeping neighbours that more will follow. The MIC covers that bit, so call this before sealing.
 * A radio acts on it unchecked.
 */
void mk_link_set_frequent_broadcasts(mk_link *link, bool frequent);

/*
 * Takes any frame off the air, and opens it in place. It does no curve work. Pass every frame,
 * MAC retries included. Call mk_link_poll afterwards, whatever the result: one answer is kept.
 *
 * MK_OK with `data->payload` set is the application's data. MK_OK with NULL was one of the link's
 * own frames. After a failure `data->payload` is NULL and the frame holds no plaintext:
 *   MK_ERR_FORMAT  not a frame of ours, not for this node or PAN, or not at level 6
 *   MK_ERR_NO_KEY  there is no key for its source, or none of that index that is still trusted
 *   MK_ERR_REPLAY  its counter is not fresh, as in a MAC retry
 *   MK_ERR_AUTH    its MIC is wrong
 */
mk_status mk_link_receive(mk_link *link, uint8_t *frame, size_t frame_len, uint32_t now,
                          mk_link_data *data);

/*
 * Runs the timers, and writes the next of the link's own frames, with `sequence` as its sequence
 * number. Returns its length, or 0 when there is none. Frames wait until they are asked for, so
 * call it only when the MAC has room; but ask for them before sealing data. A unicast frame asks
 * for an acknowledgement; a beacon is broadcast and does not. The link repeats what gets lost.
 */
size_t mk_link_poll(mk_link *link, uint8_t frame[MK_LINK_MAX_FRAME], uint8_t sequence,
                    uint32_t now);

/*
 * Whether a frame from mk_link_poll may be for a node that is not there, such as the reply to a
 * replayed offer. A MAC whose retries are dear should make as few as it can: the link repeats it.
 */
bool mk_link_is_tentative(const uint8_t *frame);

/*
 * Does one short slice of a handshake's computation. Returns false if there was nothing to do.
 * Go on receiving and polling between slices: that is how a peer learns that this node is still
 * at work. Poll after the last slice, which leaves a message to send.
 */
bool mk_link_step(mk_link *link, uint32_t now);

/*
 * For a loop that does not poll after every slice: whether the last one has left a frame that lets
 * the peer start on its own work. This call is quick.
 */
bool mk_link_is_urgent(const mk_link *link);

/*
 * For the same loop, now and then: whether mk_link_poll has anything else to do, at the time of the
 * last slice. That is cheaper than a poll that finds nothing.
 */
bool mk_link_poll_is_due(const mk_link *link);

/*
 * Milliseconds until mk_link_poll or mk_link_step next has something to do: 0 if one has now, and
 * never more than 16,000. Any other call on the link may shorten it.
 */
uint32_t mk_link_wait(const mk_link *link, uint32_t now);

/* Whether `address` is between its events MK_LINK_NEIGHBOUR_KEYED and MK_LINK_NEIGHBOUR_LOST. */
bool mk_link_is_keyed(const mk_link *link, const uint8_t address[MK_LINK_ADDRESS_SIZE]);

/*
 * Whether that neighbour has said that it lacks the key, and this is not settled yet. A frame for
 * it is then not worth many tries. If this ends with no event, it had the key after all.
 */
bool mk_link_is_doubted(const mk_link *link, const uint8_t address[MK_LINK_ADDRESS_SIZE]);

/*
 * The link's own copy of an address, aligned as a uint16_t is, or NULL. It has one for each sender
 * of data, and keeps it in its place for as long as that neighbour is keyed.
 */
const uint8_t *mk_link_lasting_address(const mk_link *link,
                                       const uint8_t address[MK_LINK_ADDRESS_SIZE]);

/*
 * The address of the keyed neighbour with this index, from 0, or NULL past the last. Indices shift
 * as neighbours come and go, but an address stays in its place for as long as it is keyed.
 */
const uint8_t *mk_link_keyed_neighbour(const mk_link *link, uint8_t index);

/* The link's counters, which it keeps up to date. */
const mk_link_counters *mk_link_get_counters(const mk_link *link);

/*
 * Derives a key for the application, as mk_edhoc_export does. Call it from the event callback, at
 * MK_LINK_NEIGHBOUR_KEYED: the neighbour gets the same bytes for the same label and context at its
 * own event. Labels from 32768 to 65279 are free. At any other time it gives MK_ERR_STATE.
 */
mk_status mk_link_export(mk_link *link, uint16_t label, const uint8_t *context, size_t context_len,
                         uint8_t *out, size_t len);

/* Writes "ok", "timeout", "unknown-credential" and so on, and returns `name`. */
char *mk_link_outcome_name(char name[MK_LINK_OUTCOME_NAME_SIZE], mk_link_outcome outcome);

#ifdef __cplusplus
}
#endif

#endif
