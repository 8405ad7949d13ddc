/* From the report of a ticket's last copy until a reader sees its 64 moves, beside a bare wake.
 *
 * This thread is the back end and the reader: it reports, then opens sections until the epoch
 * changes. For the baseline it wakes a thread that sleeps on a futex, then reads until that thread
 * has set a flag. It has the first core, and the woken threads have the others; busy readers go
 * anywhere. The moves are the compactor's own: 64 sprites spill onto a new page, 64 others are
 * removed from all over, and the page is emptied into the holes. */
#include "benchmarks.h"
#include "cores.h"
#include "crowd.h"
#include "reading.h"
#include "stage.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPRITES = 1 << 12, MOVES = 64, SIDE = 16, PAGE_SIDE = 256, FALL_ASLEEP_NS = 500000 };

typedef struct condition {
    const char *name;
    unsigned busy_readers;
    uint32_t thread_flags;
    bool overtaken; /* another commit comes first, so the snapshot drafted ahead is of no use */
} condition;

static const condition conditions[] = {
    {"0 busy readers", .busy_readers = 0}, {"1 busy reader", .busy_readers = 1},
    {"8 busy readers", .busy_readers = 8}, {"owner spinning", .thread_flags = AG_THREADS_SPIN},
    {"undrafted", .overtaken = true},
};

enum { ASLEEP, WOKEN, ENDING };

typedef struct sleeper {
    _Alignas(64) atomic_uint state;
    _Alignas(64) atomic_uint wakes;
    pthread_t thread;
} sleeper;

static void *count_wakes(void *argument)
{
    sleeper *self = argument;
    for (;;) {
        syscall(SYS_futex, &self->state, FUTEX_WAIT_PRIVATE, ASLEEP, NULL);
        unsigned state = atomic_exchange(&self->state, ASLEEP);
        if (state == ENDING)
            return NULL;
        self->wakes += state == WOKEN;
    }
}

static void wake(sleeper *bare, unsigned state)
{
    bare->state = state;
    syscall(SYS_futex, &bare->state, FUTEX_WAKE_PRIVATE, 1);
}

static double time_wake(sleeper *bare)
{
    sleep_until(now_ns() + FALL_ASLEEP_NS);
    unsigned before = bare->wakes;
    uint64_t start = now_ns();
    wake(bare, WOKEN);
    while (bare->wakes == before)
        continue;
    return (double)(now_ns() - start);
}

static double time_publication(stage *set, uint64_t batch)
{
    sleep_until(now_ns() + FALL_ASLEEP_NS);
    uint64_t before = newest_epoch(set->mapping);
    uint64_t start = now_ns();
    MUST(ag_atlas_report(set->atlas, batch, AG_REPORT_FINISHED));
    while (newest_epoch(set->mapping) == before)
        continue;
    return (double)(now_ns() - start);
}

/* Returns the batch that holds the moves, unreported. */
static uint64_t provoke_moves(stage *set, ag_sprite *sprites, uint64_t *random)
{
    ag_sprite spilled[MOVES];
    stage_fill(set, SIDE, spilled, MOVES);
    stage_thin(set, sprites, SPRITES, MOVES, random);
    memcpy(sprites + SPRITES - MOVES, spilled, sizeof spilled);

    ag_serial serial;
    MUST(ag_atlas_compact(set->atlas, &serial));
    ag_batch batch;
    while (!ag_atlas_take_batch(set->atlas, &batch))
        require(ag_atlas_wait(set->atlas, serial, 50000) == AG_PENDING, "something to move");
    size_t copies = 0;
    for (size_t i = 0; i < batch.op_count; i++)
        copies += batch.ops[i].kind == AG_OP_COPY;
    require(copies == MOVES, "one batch of 64 moves");
    return batch.id;
}

static void overtake(stage *set)
{
    ag_sprite_desc without_area = stage_sprite(0, 0, NULL);
    ag_sprite sprite;
    MUST(ag_atlas_add(set->atlas, &without_area, &sprite, NULL));
    MUST(ag_atlas_flush(set->atlas, NULL, NULL));
    MUST(ag_atlas_remove(set->atlas, sprite, NULL));
    MUST(ag_atlas_flush(set->atlas, NULL, NULL));
    while (stage_stats(set).waiting_for & AG_WAITING_FOR_READERS)
        sleep_until(now_ns() + FALL_ASLEEP_NS);
}

static void compare(const settings *run, const condition *setting)
{
    cpu_set_t cores = current_cores();
    run_on(other_cores(cores));
    stage *set = stage_create((stage_desc){
        .atlas = {.flags = AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION,
                  .page_width = PAGE_SIDE,
                  .allocator = run->allocator},
        .thread_flags = setting->thread_flags,
        .without_pixels = true,
    });
    sleeper bare = {0};
    bare.thread = start_thread(count_wakes, &bare);
    run_on(cores);
    ag_sprite *sprites = must_allocate(SPRITES, sizeof *sprites);
    stage_fill(set, SIDE, sprites, SPRITES);
    run_on(nth_core(cores, 0));

    series published = {0}, woken = {0};
    uint64_t random = 1;
    bool sleeps = !(setting->thread_flags & AG_THREADS_SPIN);
    for (int turn = 0; turn < (run->quick ? 1 : 20); turn++) {
        /* A new crowd now and then, since the sprites that the last one knew are going. */
        run_on(cores);
        crowd *readers = crowd_create(setting->busy_readers, set->mapping, sprites, SPRITES);
        run_on(nth_core(cores, 0));
        FOR_SECONDS(run, 0.25) {
            uint64_t batch = provoke_moves(set, sprites, &random);
            if (setting->overtaken)
                overtake(set);
            crowd_resume(readers);
            if (sleeps)
                series_add(&woken, time_wake(&bare));
            series_add(&published, time_publication(set, batch));
            crowd_pause(readers);
            stage_settle(set);
        }
        crowd_destroy(readers);
    }
    report_series("publish", setting->name, "atlasgate", &published);
    if (sleeps)
        report_series("publish", setting->name, "futex wake", &woken);

    wake(&bare, ENDING);
    pthread_join(bare.thread, NULL);
    stage_destroy(set);
    free(sprites);
    run_on(cores);
}

void bench_publish(const settings *run)
{
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        compare(run, &conditions[i]);
}
