/* Uses <avr/eeprom.h>: for a count of its boots, from an interrupt, and as the console says. */
#include <avr/eeprom.h>
#include <avr/interrupt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "contiki.h"
#include "dev/serial-line.h"

static struct {
    uint16_t boots;
    uint8_t fixed, ticks;
    uint32_t wide;
    float ratio;
} stored EEMEM = {300, 0x5a, 0, 70000, 1.5f};

static volatile uint16_t misread;

/* It falls between any two instructions of the store's accesses, sooner or later. */
ISR(TIMER1_COMPA_vect)
{
    static uint16_t calls;
    if (++calls % 1024 == 0) {
        eeprom_write_byte(&stored.ticks, calls / 1024);
    } else if (eeprom_is_ready() && eeprom_read_byte(&stored.fixed) != 0x5a) {
        misread++;
    }
}

static void obey(char *line)
{
    uint8_t block[300];
    char *rest = line + 1;
    uint8_t *address = (uint8_t *)(uint16_t)strtol(rest, &rest, 10);
    uint16_t length = strtol(rest, &rest, 10);
    switch (line[0]) {
    case 'b':
        eeprom_write_byte(address, 0x42);
        printf("byte %02x\n", eeprom_read_byte(address));
        break;
    case 'f':
        memset(block, 0x42, sizeof block);
        eeprom_update_block(block, address, length);
        printf("filled\n");
        break;
    case 'i':
        for (uint16_t i = 0; i < 5000; i++) {
            misread += eeprom_read_dword(&stored.wide) != 70000;
        }
        printf("misread %u\n", misread);
        break;
    case 's':
        TIMSK &= ~_BV(OCIE1A);
        printf("stopped\n");
        break;
    }
}

PROCESS(settings_process, "settings");
AUTOSTART_PROCESSES(&settings_process);

PROCESS_THREAD(settings_process, ev, data)
{
    PROCESS_BEGIN();
    uint16_t boots = eeprom_read_word(&stored.boots);
    printf("boots %u wide %lu ratio %d\n", boots, eeprom_read_dword(&stored.wide),
           (int)(eeprom_read_float(&stored.ratio) * 10));
    eeprom_update_word(&stored.boots, boots + 1);
    OCR1A = 1008;
    TCCR1B = _BV(WGM12) | _BV(CS10);
    TIMSK |= _BV(OCIE1A);
    for (;;) {
        PROCESS_WAIT_EVENT_UNTIL(ev == serial_line_event_message);
        obey(data);
    }
    PROCESS_END();
}
