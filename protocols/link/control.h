/* Unsecured frames: checks and writes their tags, and hands each packet to its file. */
#ifndef MK_LINK_CONTROL_H
#define MK_LINK_CONTROL_H

#include "protocols/link/frame.h"

/* Takes a frame whose header has been read, and acts on it if its tag is right. */
mk_status mk_control_receive(mk_link *link, const mk_link_header *header, uint8_t *frame,
                             size_t len);

/* Writes the next frame that is due, and gives its length, or 0. */
size_t mk_control_poll(mk_link *link, uint8_t *frame, uint8_t sequence);

#endif
