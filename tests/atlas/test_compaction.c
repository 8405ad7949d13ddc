/* How compaction behaves. How tightly it packs is measured in bench/layout. */
#include "support/testing.h"

enum { COUNT = 240, SIDE = 64, LARGEST = 16, MANY_FRAMES = 200 };

typedef struct survivors {
    ag_sprite sprites[COUNT];
    size_t count;
} survivors;

static survivors start_fragmented(host *h, ag_atlas_desc desc)
{
    desc.format = AG_FORMAT_R8;
    desc.page_width = SIDE;
    host_start(h, desc);
    survivors s;
    s.count = host_fragment(h, s.sprites, COUNT, LARGEST, 0);
    return s;
}

static bool is_compact(const host *h)
{
    ag_atlas_stats stats = host_stats(h);
    return stats.pages <= stats.live_area / (SIDE * SIDE) + 2;
}

/* Draws a frame, and returns what moved in it. */
static ag_atlas_stats moves_of_frame(host *h)
{
    ag_atlas_stats before = host_stats(h);
    host_frames(h, 1);
    ag_atlas_stats after = host_stats(h);
    after.sprites_moved -= before.sprites_moved;
    after.texels_moved -= before.texels_moved;
    return after;
}

HOST_TEST(every_copy_mode_compacts_and_then_stops_moving)
{
    for (ag_copy_mode mode = 0; mode <= AG_COPY_BETWEEN_PAGES; mode++) {
        h->options.gpu.copy_mode = mode;
        start_fragmented(h, (ag_atlas_desc){0});
        assert_true(host_stats(h).pages >= 8);
        host_frames(h, 60);
        assert_true(is_compact(h));
        assert_int_equal(mock_get_stats(h->mock).pages, host_stats(h).pages);
        uint64_t batches = mock_get_stats(h->mock).batches;
        host_frames(h, MANY_FRAMES);
        assert_int_equal(mock_get_stats(h->mock).batches, batches);
        assert_int_equal(host_stats(h).waiting_for, 0);
    }
}

HOST_TEST(a_frame_moves_no_more_than_the_budget_of_the_moment)
{
    start_fragmented(h, (ag_atlas_desc){.flags = AG_ATLAS_NO_COMPACTION});
    host_frames(h, 10);
    assert_int_equal(host_stats(h).sprites_moved, 0);
    const uint64_t budgets[] = {400, 0, 1200};
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        ag_atlas_set_move_budget(h->atlas, budgets[i]);
        uint64_t most = 0;
        for (int round = 0; round < 4; round++) {
            uint64_t moved = moves_of_frame(h).texels_moved;
            most = moved > most ? moved : most;
        }
        assert_in_range(most, budgets[i] / 3 + (budgets[i] > 0), budgets[i]);
    }
}

HOST_TEST(a_sprite_larger_than_the_budget_moves_alone)
{
    start_fragmented(h, (ag_atlas_desc){.move_budget = 1});
    for (int round = 0; round < MANY_FRAMES; round++)
        assert_in_range(moves_of_frame(h).sprites_moved, 0, 1);
    assert_true(is_compact(h));
}

HOST_TEST(compacting_now_needs_no_budget_and_no_ticks)
{
    start_fragmented(h, (ag_atlas_desc){.flags = AG_ATLAS_NO_COMPACTION});
    host_frames(h, 3);
    assert_false(is_compact(h));
    host_compact(h);
    assert_true(is_compact(h));
    uint64_t moved = host_stats(h).sprites_moved;
    host_frames(h, 1);
    host_compact(h);
    assert_int_equal(host_stats(h).sprites_moved, moved);
}

HOST_TEST(pinned_sprites_stay_until_they_are_unpinned)
{
    survivors s = start_fragmented(h, (ag_atlas_desc){.flags = AG_ATLAS_NO_COMPACTION});
    ag_location before[COUNT] = {0};
    for (size_t i = 0; i < s.count; i++) {
        assert_ok(ag_atlas_pin(h->atlas, s.sprites[i], true, NULL));
        before[i] = host_locate(h, s.sprites[i]);
    }
    ag_atlas_set_move_budget(h->atlas, SIDE * SIDE);
    host_frames(h, 20);
    host_compact(h);
    for (size_t i = 0; i < s.count; i++) {
        assert_true(same_place(host_locate(h, s.sprites[i]), before[i]));
        if (i > 0)
            assert_ok(ag_atlas_pin(h->atlas, s.sprites[i], false, NULL));
    }
    host_frames(h, 60);
    assert_true(is_compact(h));
    assert_true(same_place(host_locate(h, s.sprites[0]), before[0]));
}

HOST_TEST(a_sprite_that_was_added_pinned_is_still_pinned_after_an_update)
{
    HOST_START(h, .page_width = SIDE);
    ag_sprite sprites[COUNT];
    size_t kept = host_fragment(h, sprites, COUNT, LARGEST, AG_SPRITE_PINNED);
    for (size_t i = 0; i < kept; i += 2)
        host_update(h, sprites[i], 6, 6, i);
    host_frames(h, 20);
    host_compact(h);
    assert_int_equal(host_stats(h).sprites_moved, 0);
}

HOST_TEST(a_pin_holds_from_its_outcome_even_against_a_move_in_flight)
{
    survivors s = start_fragmented(h, (ag_atlas_desc){0});
    mock_set_on_drain(h->mock, h->options.gpu.on_drain = MOCK_HOLD);
    host_frames(h, 5);
    assert_true(mock_get_stats(h->mock).copies > host_stats(h).sprites_moved);
    ag_serial pins[COUNT];
    ag_location pinned_at[COUNT] = {0};
    for (size_t i = 0; i < s.count; i++)
        assert_ok(ag_atlas_pin(h->atlas, s.sprites[i], true, &pins[i]));
    for (int round = 0; round < 5; round++) {
        host_frame(h);
        for (size_t i = 0; i < s.count; i++)
            if (!pinned_at[i].flags && host_outcome(h, pins[i]) == AG_OK)
                pinned_at[i] = host_locate(h, s.sprites[i]);
        mock_settle_all(h->mock, MOCK_FINISH);
    }
    for (size_t i = 0; i < s.count; i++)
        assert_true(same_place(host_locate(h, s.sprites[i]), pinned_at[i]));
}

HOST_TEST(compaction_finishes_under_constant_churn_with_late_copies)
{
    survivors s = start_fragmented(h, (ag_atlas_desc){0});
    mock_set_on_drain(h->mock, h->options.gpu.on_drain = MOCK_ORDER);
    for (uint32_t round = 0; round < MANY_FRAMES && (round < 4 || !is_compact(h)); round++) {
        ag_sprite *replaced = &s.sprites[rng_below(&h->random, (uint32_t)s.count)];
        host_remove(h, *replaced);
        *replaced = host_add(h, rng_between(&h->random, 4, LARGEST), 10, 0);
        host_frame(h);
        if (round % 2)
            mock_settle_all(h->mock, MOCK_FINISH);
    }
    assert_true(is_compact(h));
    assert_true(host_stats(h).sprites_moved > 0);
}

/* Fills the pages with sprites of 8x8, and removes those on the black squares. */
static void leave_a_chequerboard(host *h, uint32_t pages)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER | AG_ATLAS_NO_COMPACTION, .page_width = SIDE,
               .max_pages = pages);
    for (uint32_t i = 0; i < 64 * pages; i++)
        host_add(h, 8, 8, 0);
    host_frames(h, 1);
    for (slot_list each = {.snapshot = host_drawn(h)}; next_slot(&each);)
        if ((each.info->region.x + each.info->region.y) / 8 % 2)
            host_remove(h, each.info->sprite);
    host_frames(h, 4);
    ag_atlas_set_move_budget(h->atlas, SIDE * SIDE / 16);
}

HOST_TEST(an_add_that_waits_gets_a_hole_in_every_copy_mode)
{
    for (ag_copy_mode mode = 0; mode <= AG_COPY_BETWEEN_PAGES; mode++) {
        h->options.gpu.copy_mode = mode;
        leave_a_chequerboard(h, mode == AG_COPY_BETWEEN_PAGES ? 2 : 1);
        host_add(h, 32, 32, 0);
        assert_status(host_frame(h), AG_FRAGMENTED);
        ag_sprite waiting = host_add(h, 32, 32, AG_SPRITE_WAIT_FOR_ROOM);
        assert_status(host_frame(h), AG_PENDING);
        assert_true(host_stats(h).waiting_for & AG_WAITING_FOR_ROOM);
        host_frames_while_pending(h, 30);
        assert_true(host_shows(h, waiting));
        mock_stats copies = mock_get_stats(h->mock);
        assert_int_equal(copies.scratch_copies > 0, mode == AG_COPY_THROUGH_SCRATCH);
        assert_int_equal(copies.same_page_copies > 0, mode == AG_COPY_WITHIN_PAGE);
    }
}

HOST_TEST(an_add_that_can_never_fit_blocks_nothing_and_moves_nothing_for_ever)
{
    leave_a_chequerboard(h, 1);
    ag_sprite never_fits = host_add(h, 56, 56, AG_SPRITE_WAIT_FOR_ROOM);
    ag_serial serial = h->serial;
    ag_sprite small = host_add(h, 8, 8, 0);
    uint64_t moved = 0;
    for (int round = 0; round < MANY_FRAMES; round++) {
        assert_status(host_frame(h), AG_PENDING);
        moved = round == MANY_FRAMES / 2 ? host_stats(h).sprites_moved : moved;
    }
    assert_true(host_shows(h, small));
    assert_int_equal(host_stats(h).sprites_moved, moved);
    host_remove(h, never_fits);
    host_frame(h);
    assert_status(host_outcome(h, serial), AG_SUPERSEDED);
}
