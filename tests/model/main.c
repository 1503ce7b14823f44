/*
 *   model IMAGES SCENARIO parked|ram search DEVIATIONS REACH
 *   model IMAGES SCENARIO parked|ram wander DEVIATIONS RUNS
 *
 * Prints its counts as JSON and exits with 0, or prints a counter-example and exits with 1.
 * With no deviations it also prints the one run.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "model.h"

tallies tally;

static jmp_buf found;

void violation(const char *format, ...)
{
    va_list arguments;

    if (!is_tracing)
        longjmp(found, 1);
    printf("VIOLATED ");
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    putchar('\n');
    exit(1);
}

void broken(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
    exit(2);
}

static void report(void)
{
#define FIELD(name) printf("\"" #name "\": %lu, ", tally.name)
    putchar('{');
    FIELD(states), FIELD(runs), FIELD(merged), FIELD(steps);
    FIELD(handshakes), FIELD(resumptions), FIELD(evictions), FIELD(resealed);
    FIELD(writes), FIELD(parked_writes), FIELD(next_keys), FIELD(forgeries), FIELD(secrets_gone);
    printf("\"slowest_recovery_s\": %lu}\n", tally.slowest_recovery_s);
}

int main(int argc, char **argv)
{
    static bool is_prepared;

    REQUIRE(argc == 7 && (strcmp(argv[3], "parked") == 0 || strcmp(argv[3], "ram") == 0));
    nodes_load(argv[1]);
    if (setjmp(found)) {
        is_tracing = true;
        puts("Seconds, and what happens. A star marks a deviation from the fair schedule.");
        if (is_prepared)
            path_retrace();
        else
            (void)scenario_prepare(argv[2], argv[3][0] == 'p');
        REQUIRE(!"the counter-example can be repeated");
    }

    uint32_t until = scenario_prepare(argv[2], argv[3][0] == 'p');
    is_prepared = true;
    tally = (tallies){0};
    path_begin(until);

    int deviations = atoi(argv[5]), extent = atoi(argv[6]);
    is_tracing = !deviations;
    if (strcmp(argv[4], "wander") == 0)
        wander(deviations, (unsigned long)extent);
    else
        search(until, (bounds){deviations, extent});
    report();
    return 0;
}
