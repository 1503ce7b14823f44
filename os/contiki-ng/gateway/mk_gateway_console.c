/* Stands before Contiki-NG's reader of lines, which cuts off those that are as long as a packet. */
#include "dev/serial-line.h"
#include "mk_net_board.h"

int mk_plain_serial_line_input_byte(unsigned char byte);

/* Zero bytes are there to wake a MICAz, and would only overfill that reader. */
int serial_line_input_byte(unsigned char byte)
{
    mk_net_hear_console(byte, false);
    return byte == 0 || mk_plain_serial_line_input_byte(byte);
}
