/* Uploads and moves by the CPU back end's one worker, end to end, beside a loop of row memcpy.
 *
 * Half of four full pages is removed and added again, then removed again and compacted. The clock
 * runs from the first call until the last sprite is published, so placing, planning, queues and
 * commits all count. The loop then makes the very same copies in pages of its own. Neither side
 * meets a page fault. */
#include "benchmarks.h"
#include "common/hosts.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TEXEL_BYTES = 4, ROW_PADDING = 64, PAGES = 4, LARGEST_SIDE = 512 };

typedef struct rig {
    host *h;
    uint32_t side, page_side;
    size_t count; /* with every page full */
    ag_sprite *sprites;
    ag_location *before, *after;
    char *images; /* one for each sprite */
    char *pages;  /* the loop's */
    atomic_size_t placed;
    _Atomic(uint64_t) published_at;
} rig;

static void note_publication(void *user, const ag_event *event)
{
    rig *test = user;
    if (event->kind == AG_EVENT_PLACED || event->kind == AG_EVENT_MOVED)
        atomic_store_explicit(&test->published_at, now_ns(), memory_order_relaxed);
    if (event->kind == AG_EVENT_PLACED)
        test->placed++;
}

/* Padded as the back end's are, or the loop's rows would compete for one set of the cache. */
static size_t page_stride(const rig *test)
{
    return (size_t)test->page_side * TEXEL_BYTES + ROW_PADDING;
}

static size_t image_stride(const rig *test)
{
    return (size_t)test->side * TEXEL_BYTES;
}

static char *image(const rig *test, size_t index)
{
    return test->images + index * test->side * image_stride(test);
}

static char *texels(const rig *test, const ag_location *at)
{
    size_t row = (size_t)at->page_index * test->page_side + at->rect.y;
    return test->pages + row * page_stride(test) + (size_t)at->rect.x * TEXEL_BYTES;
}

static void copy_rows(const rig *test, char *to, const char *from, size_t from_stride)
{
    size_t to_stride = page_stride(test), bytes = image_stride(test);
    for (size_t row = 0, rows = test->side; row < rows; row++)
        memcpy(to + row * to_stride, from + row * from_stride, bytes);
}

static void locate_all(const rig *test, size_t count, ag_location *locations)
{
    const ag_snapshot *snapshot = ag_read_begin(test->h->mapping);
    size_t visible = ag_snapshot_lookup_batch(snapshot, test->sprites, count, locations);
    ag_read_end(snapshot);
    REQUIRE_THAT(visible == count, "expected every sprite to be visible");
    for (size_t i = 0; i < count; i++)
        REQUIRE_THAT(locations[i].page_index < PAGES, "expected equal squares to fill their pages");
}

/* Fills the pages up from `first` sprites, and adds each side's time per sprite to its series. */
static void upload(rig *test, size_t first, series *ours, series *loop)
{
    size_t count = test->count - first;
    ag_serial serial = 0;
    test->placed = 0;
    uint64_t start = now_ns();
    for (size_t i = first; i < test->count; i++) {
        ag_sprite_desc desc = borrowed(blank_sprite(test->side, test->side));
        desc.pixels = image(test, i);
        REQUIRE_OK(ag_atlas_add(test->h->atlas, &desc, &test->sprites[i], &serial));
    }
    /* Not a flush, which would make this thread a second worker. */
    REQUIRE_OK(ag_atlas_wait(test->h->atlas, serial, AG_FOREVER));
    while (test->placed < count)
        sleep_until(now_ns() + 100000);
    settle(test->h);
    series_add(ours, (double)(test->published_at - start) / (double)count);

    locate_all(test, test->count, test->after);
    start = now_ns();
    for (size_t i = first; i < test->count; i++)
        copy_rows(test, texels(test, &test->after[i]), image(test, i), image_stride(test));
    keep(test->pages);
    series_add(loop, (double)(now_ns() - start) / (double)count);
}

static void compact(rig *test, size_t count, series *ours, series *loop)
{
    locate_all(test, count, test->before);
    uint64_t moved = host_stats(test->h).sprites_moved;
    ag_serial serial;
    uint64_t start = now_ns();
    REQUIRE_OK(ag_atlas_compact(test->h->atlas, &serial));
    REQUIRE_OK(ag_atlas_wait(test->h->atlas, serial, AG_FOREVER));
    settle(test->h);
    moved = host_stats(test->h).sprites_moved - moved;
    REQUIRE_THAT(moved > 0, "expected half-empty pages to be compacted");
    series_add(ours, (double)(test->published_at - start) / (double)moved);

    locate_all(test, count, test->after);
    size_t copies = 0;
    for (size_t i = 0; i < count; i++) {
        if (texels(test, &test->before[i]) != texels(test, &test->after[i])) {
            test->before[copies] = test->before[i];
            test->after[copies++] = test->after[i];
        }
    }
    start = now_ns();
    for (size_t i = 0; i < copies; i++)
        copy_rows(test, texels(test, &test->after[i]), texels(test, &test->before[i]),
                  page_stride(test));
    keep(test->pages);
    series_add(loop, (double)(now_ns() - start) / (double)copies);
}

static void compare(const settings *run, rig *test)
{
    series uploads = {0}, upload_loop = {0}, moves = {0}, move_loop = {0}, faulting = {0};
    size_t half = test->count / 2, live = 0;
    FOR_SECONDS(run, 1.5) {
        upload(test, live, &faulting, &faulting);
        remove_random(test->h, test->sprites, test->count, half);
        upload(test, half, &uploads, &upload_loop);
        remove_random(test->h, test->sprites, test->count, half);
        compact(test, half, &moves, &move_loop);
        live = half;
    }
    char scenario[32];
    snprintf(scenario, sizeof scenario, "%ux%u", test->side, test->side);
    report_series("moves", scenario, "atlasgate", &moves);
    report_series("moves", scenario, "row memcpy", &move_loop);
    report_series("uploads", scenario, "atlasgate", &uploads);
    report_series("uploads", scenario, "row memcpy", &upload_loop);
    free(faulting.samples);
}

void bench_copies(const settings *run)
{
    uint32_t page_side = run->quick ? 512 : 2048;
    size_t bytes = (size_t)PAGES * page_side * page_side * TEXEL_BYTES;
    char *images = allocate_touched(bytes, 1),
         *pages = allocate_touched(bytes + (size_t)PAGES * page_side * ROW_PADDING, 1);
    for (uint32_t side = 16; side <= LARGEST_SIDE && side <= page_side / 4; side *= 2) {
        rig test = {.side = side, .page_side = page_side, .images = images, .pages = pages};
        test.count = bytes / TEXEL_BYTES / side / side;
        test.sprites = allocate_touched(test.count, sizeof *test.sprites);
        test.before = allocate_touched(test.count, sizeof *test.before);
        test.after = allocate_touched(test.count, sizeof *test.after);
        test.h =
            start_threaded(true, 0,
                           (ag_atlas_desc){.flags = AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION,
                                           .page_width = page_side,
                                           .allocator = run->allocator,
                                           .user = &test,
                                           .observe = note_publication});
        compare(run, &test);
        stop_threaded(test.h);
        free(test.sprites);
        free(test.before);
        free(test.after);
    }
    free(images);
    free(pages);
}
