/* Firmware without the kernel, whose timing is known from its source. PLOT names what it does. */
#define F_CPU 7372800UL
#include <avr/io.h>
#include <stdint.h>
#include <util/delay.h>

#define SAY(text) print("[INFO: motekey   ] " text "\n")

volatile uint8_t counter;
void (*volatile callback)(void) = (void (*)(void))0xf800; /* beyond the program */

static void print(const char *text)
{
    for (; *text; text++) {
        loop_until_bit_is_set(UCSR0A, UDRE0);
        UDR0 = *text;
    }
}

void initiate(void)
{
    SAY("prepare start");
    _delay_ms(200);
    SAY("prepare end");
    _delay_ms(100);
    SAY("handshake start peer=0200000000000002 role=initiator");
    _delay_ms(500);
    SAY("handshake end peer=0200000000000002 role=initiator outcome=ok");
    SAY("keyed peer=0200000000000002");
}

void respond(void)
{
    _delay_ms(400);
    SAY("handshake start peer=0200000000000001 role=responder");
    _delay_ms(100);
    SAY("handshake end peer=0200000000000001 role=responder outcome=ok");
    SAY("keyed peer=0200000000000001");
}

void babble(void)
{
    print("\033[2J\xff<b>\r\nno line ending");
}

__attribute__((noinline)) void jump_astray(void)
{
    _delay_ms(250);
    callback();
    counter++;
}

__attribute__((noinline)) void recurse(void)
{
    if (counter == 0) {
        recurse();
    }
    counter++;
}

int main(void)
{
    UBRR0L = 3;
    UCSR0B = _BV(TXEN0);
    PLOT();
    for (;;) {
        counter++;
    }
}
