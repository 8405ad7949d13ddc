/* A reader's rate while an atlas commits 1,000 times a second, beside its rate with the atlas idle.
 *
 * The reader has the first core. The others run the atlas's threads and one that updates a random
 * sprite each millisecond, so uploads, commits and grace periods all happen. A sample is a whole
 * stretch, so every interruption of the reader counts. Each is compared with the idle one just
 * before it, since a machine's speed drifts by more than the effect. */
#include "benchmarks.h"
#include "common/cores.h"
#include "common/hosts.h"
#include "rivals/reading.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SIDE = 8, JOB = 256, DRAWN = 1 << 17, TURNS = 60, MOST_SPRITES = 1 << 16 };
enum { UPDATE_INTERVAL_NS = 1000000 };

typedef struct load {
    host *h;
    ag_sprite *drawn;
    cpu_set_t cores;
    atomic_bool updating;
    rng random;
} load;

static void *update_sprites(void *argument)
{
    load *work = argument;
    run_on(work->cores);
    ag_sprite_desc desc = borrowed(blank_sprite(SIDE, SIDE));
    for (uint64_t next = now_ns(); work->updating; sleep_until(next += UPDATE_INTERVAL_NS)) {
        ag_sprite sprite = work->drawn[rng_below(&work->random, DRAWN)];
        ag_serial serial;
        REQUIRE_OK(ag_atlas_update(work->h->atlas, sprite, &desc, &serial));
        /* A dozing owner would put several updates into one commit. */
        REQUIRE_OK(ag_atlas_wait(work->h->atlas, serial, AG_FOREVER));
    }
    return NULL;
}

static double time_lookups(const settings *run, const load *work)
{
    sources from = {.mapping = work->h->mapping};
    _Alignas(64) ag_location locations[JOB];
    size_t lookups = 0;
    uint64_t start = now_ns();
    FOR_SECONDS(run, 0.025)
        for (size_t first = 0; first < DRAWN; first += JOB)
            lookups += read_batch(&from, work->drawn + first, JOB, locations);
    return (double)(now_ns() - start) / (double)lookups;
}

static void compare(const settings *run, const population *size, load *work)
{
    series idle = {0}, disturbed = {0}, shares = {0};
    uint64_t commits = host_stats(work->h).commits, busy_ns = 0;
    for (int turn = 0; turn < TURNS; turn++) {
        settle(work->h);
        series_add(&idle, time_lookups(run, work));

        work->updating = true;
        uint64_t start = now_ns();
        pthread_t updater = start_thread(update_sprites, work);
        series_add(&disturbed, time_lookups(run, work));
        work->updating = false;
        busy_ns += now_ns() - start;
        pthread_join(updater, NULL);
        series_add(&shares, 100 * idle.samples[turn] / disturbed.samples[turn]);
    }
    commits = host_stats(work->h).commits - commits;
    report_series("disturbance", size->name, "owner idle", &idle);
    report_series("disturbance", size->name, "owner committing", &disturbed);
    report_median("disturbance", size->name, "percent of the idle rate", &shares);
    report_value("disturbance", size->name, "commits a second",
                 (double)commits * 1e9 / (double)busy_ns);
}

void bench_disturbance(const settings *run)
{
    cpu_set_t cores = current_cores();
    for (const population *size = populations(run); size->name; size++) {
        if (size->sprites > MOST_SPRITES)
            break;
        load work = {.cores = other_cores(cores)};
        run_on(work.cores);
        work.h = start_threaded(true, 0, (ag_atlas_desc){.allocator = run->allocator});
        run_on(nth_core(cores, 0));

        ag_sprite *sprites = allocate_touched(size->sprites, sizeof *sprites);
        add_squares(work.h, SIDE, sprites, size->sprites);
        work.drawn = allocate_touched(DRAWN, sizeof *work.drawn);
        for (size_t i = 0; i < DRAWN; i++)
            work.drawn[i] = sprites[rng_below(&work.random, size->sprites)];
        compare(run, size, &work);

        stop_threaded(work.h);
        free(work.drawn);
        free(sprites);
    }
    run_on(cores);
}
