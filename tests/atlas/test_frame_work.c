/* Promise 10: a frame pays for what it asked for. Work is counted here, and timed in bench/. */
#include "api/api.h"
#include "platform/clock.h"
#include "support/testing.h"

enum { CHANGES = 200 };

static void add_glyphs(host *h, ag_sprite *sprites, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t width = rng_between(&h->random, 6, 24);
        sprites[i] = host_add(h, width, rng_between(&h->random, 10, 26), 0);
    }
}

/* The most that any one frame has done. */
typedef struct work {
    uint64_t allocations, bytes, copies;
} work;

static void count_frame(host *h, work *worst)
{
    size_t attempts = h->allocator.attempts, bytes = h->allocator.live_bytes;
    uint64_t copies = mock_get_stats(h->mock).copies;
    host_frames(h, 1);
    worst->allocations = AG_MAX(worst->allocations, h->allocator.attempts - attempts);
    worst->bytes = AG_MAX(worst->bytes, AG_MAX(h->allocator.live_bytes, bytes) -
                                            AG_MIN(h->allocator.live_bytes, bytes));
    worst->copies = AG_MAX(worst->copies, mock_get_stats(h->mock).copies - copies);
}

static work fill_and_empty(host *h, size_t count)
{
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 512, .max_pages = 256);
    ag_sprite *sprites = must_allocate(count, sizeof *sprites);
    work worst = {0};
    for (size_t added = 0; added < count; added += CHANGES) {
        add_glyphs(h, &sprites[added], CHANGES);
        count_frame(h, &worst);
    }
    for (size_t left = count; left; count_frame(h, &worst)) {
        for (size_t i = 0; i < CHANGES; i++) {
            ag_sprite *chosen = &sprites[rng_below(&h->random, (uint32_t)left--)];
            host_remove(h, *chosen);
            *chosen = sprites[left];
        }
    }
    free(sprites);
    return worst;
}

HOST_TEST(the_worst_frame_of_a_large_atlas_does_what_that_of_a_small_one_does,
          .frames_in_flight = 3, .gpu = {.no_texels = true, .frames_late = 2})
{
    work small_atlas = fill_and_empty(h, 6000), large_atlas = fill_and_empty(h, 48000);
    assert_true(small_atlas.copies > 0 && large_atlas.copies > 0);
    assert_true(large_atlas.copies <= 3 * small_atlas.copies);
    assert_true(large_atlas.allocations <= 3 * small_atlas.allocations);
    assert_true(large_atlas.bytes <= 3 * small_atlas.bytes);
}

HOST_TEST(what_an_old_snapshot_kept_comes_back_in_slices, .gpu.no_texels = true)
{
    enum { COUNT = 20000, AREA = 16 };
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION, .page_width = 1024);
    ag_sprite *sprites = must_allocate(COUNT, sizeof *sprites);
    for (size_t i = 0; i < COUNT; i++) {
        sprites[i] = host_add(h, 4, 4, 0);
        host_frames(h, i % CHANGES == CHANGES - 1);
    }
    const ag_snapshot *old = ag_snapshot_acquire(h->mapping);
    for (size_t i = 0; i < COUNT; i++) {
        host_remove(h, sprites[i]);
        host_frames(h, i % CHANGES == CHANGES - 1);
    }
    free(sprites);
    host_frames(h, 4);
    ag_snapshot_release(old);
    for (uint64_t waiting = COUNT * AREA, calls = 0; waiting; calls++) {
        assert_ok(host_flush(h));
        uint64_t now = host_stats(h).waiting_area;
        assert_true(waiting - now <= COUNT * AREA / 8 && calls < COUNT / CHANGES);
        waiting = now;
    }
}

HOST_TEST(many_that_wait_for_room_are_placed_in_slices, .gpu.no_texels = true)
{
    enum { COUNT = 4096 };
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 256, .max_pages = 1);
    ag_sprite tenant = host_show(h, 256, 256);
    for (size_t i = 0; i < COUNT; i++)
        host_add(h, 4, 4, AG_SPRITE_WAIT_FOR_ROOM);
    for (int round = 0; round < 100; round++)
        assert_status(host_frame(h), AG_PENDING);
    host_remove(h, tenant);
    assert_status(host_flush(h), AG_PENDING);
    host_release_frames(h);
    assert_ok(ag_atlas_reclaim(h->atlas));
    for (uint32_t shown = 0, calls = 0; shown < COUNT; calls++) {
        host_flush(h);
        uint32_t now = host_stats(h).sprites;
        assert_true(now - shown <= COUNT / 8 && calls < COUNT / CHANGES);
        shown = now;
    }
}

HOST_TEST(a_group_that_waits_is_not_placed_again_in_each_frame, .gpu.no_texels = true)
{
    enum { COUNT = 3000 };
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 512, .max_pages = 1);
    host_add(h, 300, 300, AG_SPRITE_PINNED);
    host_frames(h, 1);
    /* The area is there, but never a hole for the last. */
    ag_sprite_desc *tiny = host_image(h, 2, 2, 0);
    ag_sprite_desc *large = host_image(h, 300, 300, AG_SPRITE_WAIT_FOR_ROOM);
    ag_change *changes = must_allocate(COUNT, sizeof *changes);
    for (size_t i = 0; i < COUNT; i++)
        changes[i].desc = i + 1 < COUNT ? tiny : large;
    assert_ok(ag_atlas_apply(h->atlas, changes, COUNT, NULL));
    host_frame(h);
    /* Each try would free the blocks of the one before. */
    size_t attempts = h->allocator.attempts;
    for (int round = 0; round < 100; round++) {
        host_remove(h, host_add(h, 4, 4, 0));
        host_frame(h);
    }
    assert_true(h->allocator.attempts - attempts < 100 * COUNT / 128);
    free(changes);
    image_free(tiny);
    image_free(large);
}

HOST_TEST(a_host_that_only_flushes_gets_one_slice_of_upkeep_for_each_tick, .only_flushes = true)
{
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 64, .move_budget = 300);
    ag_sprite sprites[240];
    host_fragment(h, sprites, COUNT_OF(sprites), 16, 0);
    uint32_t pages = host_stats(h).pages;
    for (int round = 0; round < 100; round++) {
        host_frames(h, 1);
        assert_ok(host_flush(h));
        uint64_t copies = mock_get_stats(h->mock).copies;
        assert_ok(host_flush(h));
        assert_int_equal(mock_get_stats(h->mock).copies, copies);
    }
    assert_true(host_stats(h).pages <= pages / 2);
}

/* Stands for another atlas's endless plan. */
typedef struct slow_client {
    ag_client client;
    ag_mutex plan;
    atomic_bool has_begun;
} slow_client;

static uint64_t do_nothing(ag_client *client, bool woken)
{
    (void)client, (void)woken;
    return AG_NEVER;
}

static void plan_slowly(ag_client *client)
{
    slow_client *slow = AG_CONTAINER(client, slow_client, client);
    slow->has_begun = true;
    ag_mutex_lock(&slow->plan);
    ag_mutex_unlock(&slow->plan);
}

/* Until `slow->plan` is unlocked. */
static ag_threads *threads_with_upkeep_held_up(slow_client *slow)
{
    static ag_grace idle;
    ag_threads *threads;
    *slow = (slow_client){
        .client = {.step = do_nothing, .upkeep = plan_slowly, .graces = {&idle, &idle}}};
    assert_ok(ag_threads_create(NULL, &threads));
    ag_mutex_init(&slow->plan);
    ag_mutex_lock(&slow->plan);
    ag_threads_attach(threads, &slow->client);
    ag_threads_wake_upkeep(threads, &slow->client);
    while (!slow->has_begun)
        ag_yield();
    return threads;
}

static void stop_with_threads(host *h, slow_client *slow)
{
    ag_threads *threads = h->desc.threads;
    host_stop(h);
    ag_threads_detach(threads, &slow->client);
    assert_ok(ag_threads_destroy(threads));
    ag_mutex_release(&slow->plan);
}

HOST_TEST(with_threads_no_flush_plans_and_nothing_waits_for_planning, .threads = true)
{
    slow_client slow;
    ag_threads *threads = threads_with_upkeep_held_up(&slow);
    HOST_START(h, .format = AG_FORMAT_R8, .page_width = 64, .threads = threads);
    ag_sprite sprites[240];
    host_fragment(h, sprites, COUNT_OF(sprites), 16, 0);
    for (int round = 0; round < 50; round++) {
        host_remove(h, host_show(h, 8, 8));
        assert_ok(host_wait(h, h->serial));
        host_frames(h, 1);
    }
    uint64_t copies = mock_get_stats(h->mock).copies;
    ag_mutex_unlock(&slow.plan);
    assert_int_equal(copies, 0);

    /* Under churn, and from a plan that is long out of date. */
    uint32_t pages = host_stats(h).pages;
    for (uint64_t end = ag_deadline_in(HANG_NS); host_stats(h).pages > pages / 2;) {
        assert_true(ag_now() < end);
        host_remove(h, host_show(h, 8, 8));
        host_frames(h, 1);
    }
    stop_with_threads(h, &slow);
}

HOST_TEST(a_plan_that_comes_late_keeps_to_the_budget, .threads = true)
{
    for (uint64_t budget = 0; budget <= 64; budget += 64) {
        slow_client slow;
        HOST_START(h, .flags = AG_ATLAS_NO_COMPACTION | AG_ATLAS_NO_GUTTER, .page_width = 64,
                   .threads = threads_with_upkeep_held_up(&slow));
        ag_sprite sprites[256];
        for (size_t i = 0; i < COUNT_OF(sprites); i++)
            sprites[i] = host_show(h, 8, 8);
        host_thin_out(h, sprites, COUNT_OF(sprites));
        assert_ok(host_flush(h));
        host_end_frames(h);
        assert_ok(host_flush(h));
        assert_int_equal(host_stats(h).waiting_area, 0);
        ag_atlas_set_move_budget(h->atlas, 64);
        host_frames(h, 2);
        ag_atlas_set_move_budget(h->atlas, budget);
        ag_mutex_unlock(&slow.plan);
        for (int slice = 0; slice < 4; slice++) {
            while (ag_upkeep_phase_of(&h->atlas->pump.upkeep) == AG_UPKEEP_RUNNING)
                ag_yield();
            assert_ok(host_flush(h));
        }
        assert_int_equal(host_stats(h).texels_moved, budget);
        stop_with_threads(h, &slow);
    }
}

/* Without the mock, whose own lock would be taken in the wrong order. */
HOST_TEST(a_report_takes_no_lock)
{
    static const ag_backend never_drains = {.struct_size = sizeof never_drains};
    HOST_START(h, .page_width = 64, .backend = &never_drains);
    ag_sprite sprite = host_add(h, 8, 8, 0);
    assert_status(host_flush(h), AG_PENDING);
    ag_batch page, upload;
    REQUIRE(ag_atlas_take_batch(h->atlas, &page) && ag_atlas_take_batch(h->atlas, &upload));
    ag_shared *shared = &h->atlas->shared;
    ag_mutex_lock(&shared->outbox.lock);
    ag_mutex_lock(&shared->ledger.lock);
    assert_ok(ag_atlas_report(h->atlas, page.id, AG_REPORT_FINISHED));
    assert_ok(ag_atlas_report(h->atlas, upload.id, AG_REPORT_ORDERED));
    assert_ok(ag_atlas_report(h->atlas, upload.id, AG_REPORT_FINISHED));
    ag_mutex_unlock(&shared->ledger.lock);
    ag_mutex_unlock(&shared->outbox.lock);
    assert_ok(host_flush(h));
    assert_true(host_shows(h, sprite));
}
