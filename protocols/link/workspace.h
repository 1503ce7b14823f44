/*
 * The workspace: the link's one curve context, and the message buffer. A node has RAM for one of
 * each, so jobs take turns. Only the holder may touch either.
 */
#ifndef MK_LINK_WORKSPACE_H
#define MK_LINK_WORKSPACE_H

#include <motekey/link.h>

#include "protocols/link/settings.h"

typedef enum MK_ENUM_PACKING {
    MK_HOLDER_NOBODY,
    MK_HOLDER_PREPARATION, /* makes the next handshake's ephemeral key, which is kept elsewhere */
    MK_HOLDER_SESSION,
    MK_HOLDER_REVOCATION, /* takes a list in */
    MK_HOLDER_RECORDS,    /* writes a peer's secret to the store */
    MK_HOLDER_UPLINK      /* keys the node with the gateway */
} mk_holder;

static inline bool mk_workspace_is_held_by(const mk_link *link, mk_holder holder)
{
    return link->holder == holder;
}

static inline bool mk_workspace_is_free(const mk_link *link)
{
    return mk_workspace_is_held_by(link, MK_HOLDER_NOBODY);
}

/* It must be free. */
void mk_workspace_take(mk_link *link, mk_holder holder);

/* The holder has wiped its secrets. */
void mk_workspace_give_back(mk_link *link);

/* While no operation is under way in it, its `work` is the holder's for any purpose. */
mk_ec_context *mk_workspace_curve(mk_link *link);

static inline uint8_t *mk_workspace_buffer(const mk_link *link)
{
    return MK_SETTINGS(link)->buffer;
}

#endif
