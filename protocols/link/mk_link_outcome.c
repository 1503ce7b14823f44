/* The outcomes' names. Consoles and reports carry them, so they never change. */
#include <motekey/link.h>

#include "crypto/common/rom.h"

#define UNNAMED (MK_LINK_BACKED_OFF + 1)

static const MK_ROM char names[][MK_LINK_OUTCOME_NAME_SIZE] = {
    [MK_LINK_OK] = "ok",
    [MK_LINK_TIMEOUT] = "timeout",
    [MK_LINK_ABANDONED] = "abandoned",
    [MK_LINK_REFUSED_BY_PEER] = "refused-by-peer",
    [MK_LINK_UNKNOWN_CREDENTIAL] = "unknown-credential",
    [MK_LINK_WRONG_ADDRESS] = "wrong-address",
    [MK_LINK_AUTHENTICATION_FAILED] = "authentication-failed",
    [MK_LINK_UNSUPPORTED] = "unsupported",
    [MK_LINK_BAD_MESSAGE] = "bad-message",
    [MK_LINK_LOCAL_ERROR] = "local-error",
    [MK_LINK_FOREIGN] = "foreign-certificate",
    [MK_LINK_REVOKED] = "revoked",
    [MK_LINK_TABLE_FULL] = "table-full",
    [MK_LINK_KEY_SPENT] = "key-spent",
    [MK_LINK_EVICTED] = "evicted",
    [MK_LINK_RATIONED] = "rationed",
    [MK_LINK_BACKED_OFF] = "backed-off",
    [UNNAMED] = "unknown",
};

char *mk_link_outcome_name(char name[MK_LINK_OUTCOME_NAME_SIZE], mk_link_outcome outcome)
{
    mk_rom_copy(name, names[(unsigned)outcome < UNNAMED ? outcome : UNNAMED], sizeof names[0]);
    return name;
}
