/* Lookups per second over all readers, as readers are added, one to a core.
 * Each job is small, 16 sprites, so that the cost of getting a snapshot or a lock shows. */
#include "benchmarks.h"
#include "common/cores.h"
#include "rivals/reading.h"

#include <stdio.h>
#include <stdlib.h>

enum { SPRITES = 1 << 12, DRAWN = 1 << 14, JOB = 16, TURNS = 5 };

static const way ways[] = {
    {"scaling", "atlasgate, a section a job", read_batch},
    {"scaling", "atlasgate, a hold a job", read_batch_held},
    {"scaling", "rwlock, taken once a job", read_locked},
};

typedef struct race {
    sources from;
    const settings *run;
    const ag_sprite *drawn;
    read_fn *read;
    pthread_barrier_t start;
} race;

typedef struct runner {
    race *shared;
    cpu_set_t core;
    pthread_t thread;
    double lookups_per_ns;
} runner;

static void *read_jobs(void *argument)
{
    runner *self = argument;
    race *shared = self->shared;
    _Alignas(64) ag_location locations[JOB];
    run_on(self->core);
    pthread_barrier_wait(&shared->start);
    size_t lookups = 0;
    uint64_t start = now_ns();
    FOR_SECONDS(shared->run, 0.06)
        for (size_t first = 0; first < DRAWN; first += JOB)
            lookups += shared->read(&shared->from, shared->drawn + first, JOB, locations);
    self->lookups_per_ns = (double)lookups / (double)(now_ns() - start);
    return NULL;
}

/* Nanoseconds per lookup, all readers together. */
static double time_readers(race *shared, unsigned readers)
{
    runner *runners = allocate_touched(readers, sizeof *runners);
    pthread_barrier_init(&shared->start, NULL, readers);
    for (unsigned i = 0; i < readers; i++) {
        runners[i] = (runner){.shared = shared, .core = nth_core(current_cores(), i)};
        runners[i].thread = start_thread(read_jobs, &runners[i]);
    }
    double lookups_per_ns = 0;
    for (unsigned i = 0; i < readers; i++) {
        pthread_join(runners[i].thread, NULL);
        lookups_per_ns += runners[i].lookups_per_ns;
    }
    pthread_barrier_destroy(&shared->start);
    free(runners);
    return 1 / lookups_per_ns;
}

static void compare(race *shared, unsigned readers)
{
    series times[COUNT_OF(ways)] = {0};
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < COUNT_OF(ways); i++) {
            shared->read = ways[i].read;
            series_add(&times[i], time_readers(shared, readers));
        }
    }
    char scenario[32];
    snprintf(scenario, sizeof scenario, "%u reader%s", readers, readers == 1 ? "" : "s");
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        report_series(ways[i].benchmark, scenario, ways[i].subject, &times[i]);
}

void bench_scaling(const settings *run)
{
    sprite_grid *grid = grid_create(SPRITES, run->allocator);
    ag_sprite *drawn = grid_draw(grid, DRAWN);
    race shared = {.from = {.mapping = grid->mapping,
                            .array = flat_create(grid),
                            .lock = PTHREAD_RWLOCK_INITIALIZER},
                   .run = run,
                   .drawn = drawn};
    cpu_set_t cores = current_cores();
    unsigned most = (unsigned)CPU_COUNT(&cores);
    for (unsigned readers = 1; readers < most; readers *= 2)
        compare(&shared, readers);
    compare(&shared, most);
    flat_destroy(shared.from.array);
    free(drawn);
    grid_destroy(grid);
}
