/*
 * A MICAz has RAM for one EDHOC session, which is the link's, and `make firmware` configures that
 * link from the store. Its images leave out what only another configuration could reach: callbacks
 * for keys and for EAD, our own connection identifier, further suites, and ending at message_3.
 */
#ifndef MK_EDHOC_PROFILE_H
#define MK_EDHOC_PROFILE_H

#ifdef MK_BUILDING_FIRMWARE
#define MK_ANY_CONFIG 0
#else
#define MK_ANY_CONFIG 1
#endif

#endif
