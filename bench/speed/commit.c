/* A transaction of the gate, call by call, beside copying a flat table and swapping it.
 *
 * The rivals take turns in short stretches, so both meet the same noise, and each runs in a cache
 * that it warmed itself. The flat table's second buffer is allocated and touched beforehand.
 * The gate drafts one ticket's snapshot when it begins. An "undrafted" commit is of a ticket that
 * began behind another, and so does all its work in the call. A "cold" commit comes after the
 * core's caches were overwritten, as a frame's work would do. */
#include "benchmarks.h"
#include "flat.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS = 10, EVICTION_BYTES = 8 << 20 };
enum { BEGIN, REPORT, COMMIT, RECLAIM, TAKE_FREED, STAGES };

typedef struct transaction_times {
    series stages[STAGES], whole;
} transaction_times;

typedef struct swapped_table {
    _Atomic(flat_record *) current;
    flat_record *spare;
    uint32_t slots;
    uint64_t random;
} swapped_table;

static void commit_flat(swapped_table *table, size_t moves, series *times)
{
    uint32_t slots[SCENE_MOST_MOVES];
    for (size_t i = 0; i < moves; i++)
        slots[i] = random_below(&table->random, table->slots);

    uint64_t start = now_ns();
    flat_record *old = atomic_load_explicit(&table->current, memory_order_relaxed);
    memcpy(table->spare, old, table->slots * sizeof *old);
    for (size_t i = 0; i < moves; i++)
        table->spare[slots[i]].x ^= 16;
    atomic_store_explicit(&table->current, table->spare, memory_order_release);
    series_add(times, (double)(now_ns() - start));
    table->spare = old;
}

static void transact(scene *world, size_t moves, transaction_times *times)
{
    ag_entry plan[SCENE_MOST_MOVES];
    scene_plan(world, plan, moves);
    ag_ticket ticket;
    uint64_t at[STAGES + 1];

    at[BEGIN] = now_ns();
    MUST(ag_gate_begin(world->gate, plan, moves, &ticket));
    at[REPORT] = now_ns();
    for (size_t i = 0; i < moves; i++)
        MUST(ag_gate_report(world->gate, ticket, plan[i].sprite, AG_REPORT_FINISHED));
    at[COMMIT] = now_ns();
    ag_status status = ag_gate_try_commit(world->gate, ticket);
    at[RECLAIM] = now_ns();
    MUST(ag_gate_reclaim(world->gate));
    at[TAKE_FREED] = now_ns();
    scene_take_freed(world);
    at[STAGES] = now_ns();

    require_ok(status, "ag_gate_try_commit");
    for (int stage = 0; stage < STAGES; stage++)
        series_add(&times->stages[stage], (double)(at[stage + 1] - at[stage]));
    series_add(&times->whole, (double)(at[STAGES] - at[BEGIN]));
}

/* `eviction` is overwritten before the reports, unless it is NULL. */
static void commit_undrafted(scene *world, size_t moves, char *eviction, series *times)
{
    ag_ticket earlier = scene_begin(world, 1), ticket = scene_begin(world, moves);
    for (size_t i = 0; eviction && i < EVICTION_BYTES; i += 64)
        eviction[i]++;
    keep(eviction);
    MUST(ag_gate_report_batch(world->gate, ticket, NULL, 0, AG_REPORT_FINISHED));

    now_ns(); /* The clock's own code should not be cold. */
    uint64_t start = now_ns();
    ag_status status = ag_gate_try_commit(world->gate, ticket);
    series_add(times, (double)(now_ns() - start));
    require_ok(status, "ag_gate_try_commit");
    scene_finish(world, earlier);
}

static void report_transaction(const char *scenario, transaction_times *times,
                               transaction_times *with_libc)
{
    static const char *const names[STAGES] = {"begin", "reports", "commit", "reclaim",
                                              "take_freed"};
    for (int stage = 0; stage < STAGES; stage++) {
        if (stage == COMMIT)
            report_series("commit", scenario, "atlasgate", &times->stages[stage]);
        else
            report_series("transaction", scenario, names[stage], &times->stages[stage]);
        free(with_libc->stages[stage].samples);
    }
    report_series("transaction", scenario, "whole", &times->whole);
    report_series("transaction", scenario, "whole, C library's allocator", &with_libc->whole);
}

static void compare(const settings *run, const population *size, scene *world, scene *libc_world,
                    size_t moves)
{
    swapped_table table = {.slots = size->sprites};
    table.spare = must_allocate(table.slots, sizeof *table.spare);
    atomic_init(&table.current, must_allocate(table.slots, sizeof *table.spare));
    char *eviction = must_allocate(EVICTION_BYTES, 1);
    transaction_times times = {0}, with_libc = {0};
    series copied = {0}, undrafted = {0}, cold = {0};

    for (int turn = 0; turn < TURNS; turn++) {
        FOR_SECONDS(run, 0.06)
            transact(world, moves, &times);
        FOR_SECONDS(run, 0.06)
            commit_flat(&table, moves, &copied);
        FOR_SECONDS(run, 0.05)
            commit_undrafted(world, moves, eviction, &cold);
        FOR_SECONDS(run, 0.06)
            commit_undrafted(world, moves, NULL, &undrafted);
        FOR_SECONDS(run, 0.06)
            transact(libc_world, moves, &with_libc);
    }

    char scenario[64];
    snprintf(scenario, sizeof scenario, "%zu of %s", moves, size->name);
    report_transaction(scenario, &times, &with_libc);
    report_series("commit", scenario, "undrafted", &undrafted);
    report_series("commit", scenario, "undrafted and cold", &cold);
    report_series("commit", scenario, "flat table", &copied);
    free(eviction);
    free(table.spare);
    free(atomic_load(&table.current));
}

static void time_the_clock(const settings *run)
{
    series times = {0};
    FOR_SECONDS(run, 0.02) {
        uint64_t start = now_ns();
        uint64_t end = now_ns();
        series_add(&times, (double)(end - start));
    }
    report_series("commit", "nothing", "the clock alone", &times);
}

void bench_commit(const settings *run)
{
    for (const population *size = populations(run); size->name; size++) {
        scene *world = scene_create(size->sprites, run->allocator);
        scene *libc_world = scene_create(size->sprites, NULL);
        compare(run, size, world, libc_world, 1);
        compare(run, size, world, libc_world, SCENE_MOST_MOVES);
        scene_destroy(world);
        scene_destroy(libc_world);
    }
    time_the_clock(run);
}
