/* The process that joins, and then gives the link layer its time. */
#include "mk_net_private.h"
#include "mk_net_storage.h"

PROCESS(mk_net_process, "motekey");

/* Milliseconds between looks at the packets that wait for a key. */
#define WAITING_CHECK 2000

/* While the link computes or writes, it is asked for frames when it is stirred, and its timers are
 * looked at once in this many milliseconds: that takes a walk of its table. */
#define LOOK_WHILE_OCCUPIED 128

static struct etimer timer;
static uint8_t last_look; /* the number of its period */
static bool is_occupied;

static enum __attribute__((packed)) {
    NOTHING,
    STEP,
    REST
} due;

/* Lets an emulator or a debugger find the link keys, which no image ever outputs. */
static void describe_neighbour_table(void)
{
    DESCRIBE(mk_net_slots_end_offset, offsetof(mk_net_memory, link.table.end));
    DESCRIBE(mk_net_links_limit_offset, offsetof(mk_net_memory, link.table.limit));
    DESCRIBE(mk_net_slot_size, sizeof(mk_link_slot));
    DESCRIBE(mk_net_slot_standing_offset, offsetof(mk_link_slot, standing));
    DESCRIBE(mk_net_homes_offset, offsetof(mk_net_memory, link.vault.homes));
    DESCRIBE(mk_net_homes_at_offset, offsetof(mk_net_memory, link.vault.homes_at));
    DESCRIBE(mk_net_cells_offset, offsetof(mk_net_memory, link.vault.cells));
    DESCRIBE(mk_net_cell_size, sizeof(mk_link_cell));
    DESCRIBE(mk_net_cell_held_offset, offsetof(mk_link_cell, held));
    DESCRIBE(mk_net_cell_keys_offset, offsetof(mk_link_cell, keys));
    DESCRIBE(mk_net_home_size, sizeof(mk_link_keys));
    DESCRIBE(mk_net_parking_offset, offsetof(mk_net_memory, link.vault.may_have_work));
    DESCRIBE(mk_net_boot_key_offset, offsetof(mk_net_memory, link.boot_key));
    DESCRIBE(mk_net_broadcast_key_offset, offsetof(mk_net_memory, link.broadcast.key));
    DESCRIBE(mk_net_broadcast_index_offset, offsetof(mk_net_memory, link.broadcast.index));
    DESCRIBE(mk_net_broadcast_next_key_offset, offsetof(mk_net_memory, link.broadcast.next_key));
    DESCRIBE(mk_net_broadcast_next_index_offset,
             offsetof(mk_net_memory, link.broadcast.next_index));
}

static void ask_for_frame(void)
{
    mk_net_waiting_serve();
    mk_net_send_own_frame();
}

static bool asking_is_due(uint16_t now)
{
    if (mk_link_is_urgent(&mk_net.link)) {
        return true;
    }
    uint8_t period = now / LOOK_WHILE_OCCUPIED;
    if (period == last_look) {
        return false;
    }
    last_look = period;
    return !mk_net_waiting_is_empty() || mk_link_poll_is_due(&mk_net.link);
}

static void have_next_step_taken(void);

MK_NET_HOOK bool mk_gateway_step(void)
{
    return false;
}

/* One slice of computation; the other processes then get their turn. False if there was none, and
 * no write is under way. */
static bool step(void)
{
    uint32_t now = mk_net_now();
    is_occupied = true;
    if (mk_link_step(&mk_net.link, now) || mk_gateway_step()) {
        have_next_step_taken();
    } else if (mk_net_storage_busy()) {
        etimer_set(&timer, MK_NET_WRITE_TIME);
    } else {
        return false;
    }
    if (!mk_net_is_stirred() && asking_is_due(now)) {
        mk_net_stir();
    }
    return true;
}

/* Apart, or its wide numbers would be saved under every frame that is sealed. */
MK_NET_APART static void set_timer(void)
{
    uint32_t until_refill = mk_net_ration_refill();
    if (!mk_net_is_stirred()) { /* else CSMA holds a frame, which polls this process as it leaves */
        clock_time_t wait = mk_link_wait(&mk_net.link, mk_net_now());
        wait = MIN(wait, mk_net_waiting_is_empty() ? until_refill : WAITING_CHECK);
        etimer_set(&timer, (wait * CLOCK_SECOND + 999) / 1000);
    }
}

/* After a step that found nothing to do. */
static void rest(void)
{
    is_occupied = false;
    ask_for_frame();
    set_timer();
}

#if CSMA_IS_MOTEKEYS

/* The main loop takes the step, where the stack is shallowest and the radio may use packetbuf. */
static void have_step_taken(void)
{
    due = STEP;
}

/* The process runs in between only if it has to ask. */
static void have_next_step_taken(void)
{
    due = STEP;
    if (mk_net_is_stirred()) {
        process_poll(&mk_net_process);
    }
}

bool mac_compute(void)
{
    /* A frame has just left. The next can follow within the receiver's stay, but not after a step.
     */
    if (due != STEP || mk_net_process.polled) {
        return false;
    }
    due = NOTHING;
    PROCESS_CONTEXT_BEGIN(&mk_net_process);
    if (!step()) {
        due = REST;
        etimer_set(&timer, 0);
    }
    PROCESS_CONTEXT_END(&mk_net_process);
    return true;
}

#else

static void have_step_taken(void)
{
    if (!step()) {
        rest();
    }
}

static void have_next_step_taken(void)
{
    process_poll(&mk_net_process);
}

#endif

static void start_serving(void)
{
    mk_net_joined = true;
    mk_net_listen();
    process_poll(&mk_net_process);
}

/* Its protothread is that of joining. Once joined, it only answers events. Only a poll does work
 * then, so that a timer cannot add a second slice to the same turn. */
PROCESS_THREAD(mk_net_process, ev, data)
{
    describe_neighbour_table();
    if (!mk_net_joined) {
        if (PT_SCHEDULE(mk_net_join(process_pt, &timer))) {
            mk_net_waiting_serve();
        } else {
            start_serving();
        }
    } else if (ev == PROCESS_EVENT_POLL) {
        /* Before the step, which may start a write that any read would have to sit out. */
        if (is_occupied && mk_net_is_stirred()) {
            ask_for_frame();
        }
        have_step_taken();
    } else if (ev == PROCESS_EVENT_TIMER && due == REST) {
        due = NOTHING;
        rest();
    } else if (ev == PROCESS_EVENT_TIMER) {
        process_poll(&mk_net_process);
    }
    return PT_YIELDED;
}
