/* printf for the formats that libc/stdio.h finds plain: their only conversions are %u, %d and %s.
 */
#include <avr/pgmspace.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int printf_text_P(const char *text)
{
    return printf_plain_P(text);
}

int printf_plain_P(const char *format, ...)
{
    va_list arguments;
    int count = 0;
    char next;

    va_start(arguments, format);
    while ((next = pgm_read_byte(format++)) != '\0') {
        char room[sizeof "-32768"];
        const char *text = room;

        if (next != '%') {
            room[0] = next;
            room[1] = '\0';
        } else if ((next = pgm_read_byte(format++)) == 's') {
            text = va_arg(arguments, const char *);
        } else if (next == 'u') {
            utoa(va_arg(arguments, unsigned), room, 10);
        } else {
            itoa(va_arg(arguments, int), room, 10);
        }
        for (; *text != '\0'; count++) {
            putchar(*text++);
        }
    }
    va_end(arguments);
    return count;
}
