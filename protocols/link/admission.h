/* What the network's admission key proves: tags on the link's own packets, and challenges. */
#ifndef MK_LINK_ADMISSION_H
#define MK_LINK_ADMISSION_H

#include <motekey/link.h>

/* Challenges and rations go by periods of 2^14 ms. */
#define MK_ADMISSION_PERIOD_BITS 14
#define MK_ADMISSION_PERIOD      (UINT32_C(1) << MK_ADMISSION_PERIOD_BITS)

/* The epoch of the node's admission key. */
static inline uint16_t mk_admission_epoch(const mk_link *link)
{
    return link->list.epoch;
}

/* Appends the tag to the `len` bytes of an unsecured frame. False if `epoch` is not admitted. */
bool mk_admission_write_tag(const mk_link *link, uint16_t epoch, uint8_t *frame, uint8_t len);

/* Whether `epoch` is admitted, and the right tag follows the `len` bytes. */
bool mk_admission_check_tag(const mk_link *link, uint16_t epoch, uint8_t *frame, uint8_t len);

/* This period's challenge for an address. Nothing is kept of it. */
uint32_t mk_admission_challenge(const mk_link *link, const uint8_t *address);

/* Whether `value` is the address's challenge of this period or the last. */
bool mk_admission_is_fresh(const mk_link *link, const uint8_t *address, uint32_t value);

/* Voids every challenge made so far, so that an answer serves for one handshake only. */
void mk_admission_renew_challenges(mk_link *link);

#endif
