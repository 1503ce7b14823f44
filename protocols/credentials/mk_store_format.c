#include "protocols/credentials/store_format.h"

#include "crypto/common/ct.h"
#include "crypto/common/size.h"

#define CRC_POLYNOMIAL 0xedb88320u
/* A message followed by its CRC, least significant byte first, always has this CRC. */
#define CRC_RESIDUE 0x2144df1cu

MK_ONE_COPY void mk_store_read(const mk_store *store, uint16_t offset, void *out, uint8_t len)
{
    store->read(store->user, offset, out, len);
}

MK_ONE_COPY void mk_store_write(const mk_store *store, uint16_t offset, uint8_t value)
{
    store->write(store->user, offset, value);
}

MK_ONE_COPY bool mk_store_is_busy(const mk_store *store)
{
    return store->busy(store->user);
}

MK_ONE_COPY bool mk_store_commit(const mk_store *store)
{
    return store->commit(store->user);
}

mk_status mk_store_check_header(const mk_store *store)
{
    uint8_t header[5];

    mk_store_read(store, MK_STORE_HEADER_AT, header, sizeof header);
    if (header[0] != 'M' || header[1] != 'K' || header[2] != 'E' || header[3] != 'Y')
        return MK_ERR_NO_KEY;
    return header[4] == MK_STORE_VERSION ? MK_OK : MK_ERR_UNSUPPORTED;
}

uint32_t mk_store_crc(uint32_t crc, const uint8_t *bytes, size_t len)
{
    crc = ~crc;
    while (len--) {
        crc ^= *bytes++;
        for (uint8_t bit = 0; bit < 8; bit++) {
            uint32_t mask = 0u - (uint32_t)mk_ct_opaque(crc & 1);

            crc = (crc >> 1) ^ (mask & CRC_POLYNOMIAL);
        }
    }
    return ~crc;
}

bool mk_store_is_whole(const mk_store *store, uint16_t offset, uint16_t len)
{
    uint8_t chunk[16];
    uint32_t crc = 0;

    for (len += MK_STORE_CRC_LEN; len;) {
        uint8_t count = len < sizeof chunk ? (uint8_t)len : sizeof chunk;

        mk_store_read(store, offset, chunk, count);
        crc = mk_store_crc(crc, chunk, count);
        offset += count;
        len -= count;
    }
    mk_wipe(chunk, sizeof chunk);
    mk_declassify(&crc, sizeof crc); /* a constant, unless the bytes are damaged and go unused */
    return crc == CRC_RESIDUE;
}

mk_status mk_store_put(const mk_store *store, uint16_t offset, const uint8_t *bytes, uint8_t len,
                       uint8_t *position)
{
    uint8_t at = *position, held;

    if (at) {
        mk_store_read(store, offset + at - 1, &held, 1);
        held = mk_ct_zero_mask(held ^ bytes[at - 1]);
        mk_declassify(&held, 1); /* whether the cell is worn */
        if (!held)
            return MK_ERR_SPACE;
    }
    if (at == len)
        return MK_OK;
    mk_store_write(store, offset + at, bytes[at]);
    *position = at + 1;
    return MK_AGAIN;
}
