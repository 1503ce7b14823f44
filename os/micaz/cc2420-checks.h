/* When the channel is checked: at the resting rate, or quickly while there is much to hear. The
 * resting checks are among the quick ones, so a sender that aims at them is never wrong.
 *
 * The callers hold the radio's lock, and times are the low 16 bits of clock_time(). */
#ifndef MICAZ_CC2420_CHECKS_H
#define MICAZ_CC2420_CHECKS_H

#include <stdbool.h>
#include <stdint.h>

extern uint16_t cc2420_next_check;

/* The checks start at a random phase, and are quick for a while. */
void cc2420_checks_start(uint16_t now, uint16_t random);

/* Moves on to the next check. Gives how many quick periods that is away. */
uint8_t cc2420_checks_advance(void);

/* Makes them quick for a while. */
void cc2420_checks_hurry(uint16_t now);

/* And takes it that the neighbours' are too. */
void cc2420_checks_rouse(uint16_t now);

/* For each broadcast, whose copies have one name. One that asks for it rouses the node, and so do
 * many: its neighbours then hear as many, and long trains would fill the air. */
void cc2420_checks_count_broadcast(uint16_t now, uint8_t name, bool rouses);

/* For each frame that is answered. Many make them quick too, and a repeat counts twice. */
void cc2420_checks_count_frame(uint16_t now, uint8_t sequence);

bool cc2420_checks_are_quick(void);

/* The schedule, as an acknowledgement tells it: see dev/radio-duty.h. */
uint16_t cc2420_checks_tell(uint16_t now);

#endif
