/*
 * A captured node opens nothing earlier. Once a stored secret has given a key, no secret from
 * before it is in the store. It has gone itself within an hour; or, after a reboot, before that
 * link is resumed again, and within two minutes. Linked with --wrap, to see the secrets.
 */
#define _GNU_SOURCE /* memmem */
#include "model.h"
#include "protocols/link/prf.h"

#define SIZE          MK_LINK_KEY_SIZE
#define AFTER_BOOT_MS (2 * MINUTE)

void __real_mk_link_prf(const uint8_t *, uint16_t, const uint8_t *, uint16_t, uint8_t *, uint16_t);

static struct {
    uint8_t from[SIZE], to[SIZE];
} moves[4096];

void __wrap_mk_link_prf(const uint8_t *key, uint16_t label, const uint8_t *context,
                        uint16_t context_len, uint8_t *out, uint16_t len)
{
    if (label == MK_PRF_RESUMPTION)
        memcpy(world.tried[running], key, SIZE);
    REQUIRE(world.moves < COUNT(moves));
    memcpy(moves[world.moves].from, key, SIZE);
    __real_mk_link_prf(key, label, context, context_len, out, len);
    if (label == MK_PRF_MOVE)
        memcpy(moves[world.moves++].to, out, SIZE);
}

static bool is_stored(int n, const uint8_t *secret)
{
    return memmem(world.nodes[n].store, MK_STORE_SIZE, secret, SIZE) != NULL;
}

static void check_gone(int n, int peer, const char *when)
{
    used_secret *used = &world.used[n][peer];

    if (is_stored(n, used->secret))
        violation("secrets: node %d still stores the secret from which it resumed with node %d, %s",
                  n + 1, peer + 1, when);
    tally.secrets_gone++;
    memset(used, 0, sizeof *used);
}

static void check_earlier_ones(int n, int peer, const uint8_t *secret)
{
    for (uint32_t i = world.moves; i--;) {
        if (memcmp(moves[i].to, secret, SIZE) != 0)
            continue;
        secret = moves[i].from;
        if (is_stored(n, secret))
            violation("secrets: node %d resumes with node %d, and stores an earlier secret", n + 1,
                      peer + 1);
    }
}

void secrets_hear_event(int n, const mk_link_event *event)
{
    if (event->kind != MK_LINK_HANDSHAKE_END || event->outcome != MK_LINK_OK || !event->resumed)
        return;

    int peer = node_at(event->peer);
    used_secret *used = &world.used[n][peer];

    check_earlier_ones(n, peer, world.tried[n]);
    if (used->boot && used->boot != world.nodes[n].boots)
        check_gone(n, peer, "from before its reboot");
    else if (used->boot && memcmp(used->secret, world.tried[n], SIZE) != 0)
        check_gone(n, peer, "though it has a later one");
    if (!used->boot) {
        memcpy(used->secret, world.tried[n], SIZE);
        used->boot = world.nodes[n].boots;
        used->due = world.now + HOUR;
    }
}

void secrets_note_boot(int n)
{
    EACH_NODE (peer)
        if (world.used[n][peer].boot)
            world.used[n][peer].due = world.now + AFTER_BOOT_MS;
}

void secrets_check(void)
{
    EACH_NODE (n)
        EACH_NODE (peer)
            if (world.used[n][peer].boot && has_come(world.used[n][peer].due))
                check_gone(n, peer, "past its time");
}

void secrets_wait_out(void)
{
    uint32_t last = world.now;

    EACH_NODE (n)
        EACH_NODE (peer)
            if (world.used[n][peer].due > last)
                last = world.used[n][peer].due;
    run_until(last);
}
