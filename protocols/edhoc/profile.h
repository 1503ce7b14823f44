/*
 * A MICAz has RAM for one EDHOC session, which is the link's, and `make firmware` configures that
 * link from the store. Its images leave out what only another configuration could reach: callbacks
 * for keys and for EAD, connection identifiers, further suites, and ending at message_3.
 */
#ifndef MK_EDHOC_PROFILE_H
#define MK_EDHOC_PROFILE_H

#include <motekey/edhoc.h>
#include <motekey/options.h>

#ifdef MK_BUILDING_FIRMWARE

#define MK_ANY_CONFIG 0

/* What mk_edhoc_init must be given. It is a constant, so that it takes no RAM and its callbacks are
 * plain calls. What depends on the identity is asked for. */
extern const mk_edhoc_config mk_node_edhoc;
uint8_t mk_node_method(void);
bool mk_node_has_authority(void);

/* A weak definition says no, so that an image without mk_gateway.h has none of the code for it. */
bool mk_node_has_gateway(void);

#define MK_HAS_GATEWAY mk_node_has_gateway()

#define MK_EDHOC_CONFIG(session)       ((void)(session), &mk_node_edhoc)
#define MK_EDHOC_METHOD_OF(config)     ((void)(config), mk_node_method())
#define MK_EDHOC_HAS_AUTHORITY(config) ((void)(config), mk_node_has_authority())

#else

#define MK_ANY_CONFIG  1
#define MK_HAS_GATEWAY MK_CONF_GATEWAY

#define MK_EDHOC_CONFIG(session)       ((session)->config)
#define MK_EDHOC_METHOD_OF(config)     ((config)->method)
#define MK_EDHOC_HAS_AUTHORITY(config) ((config)->authority_key != NULL)

#endif

#endif
