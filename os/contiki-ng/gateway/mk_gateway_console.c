/* Stands before Contiki-NG's reader of lines, which cuts off those that are as long as a packet. */
#include "dev/serial-line.h"
#include "mk_net_board.h"

#if CONTIKI_TARGET_COOJA
#include "dev/rs232.h"
#endif

int mk_plain_serial_line_input_byte(unsigned char byte);

/* Zero bytes are there to wake a MICAz, and would only overfill that reader. */
int serial_line_input_byte(unsigned char byte)
{
#if CONTIKI_TARGET_COOJA
    /* Such a mote ends a line after each batch of bytes, unless it has been given a reader. That
     * suits typing, but would cut the lines that come through a socket. */
    if (byte == 0) {
        rs232_set_input(serial_line_input_byte);
    }
#endif
    mk_net_hear_console(byte, false);
    return byte == 0 || mk_plain_serial_line_input_byte(byte);
}
