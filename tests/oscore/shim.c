/* Flat arguments for protocols/oscore. A field is a length byte and its bytes; ff is absent. */
#include <string.h>

#include "protocols/oscore/oscore.h"

int shim_derive(mk_oscore_keys *keys, const uint8_t *fields);
int shim_write(uint8_t *out, const uint8_t *fields);
int shim_read(uint8_t *fields, const uint8_t *value, int len);
int shim_crypt(int seals, const mk_oscore_keys *keys, const uint8_t *fields, uint8_t *text,
               int len);

static mk_oscore_bytes take(const uint8_t **fields)
{
    uint8_t len = *(*fields)++;

    if (len == 0xff)
        return (mk_oscore_bytes){NULL, 0};
    *fields += len;
    return (mk_oscore_bytes){*fields - len, len};
}

static uint8_t *give(uint8_t *fields, mk_oscore_bytes field)
{
    *fields++ = field.bytes ? field.len : 0xff;
    if (field.bytes)
        memcpy(fields, field.bytes, field.len);
    return fields + field.len;
}

/* Gives the count of steps, or 0 if the work was not wiped. */
int shim_derive(mk_oscore_keys *keys, const uint8_t *fields)
{
    static const mk_oscore_derivation wiped;
    mk_oscore_derivation work;
    mk_oscore_inputs inputs;
    int steps = 1;

    memset(&work, 0, sizeof work);
    inputs.secret = take(&fields);
    inputs.salt = take(&fields);
    inputs.context = take(&fields);
    inputs.sender_id = take(&fields);
    inputs.recipient_id = take(&fields);
    while (mk_oscore_derive(&work, keys, &inputs) == MK_AGAIN)
        steps++;
    return memcmp(&work, &wiped, sizeof work) ? 0 : steps;
}

int shim_write(uint8_t *out, const uint8_t *fields)
{
    mk_oscore_bytes number = take(&fields);
    mk_oscore_option option = {.has_number = number.bytes};

    if (number.bytes)
        memcpy(&option.number, number.bytes, sizeof option.number);
    option.context = take(&fields);
    option.kid = take(&fields);
    return mk_oscore_write_option(out, &option);
}

int shim_read(uint8_t *fields, const uint8_t *value, int len)
{
    mk_oscore_option option;

    if (!mk_oscore_read_option(&option, value, (uint8_t)len))
        return 0;

    mk_oscore_bytes number = {option.number.bytes, sizeof option.number};
    uint8_t *end = give(fields, option.has_number ? number : (mk_oscore_bytes){NULL, 0});
    return (int)(give(give(end, option.context), option.kid) - fields);
}

int shim_crypt(int seals, const mk_oscore_keys *keys, const uint8_t *fields, uint8_t *text, int len)
{
    mk_oscore_stamp stamps[2];

    for (int i = 0; i < 2; i++) {
        stamps[i].id = take(&fields);
        stamps[i].number = (const mk_oscore_number *)take(&fields).bytes;
    }
    if (!seals)
        return mk_oscore_open(keys, &stamps[0], &stamps[1], text, (uint8_t)len);
    mk_oscore_seal(keys, &stamps[0], &stamps[1], text, (uint8_t)len);
    return 1;
}
