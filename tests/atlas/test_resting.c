/* A host without threads that steps only when `wake` is called: the calls come to an end, and then
 * no further step gets anywhere. */
#include "support/testing.h"

enum { MOST_STEPS = 5000, SPRITES = 48 };

static bool woken;

static void note_wake(void *user)
{
    (void)user;
    woken = true;
}

static void step_until_rest(host *h)
{
    REQUIRE_OK(ag_atlas_reclaim(h->atlas));
    for (int steps = 0; woken; steps++) {
        REQUIRE(steps < MOST_STEPS);
        woken = false;
        REQUIRE_OK(ag_atlas_step(h->atlas));
        REQUIRE_OK(ag_atlas_reclaim(h->atlas));
    }
}

static void start(host *h, uint32_t flags)
{
    HOST_START(h, .flags = flags, .format = AG_FORMAT_R8, .page_width = 64, .min_side = 8,
               .max_pages = flags & AG_ATLAS_ONE_GROWING_PAGE ? 0 : 2, .wake = note_wake,
               .late_budget = 200);
}

HOST_TEST(a_trim_comes_to_rest_wherever_memory_runs_out_for_good, .cpu = true)
{
    bool has_failed = true;
    for (size_t nth = 1; has_failed; nth++) {
        start(h, AG_ATLAS_NO_COMPACTION);
        /* More than one commit evicts. */
        for (int at = 0; at < 300; at++)
            host_add(h, 1, 1, AG_SPRITE_EVICTABLE);
        host_frames(h, 3);
        ag_serial serial;
        REQUIRE_OK(ag_atlas_trim(h->atlas, &serial));
        counting_allocator_fail_from(&h->allocator, nth);
        step_until_rest(h);
        has_failed = counting_allocator_stop_failing(&h->allocator);
        ag_atlas_tick(h->atlas);
        step_until_rest(h);
        REQUIRE_ONE_OF(host_outcome(h, serial), ONLY(AG_OK) | ONLY(AG_OUT_OF_MEMORY));
    }
}

static void make_a_call(host *h, ag_sprite *sprite, const ag_snapshot **held, ag_serial *compaction)
{
    uint32_t width = rng_between(&h->random, 1, 30), height = rng_between(&h->random, 1, 30);
    uint32_t flags = (width % 2 ? AG_SPRITE_EVICTABLE : 0) |
                     (height % 2 ? AG_SPRITE_WAIT_FOR_ROOM : 0) |
                     (width % 3 ? 0 : AG_SPRITE_MAY_BE_LATE);
    uint32_t choice = rng_between(&h->random, 0, 19);
    if (choice == 0) {
        REQUIRE_OK((width % 4 ? ag_atlas_compact : ag_atlas_trim)(h->atlas, compaction));
    } else if (choice < 4) {
        ag_snapshot_release(*held);
        *held = height % 2 ? ag_snapshot_acquire(h->mapping) : NULL;
        ag_atlas_tick(h->atlas);
    } else if (choice < 6) {
        ag_sprite_desc dot = {sizeof dot, AG_SPRITE_PATCH | (flags & AG_SPRITE_WAIT_FOR_ROOM), 1, 1,
                              .pixels = "x"};
        REQUIRE_ONE_OF(ag_atlas_update(h->atlas, *sprite, &dot, NULL),
                       ONLY(AG_OK) | ONLY(AG_STALE_HANDLE));
    } else if (choice < 8) {
        host_try_update(h, *sprite, width, height);
    } else {
        REQUIRE_ONE_OF(ag_atlas_remove(h->atlas, *sprite, NULL),
                       ONLY(AG_OK) | ONLY(AG_STALE_HANDLE));
        if (choice < 15)
            *sprite = host_try_add(h, width, height, flags).sprite;
    }
}

HOST_TEST(nothing_is_left_undone_when_the_calls_of_wake_end, .cpu = true, .own_pixels = true)
{
    static const uint32_t kinds[] = {0, AG_ATLAS_POISON, AG_ATLAS_ONE_GROWING_PAGE,
                                     AG_ATLAS_ONE_GROWING_PAGE | AG_ATLAS_POISON};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        start(h, kinds[kind]);
        ag_sprite sprites[SPRITES];
        for (int at = 0; at < SPRITES; at++)
            sprites[at] = host_add(h, 2, 2, 0);
        const ag_snapshot *held[3] = {NULL};
        ag_serial compaction = 0;
        for (uint32_t round = 0; round < 400; round++) {
            for (uint32_t call = 0; call <= round % 4; call++)
                make_a_call(h, &sprites[rng_between(&h->random, 0, SPRITES - 1)], &held[round % 3],
                            &compaction);
            if (round % 5 == 0) {
                counting_allocator_fail_from(&h->allocator, rng_between(&h->random, 1, 12));
                step_until_rest(h);
                counting_allocator_stop_failing(&h->allocator);
                ag_atlas_tick(h->atlas);
            }
            step_until_rest(h);
            if (compaction)
                REQUIRE_ONE_OF(host_outcome(h, compaction), ONLY(AG_OK) | ONLY(AG_OUT_OF_MEMORY));
            ag_atlas_stats before = host_stats(h);
            REQUIRE_OK(ag_atlas_step(h->atlas));
            ag_atlas_stats after = host_stats(h);
            REQUIRE_EQUAL(after.commits, before.commits);
            REQUIRE_EQUAL(after.queued_changes, before.queued_changes);
            REQUIRE_EQUAL(after.pages, before.pages);
        }
        for (size_t at = 0; at < COUNT_OF(held); at++)
            ag_snapshot_release(held[at]);
    }
}
