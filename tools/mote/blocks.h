/* An image's translated blocks, which all its motes share, and the loop that runs them. */
#ifndef MOTE_BLOCKS_H
#define MOTE_BLOCKS_H

#include "tools/mote/core.h"

/*
 * NULL if simavr must run everything: on a host that is no x86-64 or gives no executable memory,
 * and with MOTEKEY_CORE=simavr in the environment.
 */
blocks *blocks_new(void);
void blocks_free(blocks *b);

/* To be called when a word of the flash changes. */
void blocks_forget(blocks *b, uint32_t word);

/* Does just what avr_run_one does, with `run_cycle_count` set. */
uint32_t blocks_run(core *c);

#endif
