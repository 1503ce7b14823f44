/*
 * Takes in a newer revocation list, from a neighbour or from the port, and acts on it.
 *
 * It holds the workspace meanwhile, so no handshake overlaps a change of list. The head arrives in
 * the message buffer and is verified; the rest arrives in the curve context and is checked against
 * the head. Only then is a spare slot written, so the store never gets a byte that the authority
 * has not signed.
 */
#ifndef MK_REVOCATION_INTAKE_H
#define MK_REVOCATION_INTAKE_H

#include "protocols/link/workspace.h"
#include "protocols/revocation/list.h"

#define MK_INTAKE_PORT 0xff /* as a source */

/* The stages, in the order in which a list passes them. A failure in any leads back to IDLE. */
enum {
    MK_INTAKE_IDLE,
    MK_INTAKE_HEAD,   /* awaits the bytes at `position` */
    MK_INTAKE_DIGEST, /* of the head */
    MK_INTAKE_BEGIN,  /* to verify its signature */
    MK_INTAKE_VERIFY,
    MK_INTAKE_REST,   /* awaits the bytes at `position` */
    MK_INTAKE_UNMASK, /* the admission key, if it came from the port */
    MK_INTAKE_CHECK_KEY,
    MK_INTAKE_CHECK_SERIALS,
    MK_INTAKE_COMPARE, /* with the list in force */
    MK_INTAKE_CHOOSE_SLOT,
    MK_INTAKE_WRITE,
    MK_INTAKE_READ_BACK, /* each byte, and then writes on */
    MK_INTAKE_APPLY
};

static inline bool mk_intake_is_busy(const mk_link *link)
{
    return link->intake.stage != MK_INTAKE_IDLE;
}

bool mk_intake_awaits(const mk_link *link);

/* Valid once `position` has passed it. */
static inline const mk_list_head *mk_intake_head(const mk_link *link)
{
    return (const mk_list_head *)mk_workspace_buffer(link);
}

/* The workspace must be free. */
void mk_intake_start(mk_link *link, uint8_t source);

/* Takes the bytes at `position`, as far as the part that is awaited goes. */
void mk_intake_take(mk_link *link, const uint8_t *bytes, size_t len);

/* The source has been asked for those bytes, and need not be again before the next tick. */
void mk_intake_note_asked(mk_link *link);
void mk_intake_tick(mk_link *link);

/* Whether the source has been silent for too long, so that the next step gives up. */
bool mk_intake_is_overdue(const mk_link *link);

typedef enum MK_ENUM_PACKING {
    MK_INTAKE_WAITS, /* for bytes, or for the store */
    MK_INTAKE_WORKED,
    MK_INTAKE_APPLIED /* a new list has been heeded */
} mk_intake_progress;

mk_intake_progress mk_intake_step(mk_link *link);

#endif
