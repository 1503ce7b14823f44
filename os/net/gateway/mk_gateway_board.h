/* The port to what a board tells the gateway of itself. */
#ifndef MK_GATEWAY_BOARD_H
#define MK_GATEWAY_BOARD_H

#include <stdint.h>

/* Its supply, or 0 if it cannot tell. */
uint16_t mk_gateway_board_millivolts(void);

/* A number that tells its firmware from any other. */
uint32_t mk_gateway_board_firmware(void);

#endif
