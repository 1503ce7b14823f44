/* Contiki-NG reads this before every source file, and before the board's configuration. */

#define NETSTACK_CONF_MAC    mk_net_mac_driver
#define NETSTACK_CONF_FRAMER mk_net_framer

/* The boards seed random_rand() themselves. Doing it again would upset the CC2538's radio. */
#define MK_CONF_SEED_RANDOM 0

/* The boards have the RAM for their neighbours' keys, and flash would not bear parking them. */
#define MK_CONF_PARK_KEYS 0

#ifdef MK_STORAGE_CC2538
/* The three areas of mk_flash.h lie between Coffee, which stays where it is, and the firmware. */
#define MK_FLASH_START     (COFFEE_START + COFFEE_SIZE)
#define FLASH_CONF_FW_ADDR (MK_FLASH_START + 3 * 4096)
#endif
