/* What the MICAz says of itself to the gateway. */
#include "board.h"
#include "mk_gateway_board.h"

/* tools/codegen/room.py fills it in, once the image is linked. */
const volatile MK_ROM uint32_t mk_firmware_id = 0;

uint16_t mk_gateway_board_millivolts(void)
{
    return battery_millivolts();
}

uint32_t mk_gateway_board_firmware(void)
{
    return mk_firmware_id;
}
