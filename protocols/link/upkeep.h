/* The slow clock: ages keys, asks after quiet neighbours, and drops those that have left. */
#ifndef MK_LINK_UPKEEP_H
#define MK_LINK_UPKEEP_H

#include <motekey/link.h>

void mk_upkeep_init(mk_link *link);

/* Does a tick's work, if one is due. */
void mk_upkeep_run(mk_link *link);

/* The shorter of `wait` and the time until then. */
uint16_t mk_upkeep_wait(const mk_link *link, uint16_t wait);

#endif
