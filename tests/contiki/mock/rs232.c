/* As a Cooja mote's console: each tick's bytes count as a line, unless a reader has been set. */
#include "dev/rs232.h"

#include <stddef.h>

#include "dev/serial-line.h"

char simSerialReceivingData[2048];

static char *end = simSerialReceivingData;
static int (*own_reader)(unsigned char);

void rs232_set_input(int (*reader)(unsigned char))
{
    own_reader = reader;
}

void rs232_keep(unsigned char byte)
{
    *end++ = (char)byte;
}

void rs232_hand_over(void)
{
    int (*reader)(unsigned char) = own_reader;
    if (reader == NULL && end > simSerialReceivingData) {
        reader = serial_line_input_byte;
        rs232_keep('\n');
    }
    for (const char *each = simSerialReceivingData; each < end; each++) {
        reader((unsigned char)*each);
    }
    end = simSerialReceivingData;
}
