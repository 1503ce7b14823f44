/* The sink's end of the serial protocol for revocation lists (docs/reference/formats.md). */
#include "dev/serial-line.h"
#include "mk_net_private.h"
#include "net/packetbuf.h"
#include "protocols/revocation/port_key.h"

#if CONTIKI_TARGET_MICAZ
#include "board.h"
#endif

#include "sys/log.h"
#define LOG_MODULE "motekey"
#define LOG_LEVEL  LOG_LEVEL_INFO

#define OFFSET_LEN 2
#define PIECE_MAX  16

/* Offsets that ask, and deliver nothing. */
#define READ_FROM 0x8000u /* plus the offset in the list in force */
#define PACKET    0xfffdu /* for the network, from the gateway */
#define NEIGHBOUR 0xfffeu
#define CHALLENGE 0xffffu

_Static_assert(MK_LINK_PROOF_SIZE == PIECE_MAX, "a challenge is one piece");

PROCESS(mk_net_delivery_process, "revocations");

/* Its value, or more than 15. */
static uint8_t hex_digit(uint8_t c)
{
    if (c >= 'a') {
        return (uint8_t)(c - 'a' + 10);
    }
    return c >= '0' && c <= '9' ? (uint8_t)(c - '0') : 0xff;
}

/* A line is "mk " and its bytes in hex. They are decoded as they come. */
#define OPENING_LEN 3
#define SPOILT      UINT8_MAX

MK_NET_HOOK void mk_port_wake(void)
{
    process_poll(&mk_net_delivery_process);
}

MK_NET_HOOK uint8_t *mk_port_line(void)
{
    static uint8_t bytes[OFFSET_LEN + PIECE_MAX];
    return bytes;
}

MK_NET_HOOK uint8_t mk_port_line_size(void)
{
    return OFFSET_LEN + PIECE_MAX;
}

MK_NET_HOOK bool mk_port_take_packet(uint8_t *packet, uint8_t len)
{
    (void)packet;
    (void)len;
    return false;
}

static uint8_t column;               /* of the next character, or SPOILT */
static volatile uint8_t waiting_len; /* of a whole line's bytes, until they are answered */

static bool take(uint8_t c)
{
    if (column < OPENING_LEN) {
        return c == (column == 0 ? 'm' : column == 1 ? 'k' : ' ');
    }
    uint8_t at = (uint8_t)(column - OPENING_LEN) / 2, digit = hex_digit(c);
    if (digit > 15 || at >= mk_port_line_size() || waiting_len > 0) {
        return false;
    }
    uint8_t *byte = mk_port_line() + at;
    *byte = (uint8_t)(*byte << 4 | digit);
    return true;
}

/* Zero bytes only wake the node. */
void mk_net_hear_console(unsigned char byte, bool follows_damage)
{
    if (follows_damage) {
        column = SPOILT;
    }
    if (byte == '\r' || byte == '\n') {
        uint8_t digits = column - OPENING_LEN;
        if (digits > 2 * OFFSET_LEN && digits <= 2 * mk_port_line_size() && digits % 2 == 0) {
            waiting_len = digits / 2;
            mk_port_wake();
        }
        column = 0;
    } else if (byte != '\0') {
        column = take(byte) ? column + 1 : SPOILT;
    }
}

/* The hash borrows packetbuf, which is aligned for it: on the stack it would set the peak of RAM.
 */
static void prove(uint8_t piece[PIECE_MAX])
{
    _Static_assert(sizeof(mk_sha256_context) <= PACKETBUF_SIZE, "it fits");
    mk_port_prove(&mk_net.link, piece, piece, packetbuf_hdrptr());
    LOG_INFO("sink address=");
    LOG_INFO_BYTES(linkaddr_node_addr.u8, LINKADDR_SIZE);
    LOG_INFO_(" proof=");
    LOG_INFO_BYTES(piece, MK_LINK_PROOF_SIZE);
}

static void read_back(uint16_t offset, uint8_t piece[PIECE_MAX])
{
    size_t len = mk_link_read_revocations(&mk_net.link, offset, piece, PIECE_MAX);
    LOG_INFO("list at=%u bytes=", (unsigned)offset);
    LOG_INFO_BYTES(piece, len);
}

static void show_neighbours_piece(uint8_t piece, const uint8_t *contents, uint8_t len)
{
    LOG_INFO("neighbour piece=%u bytes=", (unsigned)piece);
    LOG_INFO_BYTES(contents, len);
    LOG_INFO_("\n");
}

static void ask_neighbour(uint8_t rank, uint8_t piece)
{
    bool asked = mk_link_ask_for_list(&mk_net.link, rank, piece, show_neighbours_piece);
    mk_net_stir();
    LOG_INFO("neighbour rank=%u asked=%u", (unsigned)rank, (unsigned)asked);
}

static void deliver(uint16_t offset, const uint8_t *piece, uint8_t len)
{
    mk_link_revocations list = {0};
    mk_status status = MK_AGAIN;
    uint16_t next = 0;

    if (mk_net_joined) {
        status = mk_link_deliver(&mk_net.link, offset, piece, len, &next);
        mk_link_get_revocations(&mk_net.link, &list);
        mk_net_stir();
    }
    LOG_INFO("delivery status=%d next=%u number=%u mark=", (int)status, (unsigned)next,
             (unsigned)list.number);
    LOG_INFO_BYTES(list.mark, sizeof list.mark);
}

static void answer(void)
{
    uint8_t *bytes = mk_port_line(), *piece = bytes + OFFSET_LEN, len = waiting_len - OFFSET_LEN;
    uint16_t offset = (uint16_t)bytes[0] << 8 | bytes[1];
    if (mk_net_joined && offset == CHALLENGE && len == MK_LINK_PROOF_SIZE) {
        prove(piece);
    } else if (mk_net_joined && offset == NEIGHBOUR && len == 2) {
        ask_neighbour(piece[0], piece[1]);
    } else if (mk_net_joined && offset == PACKET && mk_port_take_packet(piece, len)) {
        /* It has answered. */
    } else if (mk_net_joined && offset < NEIGHBOUR && offset >= READ_FROM) {
        read_back(offset - READ_FROM, piece);
    } else {
        deliver(offset, piece, len);
    }
    waiting_len = 0; /* before the line's end, at which the next may come */
    LOG_INFO_("\n");
}

/* A MICAz listens only when asked to, since input keeps its processor from sleeping deeply. */
void mk_net_open_port(void)
{
    waiting_len = 0; /* a line from before the application asked */
#if CONTIKI_TARGET_MICAZ
    uart_listen();
#endif
}

/* On a MICAz, and with the gateway, the bytes have been heard as they came. */
static void take_event(process_event_t event, const char *line)
{
#if CONTIKI_TARGET_MICAZ || MK_CONF_GATEWAY
    (void)event;
    (void)line;
#else
    if (event == serial_line_event_message) {
        while (*line != '\0') {
            mk_net_hear_console(*line++, false);
        }
        mk_net_hear_console('\n', false);
    }
#endif
}

void mk_net_serve_port(process_event_t event, const void *data)
{
    take_event(event, data);
    if (waiting_len > 0) {
        answer();
    }
}

PROCESS_THREAD(mk_net_delivery_process, ev, data)
{
    PROCESS_BEGIN();
    mk_net_open_port();
    for (;;) {
        PROCESS_WAIT_EVENT();
        mk_net_serve_port(ev, data);
    }
    PROCESS_END();
}

void mk_net_accept_revocations(void)
{
    process_start(&mk_net_delivery_process, NULL);
}
