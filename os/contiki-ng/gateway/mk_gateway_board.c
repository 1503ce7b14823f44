/* What a board of Contiki-NG's says of itself to the gateway. */
#include "mk_gateway_board.h"

/* Contiki-NG has no common way to ask. An application may define its own. */
__attribute__((weak)) uint16_t mk_gateway_board_millivolts(void)
{
    return 0;
}

/* The checksum of the application's sources, from the makefile. */
uint32_t mk_gateway_board_firmware(void)
{
    return MK_FIRMWARE_ID;
}
