/* Times each P-256 operation by the board's own clock, in steps as an application would run it. */
#include <stdint.h>
#include <string.h>

#include <motekey/ecc.h>

#include "contiki.h"

#include "sys/log.h"
#define LOG_MODULE "bench"
#define LOG_LEVEL  LOG_LEVEL_INFO

PROCESS(bench_process, "bench");
AUTOSTART_PROCESSES(&bench_process);

enum {
    PUBLIC_KEY,
    SIGN,
    VERIFY,
    ECDH,
    OPERATIONS
};

static mk_ec_context context;
static uint8_t key[MK_P256_SCALAR_SIZE]; /* no secret; it serves as the digest too */
static uint8_t point[MK_P256_POINT_SIZE], result[MK_P256_SIGNATURE_SIZE];

/* Each works on what those before it gave, so the verification checks three of them. */
static mk_status begin(uint8_t operation)
{
    switch (operation) {
    case PUBLIC_KEY:
        return mk_ec_public_key_begin(&context, MK_CURVE_P256, point, key);
    case SIGN:
        return mk_ecdsa_sign_begin(&context, MK_CURVE_P256, result, key, key);
    case VERIFY:
        return mk_ecdsa_verify_begin(&context, MK_CURVE_P256, point, sizeof point, key, result);
    default:
        return mk_ecdh_begin(&context, MK_CURVE_P256, result, key, point, sizeof point);
    }
}

static void report(uint8_t operation, mk_status status, clock_time_t ticks)
{
    static const MK_ROM char names[OPERATIONS][sizeof "public_key"] = {"public_key", "sign",
                                                                       "verify", "ecdh"};
    char name[sizeof names[0]];

    mk_rom_copy(name, names[operation], sizeof name);
    if (status == MK_OK) {
        LOG_INFO("p256 %s %lu ms\n", name, (unsigned long)ticks * 1000 / CLOCK_SECOND);
    } else {
        LOG_ERR("p256 %s failed with status %d\n", name, status);
    }
}

PROCESS_THREAD(bench_process, ev, data)
{
    static uint8_t operation;
    static mk_status status;
    static clock_time_t start;

    PROCESS_BEGIN();
    memset(key, 0x5a, sizeof key);
    for (operation = 0; operation < OPERATIONS; operation++) {
        start = clock_time();
        for (status = begin(operation); status == MK_AGAIN; status = mk_ec_step(&context)) {
            PROCESS_PAUSE();
        }
        report(operation, status, clock_time() - start);
    }
    PROCESS_END();
}
