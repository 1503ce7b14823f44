/* The application reads no lines. */
#include "dev/serial-line.h"

int serial_line_input_byte(unsigned char byte)
{
    return byte != 0;
}
