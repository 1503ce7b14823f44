/* collect uses few of the system's buffers, and gives the rest to the stack. */
#ifndef PROCESS_CONF_NUMEVENTS
#define PROCESS_CONF_NUMEVENTS 2
#endif
#ifndef PACKETBUF_CONF_SIZE
#define PACKETBUF_CONF_SIZE 120 /* the link layer's longest frame */
#endif
#ifndef CSMA_CONF_QUEUE_BYTES
#define CSMA_CONF_QUEUE_BYTES 126 /* one frame: readings wait in routing's queue */
#endif

/* Routing keeps a reading, and tries again after a rest of its own. */
#ifndef CSMA_CONF_MAX_BUSY_CHANNELS
#define CSMA_CONF_MAX_BUSY_CHANNELS 12
#endif

/* Readings that can wait at a node. Each takes 6 bytes beside its own 4. */
#ifndef COLLECT_CONF_READINGS
#define COLLECT_CONF_READINGS 8
#endif
#define MK_CONF_ROUTE_PAYLOAD    4
#define MK_CONF_ROUTE_BYTES      (10 * COLLECT_CONF_READINGS)
#define MK_CONF_ROUTE_LOG_MODULE "collect"
