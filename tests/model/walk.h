/* What the random walks over a gate and over an atlas share. The environment can choose the seeds:
 *     ATLASGATE_SEEDS=50000  that many, from 1, in place of the test's own number
 *     ATLASGATE_SEED=1234    only that one, printing every call; with both, the first of many */
#ifndef AG_TESTS_MODEL_WALK_H
#define AG_TESTS_MODEL_WALK_H

#include "platform/compiler.h"
#include "support/scene.h"
#include "support/testing.h"

#include <inttypes.h>

/* A test's walks, one for each seed, and what they have met. */
typedef struct walk_series {
    void (*walk)(struct walk_series *series);
    unsigned steps;
    uint32_t shortage_percent; /* of the steps begin a short run of failing allocations */
    bool fail_each_allocation; /* repeats each walk with the first failing, then the second... */

    /* Of the walk under way: */
    uint64_t seed;
    size_t first_failure; /* from 1; 0 is none */
    bool later_ones_fail;
    counting_allocator *allocator;
    size_t failures_before; /* this step */
    bool any_failed;

    uint64_t statuses[64];
    uint64_t out_of_memory[32];          /* by the walk's own number for the call */
    uint64_t events[16], scratch_copies; /* an atlas's */
} walk_series;

/* True if it ran at least the usual number of seeds, so that the test can ask what they met. */
bool run_walks(walk_series *series, uint64_t usual_count);
void require_all_met(const walk_series *series, status_set statuses);

/* Prints a line, if a single seed was asked for. */
AG_PRINTF(1, 2)
void narrate(const char *format, ...);

/* Before the walk's first allocation. */
void watch_allocator(walk_series *series, counting_allocator *allocator);
/* Returns false after the last. There are a few more than asked for, in which no allocation fails.
 */
bool begin_step(walk_series *series, unsigned step, rng *random);
bool step_lacked_memory(const walk_series *series);

void expect(walk_series *series, const char *call, ag_status status, status_set allowed);
/* For a call that allocates. One of `refusals` must be given if there is any; `allowed` may be. */
bool succeeded(walk_series *series, unsigned number, const char *call, ag_status status,
               status_set refusals, status_set allowed);

/* No one else can replace it, and a failed check must not stay inside a section. */
const ag_snapshot *newest_snapshot(const ag_mapping *mapping);
/* Checks every way to read a snapshot that has been held, and has the follower catch up with it. */
void check_held_snapshot(const ag_snapshot *snapshot, scene *shown, follower *cache);

/* Makes one of `calls`, an array of {percent, call} whose percents add up to 100. */
#define CALL_ONE_OF(calls, walk)                                                                   \
    do {                                                                                           \
        size_t chosen = 0;                                                                         \
        for (uint32_t luck = rng_below(&(walk)->random, 100); luck >= (calls)[chosen].percent;)    \
            luck -= (calls)[chosen++].percent;                                                     \
        (calls)[chosen].call(walk);                                                                \
    } while (0)

#endif
