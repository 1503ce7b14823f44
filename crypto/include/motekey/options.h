/*
 * Every build option, with its default. One that has no #define here is off unless it is defined,
 * whatever its value. Assembly includes this too.
 */

/* The library's options. They must be the same for every file, so set them in DEFINES only. */
#ifndef MOTEKEY_OPTIONS_H
#define MOTEKEY_OPTIONS_H

/* MK_CONF_SMALL: less flash and more cycles, from looped kernels and no tables of points. */

/* MK_CONF_COZ_LADDER: the co-Z Montgomery ladder multiplies points, as in the small build. */

/* MK_CONF_PORTABLE: C in place of the assembly. On the AVR it is for comparison only. */

/* MK_CONF_ISE: the OPF field multiplies on the unit of crypto/rtl/asip, which no chip has. */

/* MK_CONF_CORTEX_M3_ASSEMBLY: a Cortex-M3 uses the generated assembly. Our makefiles set it. */

/* MK_CONF_CORTEX_M4_ASSEMBLY: a Cortex-M4 uses the generated assembly. Our makefiles set it. */

/* MK_CONF_MSP430_NO_MPY: the MSP430 has no hardware multiplier. */

/* MK_CONF_MSP430_MPY: the address of the MSP430's multiplier. The default is that of the 1xx, 2xx
 * and 4xx families, and holds only for TARGET=msp430: any other build assumes no multiplier. */
#if defined(MK_BUILDING_MSP430) && !defined(MK_CONF_MSP430_MPY) && !defined(MK_CONF_MSP430_NO_MPY)
#define MK_CONF_MSP430_MPY 0x130
#endif

/* MK_CONF_KIDS: 1 takes credentials by kid as well as certificates. `make firmware` has 0. */
#ifndef MK_CONF_KIDS
#ifdef MK_BUILDING_FIRMWARE
#define MK_CONF_KIDS 0
#else
#define MK_CONF_KIDS 1
#endif
#endif

/* MK_CONF_LINK_STORE: 0 leaves out what a link does with a store, and mk_link_init refuses one. */
#ifndef MK_CONF_LINK_STORE
#define MK_CONF_LINK_STORE 1
#endif

/* MK_CONF_GATEWAY: 1 lets EDHOC take a gateway's certificate, in a handshake that is meant for one.
 * The host's build sets it, and the Contiki-NG module for an application with mk_gateway.h. */
#ifndef MK_CONF_GATEWAY
#define MK_CONF_GATEWAY 0
#endif

/* MK_CONF_STORE_APART: an AVR program links even if its EEMEM variables lie at the store's offsets.
 * `make firmware` sets it, and places them itself. */

/* MK_CONF_VALGRIND: tells Valgrind which values are public, for the test of secret branches. */

#endif

/*
 * A node's options, for `make firmware` and the Contiki-NG module. project-conf.h may set these as
 * well as DEFINES. So that no default can come before that file, whatever the order of includes,
 * this part waits until MK_PROJECT_CONF_READ is defined.
 */
#if defined(MK_PROJECT_CONF_READ) && !defined(MOTEKEY_NODE_OPTIONS_H)
#define MOTEKEY_NODE_OPTIONS_H

/* MK_CONF_NEIGHBOURS: how many neighbours are keyed at once. */
#ifndef MK_CONF_NEIGHBOURS
#define MK_CONF_NEIGHBOURS 20
#endif

/* MK_CONF_PARK_KEYS: 1 keeps their keys in the storage, to save RAM. The Contiki-NG module sets 0.
 */
#ifndef MK_CONF_PARK_KEYS
#define MK_CONF_PARK_KEYS 1
#endif

/* MK_CONF_KEY_LIFETIME: seconds within which a key is replaced. 0 is mk_link_config's default. */
#ifndef MK_CONF_KEY_LIFETIME
#define MK_CONF_KEY_LIFETIME 0
#endif

/* MK_CONF_NEIGHBOUR_TIMEOUT: seconds of silence after which a neighbour is lost. 0 likewise. */
#ifndef MK_CONF_NEIGHBOUR_TIMEOUT
#define MK_CONF_NEIGHBOUR_TIMEOUT 0
#endif

/* MK_CONF_ALWAYS_ON: 1 keeps the MICAz's radio listening. All nodes of a network must agree. */
#ifndef MK_CONF_ALWAYS_ON
#define MK_CONF_ALWAYS_ON 0
#endif

/* MK_CONF_CHECK_RATE: how often a second a resting MICAz checks the channel: 1, 2, 4 or 8. */
#ifndef MK_CONF_CHECK_RATE
#define MK_CONF_CHECK_RATE 2
#endif

/* MK_CONF_SINK: the number of the node that routes lead to. */
#ifndef MK_CONF_SINK
#define MK_CONF_SINK 1
#endif

/* MK_CONF_ROUTE_PAYLOAD: the most bytes that a routed packet carries. */
#ifndef MK_CONF_ROUTE_PAYLOAD
#define MK_CONF_ROUTE_PAYLOAD 79
#endif

/* MK_CONF_ROUTE_BYTES: room for routed packets that wait, and for the gateway's messages. */
#ifndef MK_CONF_ROUTE_BYTES
#define MK_CONF_ROUTE_BYTES (86 + 41 * MK_CONF_GATEWAY_MESSAGES)
#endif

/* MK_CONF_ROUTE_LOG_MODULE: the name at the start of routing's lines on the console. */
#ifndef MK_CONF_ROUTE_LOG_MODULE
#define MK_CONF_ROUTE_LOG_MODULE "route"
#endif

/* MK_CONF_GATEWAY_MESSAGES: how many of the longest messages can wait for the gateway. */
#ifndef MK_CONF_GATEWAY_MESSAGES
#define MK_CONF_GATEWAY_MESSAGES 4
#endif

/* MK_CONF_ROUTING: 0 leaves out the MAC's calls to routing and the gateway. The Contiki-NG module
 * sets it by what the application uses. */
#ifndef MK_CONF_ROUTING
#define MK_CONF_ROUTING 1
#endif

/* MK_CONF_SUITES: the suites that the image links, of which a node's identity picks one. SUITE sets
 * it for `make firmware`, and MOTEKEY_SUITE for Contiki-NG. */
#ifndef MK_CONF_SUITES
#define MK_CONF_SUITES MK_EDHOC_SUITE_2, MK_EDHOC_SUITE_3
#endif

/* MK_CONF_MESSAGE_SIZE: bytes for their longest handshake message. Those two variables set it for a
 * suite that needs more. */
#ifndef MK_CONF_MESSAGE_SIZE
#define MK_CONF_MESSAGE_SIZE MK_EDHOC_CERTIFIED_BUFFER_SIZE
#endif

/* MK_CONF_SEED_RANDOM: 1 starts random_rand() from this boot's seed. The Contiki-NG module sets 0.
 */
#ifndef MK_CONF_SEED_RANDOM
#define MK_CONF_SEED_RANDOM 1
#endif

/* MK_CONF_RATION_BOOTS: 1 rations boots, as storage that wears needs. The Contiki-NG module sets 0
 * for Cooja's motes. */
#ifndef MK_CONF_RATION_BOOTS
#define MK_CONF_RATION_BOOTS 1
#endif

#endif
