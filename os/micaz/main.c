/* Boot, and the main loop. */
#include <avr/interrupt.h>
#include <avr/io.h>

#include "board.h"
#include "cc2420-inbox.h"
#include "contiki.h"
#include "dev/watchdog.h"
#include "energest-hooks.h"
#include "lib/random.h"
#include "net/netstack.h"
#include "sys/node-id.h"
#include "timer1.h"
#if BUILD_WITH_SIMPLE_ENERGEST
#include "services/simple-energest/simple-energest.h"
#endif

#include "sys/log.h"
#define LOG_MODULE "Main"
#define LOG_LEVEL  LOG_LEVEL_INFO

/* An image that links the real one calls that. In any other, the call is optimised away. */
#define OPTIONAL(name)                                                                             \
    __attribute__((weak)) void name(void)                                                          \
    {                                                                                              \
    }

OPTIONAL(serial_line_boot)
OPTIONAL(button_hal_boot)
OPTIONAL(constructors_boot)
OPTIONAL(eeprom_report)

static void boot(void)
{
    bool by_watchdog = bit_is_set(MCUCSR, WDRF);
    MCUCSR = 0;
    watchdog_stop();
    watchdog_start(); /* at once: the WDTON fuse keeps it running, with a period of 14 ms */
    ACSR = _BV(ACD);  /* the analogue comparator is on after a reset, and draws current */
    pins_init();
    uart_init();
    survey_ram();
    sei();

    LOG_INFO("motekey on MICAz\n");
    if (by_watchdog) {
        LOG_WARN("restarted by the watchdog\n");
    }
    while (!crystal_await()) {
        LOG_ERR("the 32 kHz crystal does not run\n");
    }
    clock_start();
    if (ENERGEST_CONF_ON) {
        timer1_start();
    }
    serial_line_boot();
    if (!NETSTACK_RADIO.init()) {
        LOG_ERR("the radio does not answer\n");
    }
    NETSTACK_MAC.init();
    /* Applications draw before the node has its seed. A seed that is 1,595 higher moves the first
     * number on by 0.618 of its range, which keeps any run of nodes apart. */
    random_init(random_rand() + node_id * 1595u);
    NETSTACK_NETWORK.init();
    button_hal_boot();
#if BUILD_WITH_SIMPLE_ENERGEST
    simple_energest_init();
#endif
    constructors_boot();
    for (uint8_t i = 0; autostart_processes[i] != NULL; i++) {
        process_start(autostart_processes[i], NULL);
    }
}

/* It never returns, and so saves no registers. */
__attribute__((OS_main)) int main(void)
{
    boot();
    for (;;) {
        watchdog_periodic();
        ENERGEST_HOOK(loops());
        cc2420_inbox_close();
        etimer_run();
        bool idle = process_run() == 0;
        cc2420_inbox_open();
        eeprom_report();
        if (!mac_compute() && idle) {
            sleep_if_idle();
        }
    }
}
