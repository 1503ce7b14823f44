/*
 * The gateway has one command out at a time, and repeats it byte for byte. So the window against
 * replay is the highest sequence number, and a repeat of that gets the verdict again.
 */
#include <string.h>

#include "protocols/uplink/parts.h"

/* Seconds. A later deadline shows that the gateway is wrong about this node's clock. */
#define LIFETIME 60

/* Anyone who has seen a command can repeat it, and must not crowd the node's own requests out. */
#define ANSWER_GAP 2
#define ANSWER_DUE UINT8_MAX

void mk_commands_forget(mk_uplink *uplink)
{
    memset(&uplink->command, 0, sizeof uplink->command);
}

static bool is_timely(const uint8_t *opening, uint32_t clock)
{
    uint32_t deadline = (uint32_t)mk_body_get(opening + 2) << 16 | mk_body_get(opening + 4);

    return deadline > clock && deadline - clock <= LIFETIME;
}

mk_uplink_news mk_commands_receive(mk_uplink *uplink, uint8_t *body, uint8_t len, uint32_t clock,
                                   mk_uplink_command *command)
{
    uint8_t option_len = *body++ & MK_BODY_OPTION_LEN;
    int16_t payload_len = len - 1 - option_len - MK_BODY_OPENING_SIZE - MK_OSCORE_TAG_SIZE;
    mk_oscore_option option;

    if (payload_len < 0 || payload_len > MK_UPLINK_MAX_PAYLOAD ||
        !mk_oscore_read_option(&option, body, option_len) || !option.has_number ||
        !option.kid.bytes || option.kid.len || option.context.bytes)
        return MK_UPLINK_NOTHING;

    const mk_oscore_stamp stamp = {MK_CONTEXT_GATEWAY, &option.number};
    uint8_t *text = body + option_len;
    int order = uplink->command.code
                    ? memcmp(&option.number, &uplink->command.number, sizeof option.number)
                    : 1;
    if (order < 0 ||
        !mk_oscore_open(&uplink->context.keys, &stamp, &stamp, text,
                        (uint8_t)(MK_BODY_OPENING_SIZE + payload_len)) ||
        text[0] != MK_COAP_POST || text[1] != MK_COAP_PAYLOAD)
        return MK_UPLINK_NOTHING;

    if (order > 0 || uplink->command.answer == 0)
        uplink->command.answer = ANSWER_DUE;
    if (order == 0)
        return MK_UPLINK_NOTHING;
    uplink->command.number = option.number;
    if (!is_timely(text, clock) || !command) {
        uplink->command.code = is_timely(text, clock) ? MK_COAP_NOT_FOUND : MK_COAP_UNAUTHORIZED;
        return MK_UPLINK_WORKED;
    }
    uplink->command.code = MK_COAP_CHANGED;
    *command = (mk_uplink_command){text + MK_BODY_OPENING_SIZE, (uint8_t)payload_len};
    return MK_UPLINK_COMMAND;
}

/* It has a sequence number of its own, since the clock differs from one answer to the next. */
uint8_t mk_commands_write_answer(mk_uplink *uplink, uint8_t *body, uint32_t clock)
{
    if (uplink->command.answer != ANSWER_DUE)
        return 0;

    uint8_t *option = body + 1 + MK_BODY_TOKEN_SIZE;
    uint8_t option_len = mk_context_write_option(uplink, option, false);
    uint8_t *text = option + option_len;

    body[0] = MK_BODY_RESPONSE | option_len;
    memcpy(body + 1, mk_body_token(&uplink->command.number), MK_BODY_TOKEN_SIZE);
    text[0] = uplink->command.code;
    mk_context_write_opening(text, clock);
    mk_context_seal(uplink, &uplink->command.number, text, MK_BODY_OPENING_SIZE);
    return (uint8_t)(text - body + MK_BODY_OPENING_SIZE + MK_OSCORE_TAG_SIZE);
}

void mk_commands_note_answered(mk_uplink *uplink)
{
    uplink->command.answer = ANSWER_GAP;
}

void mk_commands_tick(mk_uplink *uplink)
{
    if (uplink->command.answer > 0 && uplink->command.answer != ANSWER_DUE)
        uplink->command.answer--;
}
