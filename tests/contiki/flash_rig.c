/*
 * The flash storage on NOR flash that a test can reach. The power fails half-way through operation
 * number `cut`, after which none has any effect. Operation number `dud` does nothing.
 */
#include "os/contiki-ng/storage/mk_storage_flash.c"

uint8_t cells[MK_FLASH_AREAS][MK_FLASH_AREA_SIZE];
uint8_t programmings[MK_FLASH_AREAS][MK_FLASH_AREA_SIZE / WORD];
int erasures[MK_FLASH_AREAS], most_programmings, operations, cut, dud;

void reboot(void)
{
    memset(&changed, 0, sizeof changed);
    lost_a_block = is_tidy = false;
    operations = cut = dud = 0;
}

/* How many of its bytes the next operation gets to. */
static size_t reach(size_t len)
{
    if (++operations == dud || (cut != 0 && operations > cut)) {
        return 0;
    }
    return operations == cut ? len / 2 : len;
}

const volatile uint8_t *mk_flash_area(unsigned area)
{
    return cells[area];
}

void mk_flash_erase(unsigned area)
{
    size_t len = reach(MK_FLASH_AREA_SIZE);
    memset(cells[area] + MK_FLASH_AREA_SIZE - len, 0xff, len);
    memset(programmings[area] + (MK_FLASH_AREA_SIZE - len) / WORD, 0, len / WORD);
    erasures[area]++;
}

void mk_flash_program(unsigned area, uint16_t offset, uint32_t *words, size_t len)
{
    len = reach(len);
    for (size_t i = 0; i < len; i++) {
        cells[area][offset + i] &= ((const uint8_t *)words)[i];
        if (i % WORD == 0 && ++programmings[area][(offset + i) / WORD] > most_programmings) {
            most_programmings++;
        }
    }
}
