/* Lookups of random sprites on one thread, beside flat arrays, hash tables and a lock.
 *
 * A sample is the time per lookup over a block of them. Every way must first give the same bytes
 * as atlasgate. The grid has been through many commits, so its tree lies scattered in memory as
 * it would after an hour's play. */
#include "benchmarks.h"
#include "common/cores.h"
#include "rivals/reading.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { TURNS = 12, BATCH = 256, BLOCK = 4 * BATCH, WRITER_MOVES = 64 };

static const way ways[] = {
    {"batch", "atlasgate", read_batch},
    {"batch", "flat array of records", read_flat_records},
    {"batch", "flat array of answers", read_flat_answers},
    {"single", "atlasgate", read_singly},
    {"single", "cds_lfht", read_lfht},
    {"single", "ck_ht", read_ck},
    {"single", "array under an rwlock", read_locked},
    {"alone", "atlasgate", read_section_each},
    {"alone", "array under an rwlock", read_lock_each},
};

typedef struct contest {
    sources from;
    ag_sprite *drawn;
    size_t drawn_count, next;
    atomic_bool writing;
} contest;

static void age(sprite_grid *grid)
{
    for (uint32_t moved = 0; moved < grid->count / 8; moved += GRID_MOST_MOVES)
        grid_finish(grid, grid_begin(grid, GRID_MOST_MOVES));
}

static void check_answers(contest *test, read_fn *read)
{
    ag_location expected[BATCH], given[BATCH] = {0};
    read_batch(&test->from, test->drawn, BATCH, expected);
    read(&test->from, test->drawn, BATCH, given);
    /* As bytes: a location has no padding, and equal UVs are what is wanted. */
    REQUIRE_THAT(memcmp((char *)expected, (char *)given, sizeof given) == 0,
                 "expected every way to agree");
}

static void time_block(contest *test, read_fn *read, series *times)
{
    _Alignas(64) ag_location locations[BATCH];
    const ag_sprite *sprites = &test->drawn[test->next];
    test->next = (test->next + BLOCK) % test->drawn_count;
    size_t visible = 0;
    uint64_t start = now_ns();
    for (size_t first = 0; first < BLOCK; first += BATCH)
        visible += read(&test->from, sprites + first, BATCH, locations);
    series_add(times, (double)(now_ns() - start) / BLOCK);
    REQUIRE_THAT(visible == BLOCK, "expected every sprite to be found");
}

/* Rewrites scattered rows in place a thousand times a second. */
static void *write_under_lock(void *argument)
{
    contest *test = argument;
    flat *array = test->from.array;
    rng random = {1};
    for (uint64_t next = now_ns(); test->writing; sleep_until(next += 1000000)) {
        pthread_rwlock_wrlock(&test->from.lock);
        for (int i = 0; i < WRITER_MOVES; i++)
            array->answers[rng_below(&random, array->slots)].location.rect.x ^= 16;
        pthread_rwlock_unlock(&test->from.lock);
    }
    return NULL;
}

static void compare(const settings *run, const population *size, contest *test)
{
    series times[COUNT_OF(ways)] = {0}, contended = {0};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        check_answers(test, ways[i].read);
    for (int turn = 0; turn < TURNS; turn++) {
        for (size_t i = 0; i < COUNT_OF(ways); i++)
            FOR_SECONDS(run, 0.03)
                time_block(test, ways[i].read, &times[i]);

        test->writing = true;
        pthread_t writer = start_thread(write_under_lock, test);
        FOR_SECONDS(run, 0.03)
            time_block(test, read_lock_each, &contended);
        test->writing = false;
        pthread_join(writer, NULL);
    }
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        report_series(ways[i].benchmark, size->name, ways[i].subject, &times[i]);
    report_series("alone", size->name, "the same, with a writer", &contended);
}

void bench_lookup(const settings *run)
{
    for (const population *size = populations(run); size->name; size++) {
        sprite_grid *grid = grid_create(size->sprites, run->allocator);
        age(grid);
        /* Enough that no branch predictor learns them, and that most sprites are among them. */
        contest test = {.from = {.mapping = grid->mapping, .lock = PTHREAD_RWLOCK_INITIALIZER},
                        .drawn_count = 2 * (size_t)size->sprites + (1 << 15)};
        test.drawn = grid_draw(grid, test.drawn_count);
        test.from.array = flat_create(grid);
        test.from.hashed = tables_create(test.from.array);
        compare(run, size, &test);
        tables_destroy(test.from.hashed);
        flat_destroy(test.from.array);
        free(test.drawn);
        grid_destroy(grid);
    }
}
