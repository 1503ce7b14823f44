/* The CC2538's flash, through the routines in its ROM. No interrupt may run from flash meanwhile.
 */
#include "contiki.h"
#include "dev/flash.h"
#include "dev/rom-util.h"
#include "dev/watchdog.h"
#include "mk_flash.h"
#include "sys/critical.h"

_Static_assert(FLASH_FW_ADDR == MK_FLASH_START + MK_FLASH_AREAS * MK_FLASH_AREA_SIZE,
               "the firmware must start behind motekey's areas: remove FLASH_CONF_FW_ADDR");

static uintptr_t address_of(unsigned area)
{
    return MK_FLASH_START + area * MK_FLASH_AREA_SIZE;
}

const volatile uint8_t *mk_flash_area(unsigned area)
{
    return (const volatile uint8_t *)address_of(area);
}

void mk_flash_erase(unsigned area)
{
    watchdog_periodic();
    int_master_status_t interrupts = critical_enter();
    rom_util_page_erase(address_of(area), MK_FLASH_AREA_SIZE);
    critical_exit(interrupts);
}

void mk_flash_program(unsigned area, uint16_t offset, uint32_t *words, size_t len)
{
    int_master_status_t interrupts = critical_enter();
    rom_util_program_flash(words, address_of(area) + offset, len);
    critical_exit(interrupts);
}
