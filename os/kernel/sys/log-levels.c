/* The levels that can be changed while the node runs. */
#include <string.h>

#include "sys/log.h"

int curr_log_level_main = LOG_CONF_LEVEL_MAIN;
int curr_log_level_sys = LOG_CONF_LEVEL_SYS;
int curr_log_level_nullnet = LOG_CONF_LEVEL_NULLNET;
int curr_log_level_mac = LOG_CONF_LEVEL_MAC;
int curr_log_level_framer = LOG_CONF_LEVEL_FRAMER;

static const MK_ROM struct {
    char name[sizeof "nullnet"];
    int *level;
    uint8_t highest;
} modules[] = {
    {"main", &curr_log_level_main, LOG_CONF_LEVEL_MAIN},
    {"sys", &curr_log_level_sys, LOG_CONF_LEVEL_SYS},
    {"nullnet", &curr_log_level_nullnet, LOG_CONF_LEVEL_NULLNET},
    {"mac", &curr_log_level_mac, LOG_CONF_LEVEL_MAC},
    {"framer", &curr_log_level_framer, LOG_CONF_LEVEL_FRAMER},
};

#define MODULE_COUNT (sizeof modules / sizeof modules[0])

static bool is_named(uint8_t module, const char *name)
{
    char own[sizeof modules[0].name];
    mk_rom_copy(own, &modules[module], sizeof own); /* avr-gcc 5 takes a member to be in RAM */
    return strcmp(own, name) == 0;
}

void log_set_level(const char *module, int level)
{
    if (module == NULL || level < LOG_LEVEL_NONE || level > LOG_LEVEL_DBG) {
        return;
    }
    for (uint8_t i = 0; i < MODULE_COUNT; i++) {
        if (is_named(i, module) || strcmp(module, "all") == 0) {
            *modules[i].level = MIN(level, modules[i].highest);
        }
    }
}

int log_get_level(const char *module)
{
    for (uint8_t i = 0; module != NULL && i < MODULE_COUNT; i++) {
        if (is_named(i, module)) {
            return *modules[i].level;
        }
    }
    return -1;
}

const char *log_level_to_str(int level)
{
    static const char *const names[] = {"None", "Errors", "Warnings", "Info", "Debug"};
    return (unsigned)level <= LOG_LEVEL_DBG ? names[level] : "N/A";
}
