/* The process that joins, and then gives the link layer its time. */
#include "mk_net_private.h"

PROCESS(mk_net_process, "motekey");

/* How often a full queue is looked at. Only the link's own frames poll the process as they leave.
 */
#define QUEUE_CHECK (CLOCK_SECOND / 16)

/* Lets an emulator or a debugger find the link keys, which no image ever outputs. */
static void describe_neighbour_table(void)
{
    DESCRIBE(mk_net_slots_end_offset, offsetof(mk_net_memory, link.table.end));
    DESCRIBE(mk_net_slot_size, sizeof(mk_link_slot));
    DESCRIBE(mk_net_slot_standing_offset, offsetof(mk_link_slot, standing));
    DESCRIBE(mk_net_homes_offset, offsetof(mk_net_memory, link.vault.homes));
    DESCRIBE(mk_net_homes_at_offset, offsetof(mk_net_memory, link.vault.homes_at));
    DESCRIBE(mk_net_cells_offset, offsetof(mk_net_memory, link.vault.cells));
    DESCRIBE(mk_net_boot_key_offset, offsetof(mk_net_memory, link.boot_key));
    DESCRIBE(mk_net_broadcast_key_offset, offsetof(mk_net_memory, link.broadcast.key));
    DESCRIBE(mk_net_broadcast_index_offset, offsetof(mk_net_memory, link.broadcast.index));
}

/* One slice of computation and at most one frame. Then the other processes get their turn. */
static void serve_link(struct etimer *timer)
{
    uint32_t until_refill = mk_net_ration_refill();
    bool working = mk_link_step(&mk_net.link, mk_net_now());
    bool asked = mk_net_send_own_frame();
    if (working) {
        process_poll(&mk_net_process);
    } else if (asked) {
        clock_time_t wait = mk_link_wait(&mk_net.link, mk_net_now());
        wait = MIN(wait, until_refill);
        etimer_set(timer, (wait * CLOCK_SECOND + 999) / 1000);
    } else {
        etimer_set(timer, QUEUE_CHECK);
    }
}

PROCESS_THREAD(mk_net_process, ev, data)
{
    static struct etimer timer;
    static struct pt joining;
    PROCESS_BEGIN();
    describe_neighbour_table();
    PROCESS_PT_SPAWN(&joining, mk_net_join(&joining, &timer));
    mk_net_joined = true;
    mk_net_listen();
    process_poll(&mk_net_process);
    for (;;) {
        /* Only a poll does work, so that a timer cannot add a second slice to the same turn. */
        PROCESS_WAIT_EVENT();
        if (ev == PROCESS_EVENT_POLL) {
            serve_link(&timer);
        } else if (ev == PROCESS_EVENT_TIMER) {
            process_poll(&mk_net_process);
        }
    }
    PROCESS_END();
}
