/*
 * Boots as node $ID, runs for $TURNS ticks of its clock, and prints what its radio is told.
 * With $AIR, it ends each tick with the line "tick", and then receives frames from its input: a
 * byte of length before each, and a zero after the last. In place of a length, ff is followed by
 * a byte for the console.
 */
#include <stdlib.h>
#include <string.h>

#include "contiki.h"
#include "dev/rs232.h"
#include "dev/serial-line.h"
#include "lib/csprng.h"
#include "net/netstack.h"
#include "net/packetbuf.h"
#include "sys/log.h"

int simMoteID;
process_event_t serial_line_event_message;
static clock_time_t now;

clock_time_t clock_time(void)
{
    return now;
}

unsigned long clock_seconds(void)
{
    return now / CLOCK_SECOND;
}

static const char *fed_by = "CSPRNG";

bool csprng_rand(uint8_t *result, size_t len)
{
    if (getenv(fed_by) != NULL) {
        memset(result, atoi(getenv(fed_by)), len);
    }
    return getenv(fed_by) != NULL;
}

bool iq_seeder_seed(void)
{
    return getenv(fed_by = "RADIO_NOISE") != NULL;
}

static void tell(const char *what, const void *bytes, size_t len)
{
    printf("%s ", what);
    log_bytes(bytes, len);
    printf("\n");
}

static int send(const void *frame, unsigned short len)
{
    tell("frame", frame, len);
    return RADIO_TX_OK;
}

static radio_result_t set_value(radio_param_t parameter, radio_value_t value)
{
    if (parameter == RADIO_PARAM_RX_MODE) {
        printf("rx mode %d\n", value);
    }
    return RADIO_RESULT_OK;
}

static radio_result_t get_value(radio_param_t parameter, radio_value_t *value)
{
    *value = RADIO_RX_MODE_ADDRESS_FILTER | RADIO_RX_MODE_AUTOACK;
    return parameter == RADIO_PARAM_RX_MODE ? RADIO_RESULT_OK : RADIO_RESULT_NOT_SUPPORTED;
}

static radio_result_t set_object(radio_param_t parameter, const void *object, size_t size)
{
    tell("radio address", object, size);
    return RADIO_RESULT_OK;
}

const struct radio_driver mock_radio = {
    .send = send, .get_value = get_value, .set_value = set_value, .set_object = set_object};

static void use_the_air(void)
{
    for (int slices = 0; slices < 20; slices++) {
        process_run();
    }
    printf("tick\n");
    fflush(stdout);
    for (int len; (len = getchar()) != 0;) {
        if (len == 0xff) {
            rs232_keep(getchar());
            continue;
        }
        packetbuf_clear();
        if (len == EOF || fread(packetbuf_dataptr(), len, 1, stdin) != 1) {
            exit(0);
        }
        packetbuf_set_datalen(len);
        NETSTACK_MAC.input();
    }
    rs232_hand_over();
}

int main(void)
{
    simMoteID = atoi(getenv("ID"));
    NETSTACK_MAC.init();
    tell("network starts as", linkaddr_node_addr.u8, LINKADDR_SIZE);
    NETSTACK_NETWORK.init();
    mock_radio.set_object(RADIO_PARAM_64BIT_ADDR, "factory", 8);
    process_start(autostart_processes[0], NULL);
    for (int turns = atoi(getenv("TURNS")); turns > 0; turns--) {
        etimer_run();
        process_run();
        if (getenv("AIR") != NULL) {
            use_the_air();
        }
        now++;
    }
    return 0;
}
