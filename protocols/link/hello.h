/*
 * The hello: one secured packet that confirms a new pairwise key, hands over our broadcast key, and
 * asks a quiet neighbour whether it is still there.
 */
#ifndef MK_LINK_HELLO_H
#define MK_LINK_HELLO_H

#include <motekey/link.h>

void mk_hello_init(mk_link *link);

/* Starts to try a new pairwise key. The side that gets it last leads. */
void mk_hello_greet(mk_link *link, mk_link_slot *peer, bool leads);

/* Whether it has acknowledged our broadcast key, under its present pairwise key. */
bool mk_hello_is_acknowledged(const mk_link_slot *peer);

/* Whether that has happened and we have answered, or the quick repeats have run out. */
bool mk_hello_is_settled(const mk_link *link, const mk_link_slot *peer);

/* Ends the quick repeats. */
void mk_hello_give_up(mk_link *link);

/* Sends it nothing more. With `again`, it is greeted anew at the next round or tick. */
void mk_hello_cancel(mk_link_slot *peer, bool again);

/* Sends it a hello that wants an answer: at the pace or, if it is about to be lost, at once. */
void mk_hello_ask(mk_link_slot *peer, bool is_urgent);

/* Makes our next broadcast key, and hands it to each neighbour. With `at_once`, it is in use
 * meanwhile. */
void mk_hello_renew_broadcast_key(mk_link *link, bool at_once);

/* Takes an authentic hello under the present pairwise key. */
void mk_hello_receive(mk_link *link, mk_link_slot *peer, const uint8_t *hello, uint8_t len);

/*
 * Each writes a hello, and gives the frame's length, or 0. The first has those that our own timers
 * ask for. It gives 0 as a round begins, so that other frames get a turn. The second has answers,
 * or else the first hello of that round.
 */
size_t mk_hello_poll(mk_link *link, uint8_t *frame, uint8_t sequence);
size_t mk_hello_poll_answers(mk_link *link, uint8_t *frame, uint8_t sequence);

/* The shorter of `wait` and the time until polling has something to do. */
uint16_t mk_hello_wait(const mk_link *link, uint16_t wait);

#endif
