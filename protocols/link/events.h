/* What the link tells the application: events, and counters. */
#ifndef MK_LINK_EVENTS_H
#define MK_LINK_EVENTS_H

#include <motekey/link.h>

/* Counts an event, and passes it to the callback. */
void mk_events_pass(mk_link *link, const mk_link_event *event);

/* The same, for one that does not come from a handshake. */
void mk_events_report(mk_link *link, mk_link_event_kind kind, const uint8_t *peer,
                      mk_link_outcome outcome);

/* The same, for an event that concerns no peer. */
void mk_events_announce(mk_link *link, mk_link_event_kind kind);

/* Count frames: one that was sealed, one that was delivered, and one that gave that error. */
void mk_events_count_sent(mk_link *link);
void mk_events_count_delivered(mk_link *link);
void mk_events_count_failure(mk_link *link, mk_status error);

#endif
