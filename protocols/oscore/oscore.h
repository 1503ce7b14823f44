/*
 * OSCORE (RFC 8613) with its default algorithms: AES-CCM-16-64-128, and HKDF with SHA-256.
 *
 * It derives keys, reads and writes the option's value, and seals and opens a plaintext. The CoAP
 * message around these is the caller's, as are the sequence numbers and the defence against replay.
 * There are no class I options.
 */
#ifndef MK_OSCORE_H
#define MK_OSCORE_H

#include <stdbool.h>
#include <stdint.h>

#include <motekey/sha256.h>
#include <motekey/status.h>

#include "crypto/symmetric/ccm.h"

#define MK_OSCORE_TAG_SIZE    8
#define MK_OSCORE_NUMBER_SIZE 5
#define MK_OSCORE_ID_MAX      7

/* Where it says that these may be absent, `bytes` is then NULL. */
typedef struct {
    const uint8_t *bytes;
    uint8_t len;
} mk_oscore_bytes;

typedef struct {
    uint8_t sender[MK_AES_KEY_SIZE], recipient[MK_AES_KEY_SIZE];
    uint8_t common_iv[MK_CCM_NONCE_SIZE];
} mk_oscore_keys;

/* ---- Deriving keys (section 3.2) ---- */

typedef struct {
    mk_oscore_bytes secret, salt;            /* the salt has up to 64 bytes */
    mk_oscore_bytes context;                 /* the ID context: up to 23 bytes, or absent */
    mk_oscore_bytes sender_id, recipient_id; /* up to MK_OSCORE_ID_MAX each */
} mk_oscore_inputs;

/* Zero it to start. */
typedef struct {
    mk_sha256_context hash;
    uint8_t prk[MK_SHA256_SIZE], block[MK_SHA256_SIZE];
    uint8_t stage;
} mk_oscore_derivation;

/* Does four compressions, and gives MK_AGAIN until the keys are whole. It then wipes `work`. */
mk_status mk_oscore_derive(mk_oscore_derivation *work, mk_oscore_keys *keys,
                           const mk_oscore_inputs *inputs);

/* ---- The option's value (section 6.1) ---- */

/* A sequence number, big-endian. Its partial IV is these bytes without the leading zeros. */
typedef struct {
    uint8_t bytes[MK_OSCORE_NUMBER_SIZE];
} mk_oscore_number;

typedef struct {
    bool has_number;
    mk_oscore_number number;
    mk_oscore_bytes context, kid; /* either may be absent */
} mk_oscore_option;

/* Gives its length, which is at most 7 more than those of the context and the kid. */
uint8_t mk_oscore_write_option(uint8_t *out, const mk_oscore_option *option);

/* False for any but the one encoding of an option. The context and the kid point into `value`. */
bool mk_oscore_read_option(mk_oscore_option *option, const uint8_t *value, uint8_t len);

/* ---- Sealing and opening (section 5) ---- */

/* One end's id, of up to MK_OSCORE_ID_MAX bytes, and one of its sequence numbers. */
typedef struct {
    mk_oscore_bytes id;
    const mk_oscore_number *number;
} mk_oscore_stamp;

/*
 * Encrypts `len` bytes in place, and writes the tag behind them. `request` is that of the message
 * or, for a response, of the request that it answers. The nonce comes from `nonce`: the message's
 * own stamp if it has a partial IV, and else the request's. Never seal two texts under one nonce.
 */
void mk_oscore_seal(const mk_oscore_keys *keys, const mk_oscore_stamp *request,
                    const mk_oscore_stamp *nonce, uint8_t *text, uint8_t len);

/* The reverse, for `len` bytes and their tag. After false the text is zero. */
bool mk_oscore_open(const mk_oscore_keys *keys, const mk_oscore_stamp *request,
                    const mk_oscore_stamp *nonce, uint8_t *text, uint8_t len);

/* The partial IV of a number. It points into that. */
mk_oscore_bytes mk_oscore_partial_iv(const mk_oscore_number *number);

#endif
