/* Does nothing, so that a node draws only what its links cost. */
#include "contiki.h"

PROCESS(idler_process, "idler");
AUTOSTART_PROCESSES(&idler_process);

PROCESS_THREAD(idler_process, ev, data)
{
    PROCESS_BEGIN();
    PROCESS_END();
}
