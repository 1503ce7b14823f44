/*
 * A link is poor if its packets need about four tries each. Only the parent's is measured, but the
 * verdict outlasts a change of parent, or the next advert would draw the node back.
 */
#include "lib/random.h"
#include "mk_route_private.h"

/* So two good hops are better than one poor. Not three: an untried link counts as good, and where
 * all are lossy, long ways round would only add to the load. */
#define POOR_COST 3

#define MOST_TRIES 8

/* In dBm. So near the radio's limit a sender does not notice an acknowledgement that has begun, and
 * the least noise spoils a frame. Two good hops are better. */
#define WEAK      (-90)
#define WEAK_COST 2

/* The strain settles at 8 to 15 with one try a packet, 16 to 23 with two, and so on. Two failures
 * make a new link poor, but not one that has worked well: its other end may only have rebooted. */
enum {
    EASY = 23,
    HARD = 34
};

static uint8_t strain;

/* A bit for each neighbour, by its number's low byte. One that shares it with a poor link is
 * cleared by use. */
static uint8_t poor[4];

static uint8_t *byte_of(uint8_t neighbour)
{
    return &poor[neighbour % sizeof poor];
}

static uint8_t bit_of(uint8_t neighbour)
{
    return 1 << neighbour / sizeof poor % 8;
}

uint8_t mk_route_weakness(void)
{
    return (int16_t)packetbuf_attr(PACKETBUF_ATTR_RSSI) < WEAK ? WEAK_COST : 0;
}

uint8_t mk_route_cost(uint16_t neighbour)
{
    return *byte_of(neighbour) & bit_of(neighbour) ? POOR_COST : 1;
}

void mk_route_quality_begin(uint16_t parent)
{
    strain = mk_route_cost(parent) == POOR_COST ? HARD : EASY;
}

void mk_route_quality_note(uint16_t parent, uint8_t tries)
{
    strain += MIN(tries, MOST_TRIES) - strain / 8;
    uint8_t *byte = byte_of(parent), bit = bit_of(parent);
    if (strain >= HARD) {
        *byte |= bit;
    } else if (strain <= EASY) {
        *byte &= ~bit;
    }
}

bool mk_route_quality_is_good(void)
{
    return strain <= (EASY + HARD) / 2;
}

void mk_route_quality_fade(uint16_t parent)
{
    uint8_t *byte = byte_of(random_rand());
    *byte &= byte == byte_of(parent) ? bit_of(parent) : 0;
}
