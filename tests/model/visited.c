/* The states that the search has seen, each by a hash of 64 bits. */
#include "model.h"

#define TABLE_BITS 26
#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)

typedef struct __attribute__((packed)) {
    uint64_t hash; /* 0 for none */
    int8_t deviations_left, reach_left;
} entry;

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * MULTIPLIER;
    return hash ^ hash >> 29;
}

/* Four words at a time, for speed. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t len)
{
    uint64_t words[4], lanes[4] = {mix(hash, 1), 2, 3, len};
    const uint8_t *at = bytes;

    for (; len >= sizeof words; len -= sizeof words, at += sizeof words) {
        memcpy(words, at, sizeof words);
        lanes[0] = mix(lanes[0], words[0]);
        lanes[1] = mix(lanes[1], words[1]);
        lanes[2] = mix(lanes[2], words[2]);
        lanes[3] = mix(lanes[3], words[3]);
    }
    memset(words, 0, sizeof words);
    memcpy(words, at, len);
    for (int i = 0; i < 4; i++)
        hash = mix(mix(hash, lanes[i]), words[i]);
    return mix(hash, 0);
}

/* The link's counters steer nothing, and would keep apart states that differ in nothing else. */
static uint64_t hash_world(void)
{
    uint64_t hash = hash_bytes(0, &world, offsetof(state, nodes));

    EACH_NODE (n) {
        memset((void *)(uintptr_t)mk_link_get_counters(link_of(n)), 0, sizeof(mk_link_counters));
        hash = hash_bytes(hash, &world.nodes[n], offsetof(node, store));
    }
    return hash ? hash : 1;
}

bool visit(int deviations_left, int reach_left)
{
    static entry table[1 << TABLE_BITS];
    uint64_t hash = hash_world();
    size_t i = hash >> (64 - TABLE_BITS);

    while (table[i].hash && table[i].hash != hash)
        i = (i + 1) % COUNT(table);
    if (!table[i].hash) {
        REQUIRE(++tally.states < COUNT(table) / 8 * 7);
    } else if (table[i].deviations_left >= deviations_left && table[i].reach_left >= reach_left) {
        tally.merged++;
        return false;
    }
    if (deviations_left >= table[i].deviations_left)
        table[i] = (entry){hash, (int8_t)deviations_left, (int8_t)reach_left};
    return true;
}
