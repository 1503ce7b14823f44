/*
 * What a node keeps in EEPROM: its identity, its network's keys, the credentials of any peers that
 * it trusts by kid, and the seed of its random generator. docs/reference/formats.md gives the
 * format.
 *
 * Nothing here touches hardware. Reads go through the caller's function, and writes are handed to
 * the caller a byte at a time. Zero an mk_store before filling it in.
 */
#ifndef MOTEKEY_STORE_H
#define MOTEKEY_STORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <motekey/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MK_STORE_SIZE     3800 /* offsets from here on are the application's: never read or written */
#define MK_STORE_SEED_LEN 32

typedef struct {
    /* Fills `out` from the storage. Where there is nothing to read, it fills it with 0xff. */
    void (*read)(void *user, uint16_t offset, uint8_t *out, size_t len);
    void *user;

    /* A link calls these to keep new revocation lists and its peers' secrets. Without them it takes
     * no list, and resumes no link. It commits each peer's secret at each boot, and up to ten times
     * an hour: a store in flash needs a journal. The ration of boots needs `write`. */

    /* Starts to write one byte. It need not finish, nor report a failure: it is read back. */
    void (*write)(void *user, uint16_t offset, uint8_t value);
    /* True until the last write can be read back. */
    bool (*busy)(void *user);
    /* True once every write so far would survive a power cut. */
    bool (*commit)(void *user);
} mk_store;

/* Where a value lies in the storage. Its checksum has been verified; read it from there. */
typedef struct {
    uint16_t offset;
    uint16_t len;
} mk_store_span;

typedef struct {
    uint8_t address[8]; /* the EUI-64, most significant byte first */
    uint16_t pan_id;
    uint8_t method; /* EDHOC's: the private key is for signing (0) or for static DH (3) */
    int8_t suite;
    mk_store_span private_key;
    mk_store_span kid; /* empty if the credential is a certificate */
    mk_store_span credential;
    mk_store_span authority; /* its public key, as 04, x, y; empty unless there is a certificate */
    mk_store_span admission; /* as provisioned: the epoch (2 bytes) and the key (16); or empty */
} mk_store_identity;

/*
 * Finds the node's identity. After an error, *identity is zero.
 *   MK_ERR_NO_KEY       the node was never provisioned
 *   MK_ERR_UNSUPPORTED  the format is newer than this library
 *   MK_ERR_FORMAT       the identity, the authority's key or the admission key is damaged
 */
mk_status mk_store_find_identity(const mk_store *store, mk_store_identity *identity);

/*
 * Finds the credential of a trusted peer by its kid. Kids need not be unique: `index` counts the
 * matches from 0. Gives MK_ERR_CREDENTIAL, and an empty span, when there is no such entry or it is
 * damaged.
 */
mk_status mk_store_find_peer(const mk_store *store, const uint8_t *kid, size_t kid_len,
                             uint8_t index, mk_store_span *credential);

/*
 * Mixes `len` bytes of the board's noise into a seed, in place. Noise that is constant, known or
 * chosen by an attacker leaves a secret seed as good as it was. Noise from several sources can be
 * pooled by mixing each in turn into the same 32 bytes.
 */
void mk_store_mix(uint8_t seed[MK_STORE_SEED_LEN], const void *noise, size_t len);

/*
 * No board's noise is relied on, so each boot takes its seed from the stored one, and replaces
 * that first. The boot's seed is given only when the next one is stored and the old one erased: a
 * power cut at any moment cannot repeat it, and reading the EEPROM later does not reveal it.
 *
 *     status = mk_store_seed_begin_with(&store, &advance, noise, sizeof noise);
 *     while (status == MK_AGAIN) {
 *         write advance.value at advance.offset, and do other work until the write has finished;
 *         status = mk_store_seed_step(&store, &advance, seed);
 *     }
 */
typedef struct {
    uint16_t offset;
    uint8_t value;

    /* Private. */
    uint8_t position;
    uint8_t slot;
    uint8_t next[MK_STORE_SEED_LEN + 4];
    uint8_t seed[MK_STORE_SEED_LEN];
} mk_store_advance;

/*
 * Gives MK_AGAIN with the first write, or MK_ERR_NO_SEED if no whole seed is stored, or
 * MK_ERR_UNSUPPORTED. After an error, *advance is zero.
 *
 * The noise enters both this boot's seed and the next. It is all that tells two boots apart if one
 * image of the storage is written twice.
 */
mk_status mk_store_seed_begin_with(const mk_store *store, mk_store_advance *advance,
                                   const void *noise, size_t len);

/* The same, for a board that has no noise. */
mk_status mk_store_seed_begin(const mk_store *store, mk_store_advance *advance);

/*
 * Reads the last write back. Gives MK_AGAIN with the next one; or MK_OK and this boot's seed, which
 * the caller wipes after use; or MK_ERR_NO_SEED if the write did not hold; or MK_ERR_STATE if no
 * write was asked for. Unless it gives MK_AGAIN it wipes *advance. Only MK_OK writes to `seed`.
 */
mk_status mk_store_seed_step(const mk_store *store, mk_store_advance *advance,
                             uint8_t seed[MK_STORE_SEED_LEN]);

/*
 * A dying battery can reset a node over and over, and each boot writes a seed. The storage holds a
 * reserve of boots. Each boot takes one before it writes anything else, and running with the radio
 * in use, which such a battery cannot bear for long, gives them back. As the reserve runs low a
 * boot must wait first, for a whole period at the most. Neither RAM nor the cause of the reset
 * plays a part.
 *
 *     sleep for mk_store_ration_begin(&store, &ration, weak_supply, turn) milliseconds;
 *     while (mk_store_ration_step(&store, &ration))
 *         do other work until the write has finished;
 *     advance the seed;
 *     start the link;
 *     after each MK_STORE_RATION_REFILL(weak_supply): mk_store_ration_refill(&store, turn++);
 */
#define MK_STORE_RATION_BOOTS 32
/* Milliseconds: 17.5 minutes; and 131 or 33 seconds. */
#define MK_STORE_RATION_PERIOD              (UINT32_C(1) << 20)
#define MK_STORE_RATION_REFILL(weak_supply) ((weak_supply) ? UINT32_C(1) << 17 : UINT32_C(1) << 15)

typedef struct {
    /* Private. */
    uint8_t cells[5];
    uint8_t position;
} mk_store_ration;

/*
 * Writes nothing, and gives the wait. Call it only for a storage that holds an identity.
 * A weak supply may use only the first boots of the reserve, so that a fresh battery need not wait;
 * pass false if the supply is unknown. `turn` spreads the wear: any number that varies will do.
 */
uint32_t mk_store_ration_begin(const mk_store *store, mk_store_ration *ration, bool weak_supply,
                               uint8_t turn);

/* True if it has started a write, through store->write; false when there are no more. */
bool mk_store_ration_step(const mk_store *store, mk_store_ration *ration);

/*
 * True if it has started a write, for which the storage must not be busy. Commit it. False if the
 * reserve is full, as it then stays until the next boot.
 */
bool mk_store_ration_refill(const mk_store *store, uint8_t turn);

#ifdef __cplusplus
}
#endif

#endif
