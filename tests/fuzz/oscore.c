/* The reader of OSCORE's option stays inside its input, and takes only what would be written. */
#include <string.h>

#include "fuzz.h"
#include "protocols/oscore/oscore.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t len)
{
    mk_oscore_option option;
    uint8_t again[UINT8_MAX];

    if (len > UINT8_MAX || !mk_oscore_read_option(&option, bytes, (uint8_t)len))
        return 0;
    REQUIRE(!option.context.bytes || lies_in(option.context.bytes, option.context.len, bytes, len));
    REQUIRE(!option.kid.bytes || lies_in(option.kid.bytes, option.kid.len, bytes, len));
    REQUIRE(option.kid.len <= MK_OSCORE_ID_MAX);
    REQUIRE(mk_oscore_write_option(again, &option) == len && (!len || !memcmp(again, bytes, len)));
    return 0;
}
