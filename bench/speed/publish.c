/* From the report of a ticket's last copy until a reader sees its 64 moves, beside a bare wake.
 *
 * This thread is the back end and the reader: it reports, then opens sections until the epoch
 * changes. For the baseline it wakes a thread that sleeps on a futex, then reads until that thread
 * has set a flag. Both are timed in every round, after the same sleep, and take turns to go first.
 * This thread has the first core to itself. The woken threads and the busy readers share the rest.
 *
 * The moves are the compactor's own, so the atlas has just been planning: 64 sprites spill onto a
 * new page, 64 others are removed from all over, and the page is emptied into the holes. For a long
 * plan, a large and fragmented atlas on the same threads is asked to compact again and again. */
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
enum { LARGE_SPRITES = 200000, QUICK_LARGE_SPRITES = 30000, TURNS = 12, POLL_NS = 50000 };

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

static host *start_large_atlas(const settings *run, ag_threads *threads)
{
    host *large = host_create(
        (host_options){.gpu.no_texels = true, .threads = true, .plain_allocator = true});
    HOST_START(large, .flags = AG_ATLAS_NO_COMPACTION, .format = AG_FORMAT_R8, .threads = threads);
    size_t count = run->quick ? QUICK_LARGE_SPRITES : LARGE_SPRITES;
    ag_sprite *sprites = must_allocate(count, sizeof *sprites);
    for (size_t i = 0; i < count; i++) {
        ag_sprite_desc desc = borrowed(random_glyph(&large->random));
        REQUIRE_OK(ag_atlas_add(large->atlas, &desc, &sprites[i], NULL));
        if (i % 1024 == 0)
            REQUIRE_OK(host_flush(large));
    }
    remove_random(large, sprites, count, count / 2);
    free(sprites);
    return large;
}

/* Its moves are failed, so that the atlas stays as it is, and the next plan is as long. */
static void keep_planning(host *large)
{
    mock_settle_all(large->mock, MOCK_FAIL);
    if (mock_take(large->mock, MOCK_FAIL))
        (void)ag_atlas_wait(large->atlas, large->serial, FALL_ASLEEP_NS);
    if (host_outcome(large, large->serial) != AG_PENDING)
        REQUIRE_OK(ag_atlas_compact(large->atlas, &large->serial));
}

/* Sleeps, and returns whether the large atlas, if there is one, is at work on a plan after that. */
static bool prepare_sample(host *large)
{
    if (large)
        keep_planning(large);
    sleep_until(now_ns() + FALL_ASLEEP_NS);
    return large && host_outcome(large, large->serial) == AG_PENDING &&
           !mock_take(large->mock, MOCK_HOLD);
}

typedef struct contest {
    const condition *setting;
    host *small, *large;
    ag_sprite *sprites;
    sleeper bare;
    series published, woken;
    size_t during_plan; /* of the publications */
} contest;

static void play_round(contest *test, busy_readers *readers)
{
    uint64_t batch = provoke_moves(test->small, test->sprites);
    if (test->setting->overtaken)
        overtake(test->small);
    busy_readers_resume(readers);
    size_t atlas_turn = test->published.count % 2;
    for (size_t turn = 0; turn < 2; turn++) {
        bool is_planning = prepare_sample(test->large);
        if (turn == atlas_turn) {
            series_add(&test->published, time_publication(test->small, batch));
            test->during_plan += is_planning;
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
        test.large = start_large_atlas(run, test.small->desc.threads);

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
        host_destroy(test.large);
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
