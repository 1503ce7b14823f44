/* From what strength the channel counts as busy: above the noise, and below the neighbours.
 *
 * Strengths are on the chip's scale. Callers hold the radio's lock. */
#ifndef MICAZ_CC2420_THRESHOLD_H
#define MICAZ_CC2420_THRESHOLD_H

#include <stdint.h>

/* Each sets the chip's threshold: for a check, which begins with this; for a train's first copy;
 * and for its others. */
void cc2420_threshold_for_check(void);
void cc2420_threshold_for_start(void);
void cc2420_threshold_for_train(void);

/* How many dB the noise has raised it by. */
uint8_t cc2420_threshold_raised(void);

/* Reads the strength at one of a check's samples. */
void cc2420_threshold_sample(void);

/* A check has found the channel clear; or busy, and then no frame. */
void cc2420_threshold_clear(void);
void cc2420_threshold_false_alarm(void);

/* A frame has a wrong checksum. The check is then no false alarm: were collisions to raise the
 * threshold, they would hide more senders from each other. */
void cc2420_threshold_spoiled(void);

/* For each sound frame. */
void cc2420_threshold_heard(int8_t strength);

/* Call it about once a minute. */
void cc2420_threshold_age(void);

#endif
