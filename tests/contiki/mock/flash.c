/*
 * NOR flash, kept in the file $FLASH. The power fails half-way through operation number $CUT, and
 * operation number $DUD does nothing.
 */
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "contiki.h"
#include "dev/rom-util.h"
#include "dev/watchdog.h"
#include "sys/critical.h"

static int interrupts_off, operations;

__attribute__((constructor)) static void map_flash(void)
{
    void *banks = (void *)(COFFEE_START + COFFEE_SIZE);
    int file = open(getenv("FLASH"), O_RDWR);
    assert(file < 0 || mmap(banks, 3 * 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) == banks);
}

/* Erases if `bytes` is NULL. A cut leaves the first half, with the magic word, as it was. */
static void operate(uintptr_t address, const uint8_t *bytes, uint32_t size)
{
    uint8_t *cells = (uint8_t *)address;
    assert(interrupts_off && address % 4 == 0 && size % 4 == 0);
    printf("flash %s\n", bytes == NULL ? "erase" : "program");
    bool cut = ++operations == atoi(getenv("CUT"));
    for (uint32_t i = cut ? size / 2 : 0; i < size && operations != atoi(getenv("DUD")); i++) {
        cells[i] = bytes == NULL ? 0xff : cells[i] & bytes[i];
    }
    if (cut) {
        exit(0);
    }
}

void rom_util_page_erase(uintptr_t address, uint32_t size)
{
    operate(address, NULL, size);
}

void rom_util_program_flash(const uint32_t *words, uintptr_t address, uint32_t size)
{
    operate(address, (const uint8_t *)words, size);
}

int_master_status_t critical_enter(void)
{
    return interrupts_off++;
}

void critical_exit(int_master_status_t before)
{
    interrupts_off = before;
}

void watchdog_periodic(void)
{
}
