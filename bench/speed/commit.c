/* A transaction of the gate, call by call.
 *
 * The gate drafts one ticket's snapshot when it begins, so that ticket's commit is little more than
 * a swap. An "undrafted" commit is of a ticket that began behind another, and so does all its work
 * in the call. A "cold" commit comes after the core's caches were overwritten, as a frame's work
 * would do. The kinds take turns in short stretches, so all meet the same noise. */
#include "benchmarks.h"
#include "common/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS = 10, EVICTION_BYTES = 8 << 20 };
enum { BEGIN, REPORT, COMMIT, RECLAIM, TAKE_FREED, STAGES };

typedef struct transaction_times {
    series stages[STAGES], whole;
} transaction_times;

static void transact(sprite_grid *grid, size_t moves, transaction_times *times)
{
    ag_entry plan[GRID_MOST_MOVES];
    grid_plan(grid, plan, moves);
    ag_ticket ticket;
    uint64_t at[STAGES + 1];

    at[BEGIN] = now_ns();
    REQUIRE_OK(ag_gate_begin(grid->gate, plan, moves, &ticket));
    at[REPORT] = now_ns();
    for (size_t i = 0; i < moves; i++)
        REQUIRE_OK(ag_gate_report(grid->gate, ticket, plan[i].sprite, AG_REPORT_FINISHED));
    at[COMMIT] = now_ns();
    ag_status status = ag_gate_try_commit(grid->gate, ticket);
    at[RECLAIM] = now_ns();
    REQUIRE_OK(ag_gate_reclaim(grid->gate));
    at[TAKE_FREED] = now_ns();
    grid_take_freed(grid);
    at[STAGES] = now_ns();

    REQUIRE_OK(status);
    for (int stage = 0; stage < STAGES; stage++)
        series_add(&times->stages[stage], (double)(at[stage + 1] - at[stage]));
    series_add(&times->whole, (double)(at[STAGES] - at[BEGIN]));
}

/* `eviction` is overwritten before the reports, unless it is NULL. */
static void commit_undrafted(sprite_grid *grid, size_t moves, char *eviction, series *times)
{
    ag_ticket earlier = grid_begin(grid, 1), ticket = grid_begin(grid, moves);
    for (size_t i = 0; eviction && i < EVICTION_BYTES; i += 64)
        eviction[i]++;
    keep(eviction);
    REQUIRE_OK(ag_gate_report_batch(grid->gate, ticket, NULL, 0, AG_REPORT_FINISHED));

    now_ns(); /* The clock's own code should not be cold. */
    uint64_t start = now_ns();
    ag_status status = ag_gate_try_commit(grid->gate, ticket);
    series_add(times, (double)(now_ns() - start));
    REQUIRE_OK(status);
    grid_finish(grid, earlier);
}

static void measure(const settings *run, const population *size, sprite_grid *grid, size_t moves)
{
    static const char *const names[STAGES] = {"begin", "reports", "commit, drafted", "reclaim",
                                              "take_freed"};
    char *eviction = allocate_touched(EVICTION_BYTES, 1);
    transaction_times times = {0};
    series undrafted = {0}, cold = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        FOR_SECONDS(run, 0.04)
            transact(grid, moves, &times);
        FOR_SECONDS(run, 0.04)
            commit_undrafted(grid, moves, eviction, &cold);
        FOR_SECONDS(run, 0.04)
            commit_undrafted(grid, moves, NULL, &undrafted);
    }

    char scenario[64];
    snprintf(scenario, sizeof scenario, "%zu of %s", moves, size->name);
    report_series("commit", scenario, "whole transaction", &times.whole);
    for (int stage = 0; stage < STAGES; stage++)
        report_series("commit", scenario, names[stage], &times.stages[stage]);
    report_series("commit", scenario, "commit, undrafted", &undrafted);
    report_series("commit", scenario, "commit, undrafted and cold", &cold);
    free(eviction);
}

static void time_the_clock(const settings *run)
{
    series times = {0};
    FOR_SECONDS(run, 0.02) {
        uint64_t start = now_ns();
        uint64_t end = now_ns();
        series_add(&times, (double)(end - start));
    }
    report_series("clock", "nothing", "the clock alone", &times);
}

void bench_commit(const settings *run)
{
    for (const population *size = populations(run); size->name; size++) {
        sprite_grid *grid = grid_create(size->sprites, run->allocator);
        measure(run, size, grid, 1);
        measure(run, size, grid, GRID_MOST_MOVES);
        grid_destroy(grid);
    }
    time_the_clock(run);
}
