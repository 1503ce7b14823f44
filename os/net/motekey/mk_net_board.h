/* The port to a board's noise and its battery. */
#ifndef MK_NET_BOARD_H
#define MK_NET_BOARD_H

#include <stdbool.h>
#include <stddef.h>

/* Adds to the noise that goes into this boot's seed and the next. A board may call it from its
 * reset on. It does nothing once the node has joined. */
void mk_net_add_noise(const void *bytes, size_t len);

/* The board's: adds what noise it has, in a bounded time, and tells whether its supply is close to
 * brown-out. It is called once, before the first write to the storage. */
bool mk_net_board_survey(void);

/* Room for the survey's samples, which would otherwise lie on the stack under the hashing. */
#define MK_NET_SAMPLE_ROOM 64
void *mk_net_sample_room(void);

/* Takes a byte of the console, for mk_net_accept_revocations. The MICAz calls it from its
 * interrupt, and so needs no buffer for a line of text. */
void mk_net_hear_console(unsigned char byte, bool follows_damage);

#endif
