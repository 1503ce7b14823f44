/* The benchmark has a curve context of its own and talks to nobody, so the table and the queues
 * give up their RAM. */
#define MK_CONF_NEIGHBOURS     1
#define CSMA_CONF_QUEUE_BYTES  126
#define CSMA_CONF_PHASES       1
#define PROCESS_CONF_NUMEVENTS 1
