/* What the MICAz's drivers offer to its main loop and to each other. */
#ifndef MICAZ_BOARD_H
#define MICAZ_BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sys/clock.h"

/* Call it first: until then, the serial flash's and the sensor board's lines float. */
void pins_init(void);

/* Adds what RAM held at the reset to the seed's noise. Call it before the stack has been deep. */
void survey_ram(void);

/* Starts the clock's crystal, and sleeps for a second. False if it does not run by then. Call it
 * before clock_start, with interrupts on, and before any other is enabled. */
bool crystal_await(void);

void clock_start(void);

/* One conversion of any of ADMUX's channels. */
uint16_t adc_convert(uint8_t channel);
#define ADC_BANDGAP 30

/* battery_sensor's reading, without that table's RAM. */
uint16_t battery_millivolts(void);

/* Has the clock interrupt at `when`, or up to 3 ticks later if that is very near, or earlier if it
 * is far. Call with interrupts off. Power-save may be entered as soon as this returns. */
void clock_wake_at(clock_time_t when);

/* In ticks. After power-save the CPU's crystal takes 2.2 ms to start, so the clock must interrupt
 * that much early. For a time that is no more than CLOCK_NEAR away, it cannot. */
enum {
    CLOCK_WAKE_UP = 2,
    CLOCK_NEAR = 5
};

/* A number that the clock's interrupt changes. Call with interrupts off. */
uint8_t clock_lap(void);

/* Does the work of the clock's interrupt, if that is due: without it, the time stands still at the
 * end of a lap. Call with interrupts off. */
void clock_catch_up(void);

/* The clock's interrupt calls those of these that the image has. The first is the radio's. */
void clock_lap_ended(void);
void uart_lap_ended(bool ends_quarter); /* true once in each quarter of a second */
void console_lap_ended(void);
void rtimer_lap_ended(void);

/* And the boot those of these, before it starts the application. */
void serial_line_boot(void);
void button_hal_boot(void);
void constructors_boot(void);

/* UART0 at 115200 baud, 8N1, as stdout. Output waits for the line: 87 us a byte. */
void uart_init(void);

#define UART_BAUD 115200UL

/* Returns when the last byte has left. The flag is set if another may have been written since. */
void uart_drain(void);
extern volatile bool uart_is_sending;

/* Switches the receiver on. The CPU goes on sleeping through input, until a run of zero bytes that
 * lasts for a lap of the clock wakes it. */
void uart_listen(void);

/* The receiver keeps the CPU out of power-save while this is not 0. Each byte sets it to
 * UART_VIGIL, and each quarter of a second takes one off. */
extern volatile uint8_t uart_vigil;
#define UART_VIGIL 112

/* An application's input. After the second, the receiver is on and the CPU stays out of power-save
 * whenever the console is connected. Until then, the first is uart_listen. */
void console_listen(void);
void console_watch(void);

/* The receiver's interrupt calls the first, and that the second, if the image has them. */
void console_hear(uint8_t byte, bool follows_damage);
void serial_line_hear(uint8_t byte, bool follows_damage);

/* The EEPROM. A byte takes 8.5 ms to write, and both calls wait for an earlier write to end. An
 * interrupt may call them too. */
bool eeprom_busy(void);
void eeprom_load(uint16_t address, uint8_t *to, size_t length);
void eeprom_begin_write(uint16_t address, uint8_t byte);

/* Prints an address that the application was refused. Only an image that uses <avr/eeprom.h> has
 * it. */
void eeprom_report(void);

/* Sleeps until there may be work to do. */
void sleep_if_idle(void);

#endif
