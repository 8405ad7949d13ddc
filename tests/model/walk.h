/* What the random walks over a gate and over an atlas share. */
#ifndef AG_TESTS_MODEL_WALK_H
#define AG_TESTS_MODEL_WALK_H

#include "seeds.h"
#include "support/counting_allocator.h"
#include "support/rng.h"

/* Which allocations of a walk fail. All zeros is none. */
typedef struct famine {
    size_t nth;       /* the first to fail, from 1 */
    bool lasts;       /* so do all after it, for a while */
    uint32_t percent; /* of the steps begin a short famine of their own */
} famine;

/* How often each status was answered, so that a test can require its walks to have met them. */
typedef struct tally {
    uint64_t statuses[64];
    uint64_t starved[32]; /* refusals for lack of memory, by the walk's own number for the call */
    uint64_t events[16], scratch_copies; /* an atlas's */
} tally;

static inline void famine_begin(famine plan, counting_allocator *allocator)
{
    if (plan.nth)
        (plan.lasts ? counting_allocator_fail_from : counting_allocator_fail_nth)(allocator,
                                                                                  plan.nth);
}

/* Makes one of `calls`, an array of {percent, call} whose percents add up to 100. */
#define CALL_ONE_OF(calls, walk)                                                                   \
    do {                                                                                           \
        size_t chosen = 0;                                                                         \
        for (uint32_t luck = rng_below(&(walk)->random, 100); luck >= (calls)[chosen].percent;)    \
            luck -= (calls)[chosen++].percent;                                                     \
        (calls)[chosen].call(walk);                                                                \
    } while (0)

/* Called before each step. */
static inline void famine_maybe_renew(famine plan, counting_allocator *allocator, rng *random)
{
    if (!plan.percent)
        return;
    if (rng_chance(random, plan.percent))
        famine_begin((famine){rng_between(random, 1, 4), rng_chance(random, 50), 0}, allocator);
    else if (rng_chance(random, 30))
        counting_allocator_stop_failing(allocator);
}

/* Repeats a walk with allocation 1, 2, ... failing, until it makes no more than that. */
static inline void fail_each_allocation(bool (*walk)(uint64_t, unsigned, famine, tally *),
                                        uint64_t seed, unsigned steps, bool lasts, tally *met)
{
    famine hunger = {.nth = 1, .lasts = lasts};
    do
        narrate("---- allocation %zu fails", hunger.nth);
    while (walk(seed, steps, hunger, met) && hunger.nth++);
}

/* Snapshots are let go in any order, and a table refuses one that is older than itself. */
static inline void walk_follow(follower *cache, const ag_snapshot *snapshot)
{
    if (cache->epoch <= ag_snapshot_epoch(snapshot))
        follower_catch_up(cache, snapshot);
    else
        REQUIRE_STATUS(ag_snapshot_update_table(snapshot, cache->rows, cache->slot_count,
                                                &cache->epoch, NULL, NULL),
                       AG_BAD_ARGUMENT);
}

static inline void require_all_met(const tally *met, status_set statuses)
{
    for (unsigned status = 0; status < COUNT_OF(met->statuses); status++)
        if ((statuses & ONLY(status)) && !met->statuses[status])
            fail_msg("no walk met \"%s\"", ag_status_text((ag_status)status));
}

#endif
