/* Measures the network engine against bare simavr, in processor time: `make mote-speed`. */
#include <sim_avr.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tools/mote/network.h"

#define BUSY_CYCLES   (30ull * MOTE_HZ) /* shared among the nodes */
#define SLEEP_SECONDS 3600
#define ROUNDS        3 /* the best counts */

static uint8_t flash[MOTE_FLASH_SIZE];
static uint32_t flash_len;

static double seconds_since(clock_t start)
{
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

static void require(bool condition, const char *failure)
{
    if (!condition) {
        fprintf(stderr, "speed: %s\n", failure);
        exit(EXIT_FAILURE);
    }
}

static double time_bare(void)
{
    avr_t *avr = avr_make_mcu_by_name("atmega128");

    avr_init(avr);
    avr_loadcode(avr, flash, flash_len, 0);
    avr->frequency = MOTE_HZ;
    avr->run_cycle_limit = 1000;

    clock_t start = clock();

    while (avr->cycle < BUSY_CYCLES)
        require(avr_run(avr) == cpu_Running, "the workload stopped on bare simavr");

    double seconds = seconds_since(start);

    avr_terminate(avr);
    free(avr);
    return seconds;
}

static double time_network(uint32_t nodes, bool asleep, uint64_t cycles)
{
    const network_medium medium = {.transmitting_range = 50,
                                   .interference_range = 100}; /* nobody sends */
    mote_image *image = mote_image_new(flash, flash_len, MOTE_RAM_START);
    network *net = network_new(&medium, 1);
    uint32_t node;

    require(image && net, "no memory");
    for (node = 0; node < nodes; node++) {
        require(network_add(net, image, &(network_position){node, 0, 0}, 0), "no memory");
        mote_set_crystal_start(network_mote(net, node), 0); /* that wait would be skipped */
        mote_eeprom(network_mote(net, node))[0] = !asleep;
    }

    clock_t start = clock();

    require(network_run(net, cycles, &node) == NETWORK_TIME, "the workload crashed");

    double seconds = seconds_since(start);

    network_free(net);
    mote_image_free(image);
    return seconds;
}

/* speed FLASH [bare]: the second prints only bare simavr's million cycles a second. */
int main(int argc, char **argv)
{
    static const uint32_t sizes[] = {1, 9, 100, 1000};

    require(argc > 1 && freopen(argv[1], "rb", stdin), "name the workload's flash");
    flash_len = (uint32_t)fread(flash, 1, sizeof flash, stdin);
    if (argc > 2) {
        printf("%.0f\n", BUSY_CYCLES / time_bare() / 1e6);
        return 0;
    }
    puts("nodes  busy: Mcycles/s  bare simavr  times  asleep: ms a node-hour");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        double bare = 1e9, busy = 1e9;

        for (int round = 0; round < ROUNDS; round++) {
            double theirs = time_bare();
            double ours = time_network(sizes[i], false, BUSY_CYCLES / sizes[i]);

            bare = theirs < bare ? theirs : bare;
            busy = ours < busy ? ours : busy;
        }

        double asleep = time_network(sizes[i], true, (uint64_t)SLEEP_SECONDS * MOTE_HZ);

        printf("%5u  %15.0f  %11.0f  %5.1f  %22.1f\n", sizes[i], BUSY_CYCLES / busy / 1e6,
               BUSY_CYCLES / bare / 1e6, bare / busy, 1000 * asleep / sizes[i]);
    }
    return 0;
}
