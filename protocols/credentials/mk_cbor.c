#include "protocols/credentials/cbor.h"

#include "crypto/common/size.h"

#define TYPE_MASK 0xe0
/* The low five bits of the first byte: below this, the argument itself; then 1, 2, 4 or 8 bytes. */
#define ONE_BYTE    24
#define EIGHT_BYTES 27
/* Simple values below this have no two-byte form. */
#define FIRST_LONG_SIMPLE 32

static uint16_t fail(mk_cbor *in)
{
    in->failed = true;
    return 0;
}

static size_t remaining(const mk_cbor *in)
{
    return (size_t)(in->end - in->at);
}

uint8_t mk_cbor_peek(const mk_cbor *in)
{
    return in->failed || in->at == in->end ? MK_CBOR_NONE : *in->at & TYPE_MASK;
}

bool mk_cbor_at_int(const mk_cbor *in)
{
    return mk_cbor_peek(in) <= MK_CBOR_NEGATIVE;
}

bool mk_cbor_finished(const mk_cbor *in)
{
    return !in->failed && in->at == in->end;
}

uint16_t mk_cbor_head(mk_cbor *in, uint8_t type)
{
    if (type == MK_CBOR_NONE || mk_cbor_peek(in) != type) {
        return fail(in);
    }
    uint8_t info = *in->at++ & ~TYPE_MASK;
    if (info < ONE_BYTE) {
        return info;
    }
    if (info > (type == MK_CBOR_SIMPLE ? ONE_BYTE : EIGHT_BYTES)) {
        return fail(in);
    }
    uint8_t size = (uint8_t)(1 << (info - ONE_BYTE));
    if (size > remaining(in)) {
        return fail(in);
    }
    const uint8_t *bytes = in->at;
    in->at += size;
    if (size == 1) {
        uint8_t least = type == MK_CBOR_SIMPLE ? FIRST_LONG_SIMPLE : ONE_BYTE;
        return bytes[0] < least ? fail(in) : bytes[0];
    }
    /* A longer argument is in its shortest form if its upper half is not zero. */
    uint8_t upper = 0;
    for (uint8_t i = 0; i < size / 2; i++) {
        upper |= bytes[i];
    }
    if (upper == 0) {
        return fail(in);
    }
    return size == 2 ? (uint16_t)((uint16_t)bytes[0] << 8 | bytes[1]) : UINT16_MAX;
}

int16_t mk_cbor_int(mk_cbor *in)
{
    bool negative = mk_cbor_peek(in) == MK_CBOR_NEGATIVE;
    uint16_t argument = mk_cbor_head(in, negative ? MK_CBOR_NEGATIVE : MK_CBOR_UINT);
    int16_t value = argument > INT16_MAX ? INT16_MAX : (int16_t)argument;

    return negative && !in->failed ? (int16_t)(-1 - value) : value;
}

const uint8_t *mk_cbor_string(mk_cbor *in, uint8_t type, size_t *len)
{
    uint16_t size = mk_cbor_head(in, type);

    if (in->failed || size == UINT16_MAX || size > remaining(in)) {
        *len = fail(in);
        return NULL;
    }
    *len = size;
    in->at += size;
    return in->at - size;
}

void mk_cbor_skip(mk_cbor *in)
{
    /* Each item still owed takes at least a byte, which bounds the count. */
    for (uint32_t owed = 1; owed > 0 && !in->failed; owed--) {
        uint8_t type = mk_cbor_peek(in);
        size_t len;

        if (type == MK_CBOR_BYTES || type == MK_CBOR_TEXT) {
            mk_cbor_string(in, type, &len);
            continue;
        }
        uint16_t argument = mk_cbor_head(in, type);
        if (type == MK_CBOR_ARRAY || type == MK_CBOR_MAP) {
            owed += type == MK_CBOR_MAP ? 2 * (uint32_t)argument : argument;
            if (argument == UINT16_MAX || owed - 1 > remaining(in)) {
                fail(in);
            }
        } else if (type == MK_CBOR_TAG) {
            owed++;
        }
    }
}

MK_ONE_COPY uint8_t mk_cbor_head_size(uint16_t argument)
{
    return argument < ONE_BYTE ? 1 : argument <= UINT8_MAX ? 2 : 3;
}

uint8_t mk_cbor_write_head(uint8_t *out, uint8_t type, uint16_t argument)
{
    uint8_t size = mk_cbor_head_size(argument);

    if (size == 1) {
        out[0] = type | (uint8_t)argument;
    } else {
        out[0] = type | (uint8_t)(ONE_BYTE + size - 2);
        out[1] = (uint8_t)(argument >> 8);
        out[size - 1] = (uint8_t)argument;
    }
    return size;
}
