/* Console input: UART0's receive interrupt, which serves whichever readers the image has. */
#include <avr/interrupt.h>
#include <avr/io.h>

#include "board.h"
#include "mk_net_board.h"
#include "sys/cc.h"

#pragma weak serial_line_hear
#pragma weak mk_net_hear_console

ISR(USART0_RX_vect)
{
    bool follows_damage = UCSR0A & (_BV(FE0) | _BV(DOR0));
    uint8_t byte = UDR0;

    uart_vigil = MAX(uart_vigil, UART_VIGIL_FOREVER - 1);
    if (serial_line_hear != NULL) {
        serial_line_hear(byte, follows_damage);
    }
    if (mk_net_hear_console != NULL) {
        mk_net_hear_console(byte, follows_damage);
    }
}

void uart_listen(void)
{
    PORTE |= _BV(PE0); /* with no programmer attached, the pin would float */
    UCSR0B |= _BV(RXEN0) | _BV(RXCIE0);
}
