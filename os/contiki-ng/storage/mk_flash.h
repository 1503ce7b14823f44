/*
 * The port to a board with NOR flash in its address space: three areas, numbered from 0, that share
 * no erase page with each other or with anything else. A node's image is flashed to the first.
 * Failures need no report: all is read back.
 */
#ifndef MK_FLASH_H
#define MK_FLASH_H

#include <stddef.h>
#include <stdint.h>

#define MK_FLASH_AREAS     3
#define MK_FLASH_AREA_SIZE 4096

const volatile uint8_t *mk_flash_area(unsigned area);

/* Sets every byte of the area to 0xff. */
void mk_flash_erase(unsigned area);

/* Clears the bits that are 0 in `words`. `offset` and `len` count bytes, and are multiples of 4.
 * Between erasures a word is programmed at most twice, the second time to all zeros. */
void mk_flash_program(unsigned area, uint16_t offset, uint32_t *words, size_t len);

#endif
