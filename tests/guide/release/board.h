/* What bare_node.c needs from your drivers. */
#ifndef BOARD_H
#define BOARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

void board_init(void);
void board_print(const char *text);

/* Milliseconds since any moment. It may wrap. */
uint32_t board_now(void);
/* Returns after `ms` at the latest, and as soon as a frame is waiting. */
void board_sleep(uint32_t ms);

/* The radio takes frames for this PAN, to this EUI-64 or broadcast. */
void board_radio_on(uint16_t pan_id, const uint8_t address[8]);
/* Sends one frame, with carrier sense and retries, and adds its FCS. */
void board_send(const uint8_t *frame, size_t len);
/* Gives the next frame whose FCS was right, without it; or 0. Longer ones than `room` are lost. */
size_t board_receive(uint8_t *frame, size_t room);

#endif
