/* The outcomes' names. Consoles and reports carry them, so they never change. */
#include <motekey/link.h>

#include "crypto/common/rom.h"

#define UNNAMED (MK_LINK_BACKED_OFF + 1)

/* In the order of mk_link_outcome, and then UNNAMED's. */
static const MK_ROM char names[] = "ok\0"
                                   "timeout\0"
                                   "abandoned\0"
                                   "refused-by-peer\0"
                                   "unknown-credential\0"
                                   "wrong-address\0"
                                   "authentication-failed\0"
                                   "unsupported\0"
                                   "bad-message\0"
                                   "local-error\0"
                                   "foreign-certificate\0"
                                   "revoked\0"
                                   "table-full\0"
                                   "key-spent\0"
                                   "evicted\0"
                                   "rationed\0"
                                   "backed-off\0"
                                   "unknown";

char *mk_link_outcome_name(char name[MK_LINK_OUTCOME_NAME_SIZE], mk_link_outcome outcome)
{
    const MK_ROM char *next = &names[0];

    for (uint8_t before = (unsigned)outcome < UNNAMED ? (uint8_t)outcome : UNNAMED; before;)
        before -= *next++ == '\0';
    for (char *out = name; (*out++ = *next++) != '\0';) {
    }
    return name;
}
