/* From the report of a ticket's last copy until a reader sees its 64 moves, beside a bare wake.
 *
 * This thread is the back end and the reader: it reports, then opens sections until the epoch
 * changes. For the baseline it wakes a thread that sleeps on a futex, then reads until that thread
 * has set a flag. Both are timed in every round, after the same sleep, and take turns to go first.
 * This thread has the first core to itself. The woken threads and the busy readers share the rest.
 *
 * The moves are the compactor's own, so the atlas has just been planning: 64 sprites spill onto a
 * new page, 64 others are removed from all over, and the page is emptied into the holes. For a long
 * plan, a large and fragmented atlas on the same threads is being compacted all the while. */
#include "benchmarks.h"
#include "common/busy_readers.h"
#include "common/cores.h"
#include "common/hosts.h"
#include "rivals/reading.h"

#include <linux/futex.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPRITES = 1 << 12, MOVES = 64, SIDE = 16, PAGE_SIDE = 256, FALL_ASLEEP_NS = 500000 };
enum { LARGE_SPRITES = 200000, QUICK_LARGE_SPRITES = 40000, TURNS = 12, POLL_NS = 50000 };

typedef struct condition {
    const char *name;
    unsigned busy_readers;
    uint32_t thread_flags;
    bool overtaken; /* another commit comes first, so the snapshot drafted ahead is of no use */
    bool long_plan;
} condition;

static const condition conditions[] = {
    {"0 busy readers", .busy_readers = 0},
    {"1 busy reader", .busy_readers = 1},
    {"8 busy readers", .busy_readers = 8},
    {"long plan, 0 busy readers", .busy_readers = 0, .long_plan = true},
    {"long plan, 1 busy reader", .busy_readers = 1, .long_plan = true},
    {"long plan, 8 busy readers", .busy_readers = 8, .long_plan = true},
    {"undrafted", .overtaken = true},
    {"owner spinning", .thread_flags = AG_THREADS_SPIN},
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
    unsigned before = bare->wakes;
    uint64_t start = now_ns();
    wake(bare, WOKEN);
    while (bare->wakes == before)
        continue;
    return (double)(now_ns() - start);
}

static double time_publication(host *h, uint64_t batch)
{
    uint64_t before = newest_epoch(h->mapping);
    uint64_t start = now_ns();
    REQUIRE_OK(ag_atlas_report(h->atlas, batch, AG_REPORT_FINISHED));
    while (newest_epoch(h->mapping) == before)
        continue;
    return (double)(now_ns() - start);
}

/* Returns the batch that holds the moves, unreported. */
static uint64_t provoke_moves(host *h, ag_sprite *sprites)
{
    ag_sprite spilled[MOVES];
    add_squares(h, SIDE, spilled, MOVES);
    remove_random(h, sprites, SPRITES, MOVES);
    memcpy(sprites + SPRITES - MOVES, spilled, sizeof spilled);

    REQUIRE_OK(ag_atlas_compact(h->atlas, &h->serial));
    ag_batch batch;
    while (!ag_atlas_take_batch(h->atlas, &batch))
        REQUIRE_THAT(ag_atlas_wait(h->atlas, h->serial, POLL_NS) == AG_PENDING,
                     "expected something to move");
    size_t copies = 0;
    for (size_t i = 0; i < batch.op_count; i++)
        copies += batch.ops[i].kind == AG_OP_COPY;
    REQUIRE_THAT(copies == MOVES, "expected one batch of 64 moves");
    return batch.id;
}

static void overtake(host *h)
{
    ag_sprite_desc without_area = borrowed(blank_sprite(0, 0));
    ag_sprite sprite;
    REQUIRE_OK(ag_atlas_add(h->atlas, &without_area, &sprite, NULL));
    REQUIRE_OK(ag_atlas_flush(h->atlas, NULL, NULL));
    REQUIRE_OK(ag_atlas_remove(h->atlas, sprite, NULL));
    REQUIRE_OK(ag_atlas_flush(h->atlas, NULL, NULL));
    while (host_stats(h).waiting_for & AG_WAITING_FOR_READERS)
        sleep_until(now_ns() + FALL_ASLEEP_NS);
}

typedef struct contest {
    const condition *setting;
    host *small, *large;
    ag_sprite *sprites, *large_sprites;
    size_t large_count;
    sleeper bare;
    series published, woken;
    size_t during_plan; /* of the publications */
} contest;

/* The shared threads drain its GPU, so a compaction runs without a rest from start to end. */
static void start_large_atlas(const settings *run, contest *test)
{
    test->large_count = run->quick ? QUICK_LARGE_SPRITES : LARGE_SPRITES;
    test->large_sprites = must_allocate(test->large_count, sizeof *test->large_sprites);
    test->large = host_create(
        (host_options){.gpu.no_texels = true, .threads = true, .plain_allocator = true});
    host_prepare(test->large, (ag_atlas_desc){.flags = AG_ATLAS_NO_COMPACTION,
                                              .format = AG_FORMAT_R8,
                                              .threads = test->small->desc.threads});
    ag_backend concurrent = *test->large->desc.backend;
    concurrent.flags |= AG_BACKEND_CONCURRENT;
    test->large->desc.backend = &concurrent;
    REQUIRE_OK(host_try_start(test->large));
    test->large->desc.backend = NULL;
}

static bool is_compacting(const host *large)
{
    return large && large->serial && host_outcome(large, large->serial) == AG_PENDING;
}

/* Doubles the large atlas's sprites, removes a random half, and starts to compact it. */
static void start_long_plan(contest *test)
{
    host *large = test->large;
    for (size_t i = host_stats(large).sprites; i < test->large_count; i++) {
        ag_sprite_desc desc = borrowed(random_glyph(&large->random));
        REQUIRE_OK(ag_atlas_add(large->atlas, &desc, &test->large_sprites[i], NULL));
        if (i % 1024 == 0)
            REQUIRE_OK(host_flush(large));
    }
    remove_random(large, test->large_sprites, test->large_count, test->large_count / 2);
    REQUIRE_OK(ag_atlas_compact(large->atlas, &large->serial));
}

static void play_round(contest *test, busy_readers *readers)
{
    uint64_t batch = provoke_moves(test->small, test->sprites);
    if (test->setting->overtaken)
        overtake(test->small);
    if (test->large && !is_compacting(test->large))
        start_long_plan(test);
    busy_readers_resume(readers);
    size_t atlas_turn = test->published.count % 2;
    for (size_t turn = 0; turn < 2; turn++) {
        sleep_until(now_ns() + FALL_ASLEEP_NS);
        if (turn == atlas_turn) {
            series_add(&test->published, time_publication(test->small, batch));
            test->during_plan += is_compacting(test->large);
        } else if (!(test->setting->thread_flags & AG_THREADS_SPIN)) {
            series_add(&test->woken, time_wake(&test->bare));
        }
    }
    busy_readers_pause(readers);
    /* A compaction that went on would take the next round's moves. */
    while (ag_atlas_wait(test->small->atlas, test->small->serial, POLL_NS) == AG_PENDING)
        REQUIRE_OK(host_flush(test->small));
    settle(test->small);
}

static void compare(const settings *run, const condition *setting)
{
    cpu_set_t cores = current_cores();
    run_on(other_cores(cores));
    contest test = {.setting = setting, .sprites = must_allocate(SPRITES, sizeof *test.sprites)};
    test.small =
        start_threaded(false, setting->thread_flags,
                       (ag_atlas_desc){.flags = AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION,
                                       .page_width = PAGE_SIDE});
    test.bare.thread = start_thread(count_wakes, &test.bare);
    run_on(nth_core(cores, 0));
    add_squares(test.small, SIDE, test.sprites, SPRITES);
    if (setting->long_plan)
        start_large_atlas(run, &test);

    for (int turn = 0; turn < (run->quick ? 1 : TURNS); turn++) {
        /* New readers now and then, since the sprites that the last ones knew are going. */
        run_on(other_cores(cores));
        busy_readers *readers =
            busy_readers_create(setting->busy_readers, test.small->mapping, test.sprites, SPRITES);
        run_on(nth_core(cores, 0));
        FOR_SECONDS(run, setting->busy_readers > 1 ? 0.5 : 0.25)
            play_round(&test, readers);
        busy_readers_destroy(readers);
    }
    if (test.large) {
        report_value("long plans", setting->name, "percent of samples within one",
                     100.0 * (double)test.during_plan / (double)test.published.count);
        REQUIRE_OK(host_wait(test.large, test.large->serial));
        settle(test.large);
        host_destroy(test.large);
        free(test.large_sprites);
    }
    report_series("publish", setting->name, "atlasgate", &test.published);
    if (test.woken.count)
        report_series("publish", setting->name, "futex wake", &test.woken);

    wake(&test.bare, ENDING);
    pthread_join(test.bare.thread, NULL);
    stop_threaded(test.small);
    free(test.sprites);
    run_on(cores);
}

void bench_publish(const settings *run)
{
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        compare(run, &conditions[i]);
}
