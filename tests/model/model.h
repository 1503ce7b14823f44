/* What the model's files offer each other. Each file says what it is for. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include <string.h>

#include "world.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE  __attribute__((format(printf, 1, 2)))

/* main.c */

/* Counts over a whole search. They are no part of a state. */
typedef struct {
    unsigned long states, runs, merged, steps;
    unsigned long handshakes, resumptions, evictions, resealed, writes, parked_writes, next_keys;
    unsigned long forgeries, secrets_gone, slowest_recovery_s;
} tallies;
extern tallies tally;

/* The link has broken the property with which the message starts. */
PRINTF_LIKE _Noreturn void violation(const char *format, ...);

/* The model itself is at fault. */
_Noreturn void broken(const char *what, const char *file, int line);
#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))

/* trace.c */
extern bool is_tracing;
PRINTF_LIKE void trace_line(const char *format, ...);
#define TRACE(...) (is_tracing ? trace_line(__VA_ARGS__) : (void)0)
const char *frame_name(const frame *f);
void trace_event(int n, const mk_link_event *event);

/* node.c */
extern int running; /* the node whose link is being called */
void nodes_load(const char *path);
void nodes_flash(int count, uint8_t links, bool parks);
const mk_link_config *config_of(int n);
int node_at(const uint8_t *address);
bool node_has_list(int n);
void node_boot(int n);
void node_tear_last_write(int n);
bool node_take_turn(int n); /* true if it began a write */
void node_receive(int n, const frame *f);

/* mac.c */
uint16_t mac_send(int n, int to); /* gives the packet's id */
bool mac_fill(int n);             /* true if it took a frame */
void mac_hear_event(int n, const mk_link_event *event);
void mac_end_try(int n, bool acknowledged);

/* air.c */
void air_transmit(int n);
void air_hold(int n);
void air_release(void);
uint32_t air_recorded(void); /* how many frames can be replayed */
void air_replay(uint32_t age);

/* schedule.c */
bool run_to_point(uint32_t until); /* false if that time came first */
void pass_point(void);
void run_until(uint32_t until);
void run_for(uint32_t time);

/* deviations.c */
typedef struct {
    uint8_t kind, a, b;
} deviation;
#define MOST_DEVIATIONS 96
int deviations_here(deviation *list);
void deviate(deviation d);

/* scenarios.c */
typedef struct {
    uint32_t at;
    enum {
        END,
        SEND,
        REBOOT,
        REVOKE
    } what;
    int node, to;
} action;
void act(const action *a);
uint32_t scenario_prepare(const char *name, bool parks); /* gives the time at which it ends */
uint32_t script_due(void);
void script_step(void);

/* search.c */
typedef struct {
    int deviations; /* in one run */
    int reach;      /* frames after one deviation, within which the next comes */
} bounds;
void search(uint32_t until, bounds limit);

/* wander.c */
void wander(int deviations, unsigned long runs);

/* path.c */
#define MOST_IN_A_RUN 16
void path_begin(uint32_t scenario_ends);
int path_length(void);
void path_deviate(int points_passed, deviation d);
void path_cut(int length); /* the caller puts the world back */
void path_restart(void);
void path_finish(int points_passed, bool waits_out_secrets);
void path_retrace(void);

/* visited.c */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t len);
bool visit(int deviations_left, int reach_left); /* false if all that lies ahead has been seen */

/* sealing.c */
void sealing_label(frame *f);

/* The checks. */
void nonces_note(const uint8_t *key, const uint8_t *nonce);
void delivery_note(int n, const frame *f, const mk_link_data *data);
void delivery_check_acknowledged(const frame *f);
void revoked_note(int to, const uint8_t *key, const uint8_t *hello, size_t len);
bool revoked_is_forging(void);
void revoked_check(void);
void secrets_hear_event(int n, const mk_link_event *event);
void secrets_note_boot(int n);
void secrets_check(void);
void secrets_wait_out(void);
void recovery_check(void);

#endif
