/* The OSCORE option's value (RFC 8613, 6.1): flags, partial IV, the context's length, it, and kid.
 */
#include <string.h>

#include "protocols/oscore/oscore.h"

#define PARTIAL_IV_LEN 0x07
#define HAS_KID        0x08
#define HAS_CONTEXT    0x10
#define RESERVED       0xe0

mk_oscore_bytes mk_oscore_partial_iv(const mk_oscore_number *number)
{
    mk_oscore_bytes iv = {number->bytes, sizeof number->bytes};

    for (; iv.len > 1 && *iv.bytes == 0; iv.len--)
        iv.bytes++;
    return iv;
}

static uint8_t *put(uint8_t *out, mk_oscore_bytes string)
{
    memcpy(out, string.bytes, string.len);
    return out + string.len;
}

uint8_t mk_oscore_write_option(uint8_t *out, const mk_oscore_option *option)
{
    uint8_t *end = out + 1, flags = 0;

    if (option->has_number) {
        mk_oscore_bytes iv = mk_oscore_partial_iv(&option->number);

        flags = iv.len;
        end = put(end, iv);
    }
    if (option->context.bytes) {
        flags |= HAS_CONTEXT;
        *end++ = option->context.len;
        end = put(end, option->context);
    }
    if (option->kid.bytes) {
        flags |= HAS_KID;
        end = put(end, option->kid);
    }
    if (!flags)
        return 0;
    *out = flags;
    return (uint8_t)(end - out);
}

bool mk_oscore_read_option(mk_oscore_option *option, const uint8_t *value, uint8_t len)
{
    memset(option, 0, sizeof *option);
    if (len == 0)
        return true;

    uint8_t flags = *value++, iv_len = flags & PARTIAL_IV_LEN;
    if (!flags || (flags & RESERVED) || iv_len > MK_OSCORE_NUMBER_SIZE || iv_len > --len ||
        (iv_len > 1 && *value == 0))
        return false;
    option->has_number = iv_len > 0;
    memcpy(option->number.bytes + MK_OSCORE_NUMBER_SIZE - iv_len, value, iv_len);
    value += iv_len;
    len -= iv_len;

    if (flags & HAS_CONTEXT) {
        if (len == 0 || *value >= len)
            return false;
        option->context = (mk_oscore_bytes){value + 1, *value};
        len -= 1 + option->context.len;
        value += 1 + option->context.len;
    }
    if (flags & HAS_KID)
        option->kid = (mk_oscore_bytes){value, len};
    return (flags & HAS_KID) ? len <= MK_OSCORE_ID_MAX : len == 0;
}
