#include "game.h"

/* Leaves holes on every page, with nothing in flight and nothing moved yet. */
static game *start_fragmented(void)
{
    game *play =
        game_start((game_rules){.device = setup, .atlas = {.flags = AG_ATLAS_NO_COMPACTION}});
    game_fill_all(play);
    game_frame(play);
    game_churn(play, 3 * CELLS / 4, 0);
    game_frame(play);
    game_finish_frames(play);
    return play;
}

GAME_TEST(sprite_is_drawn_in_the_frame_that_adds_it, .device = setup)
{
    game_frame(play); /* an empty atlas can be drawn from too */
    for (uint32_t added = 1; added < FRAMES_IN_FLIGHT; added++) {
        game_fill(play, added);
        game_frame(play);
        assert_int_equal(game_visible(play), added);
    }
    assert_int_equal(play->finished, 0);
    assert_true(play->checked_pixels > 0);
}

GAME_TEST(frames_in_flight_are_right_during_churn_and_compaction, .device = setup,
          .atlas = {.flags = AG_ATLAS_POISON})
{
    game_battle(play, 24, 0);
    assert_true(game_stats(play).sprites_moved > 0);
}

GAME_TEST(sprites_move_within_one_page_unless_the_mode_forbids_it, .device = setup,
          .atlas = {.page_width = 192, .max_pages = 1, .levels = 2})
{
    play->may_miss = true;
    game_fill_all(play);
    for (int i = 0; i < 12; i++) {
        (void)game_flush(play);
        game_draw(play);
        game_churn(play, 6, 80);
    }
    (void)game_flush(play);
    game_draw(play);
    game_compact(play);
    assert_int_equal(game_stats(play).sprites_moved > 0, setup.copy_mode != AG_COPY_BETWEEN_PAGES);
}

TEST(moves_wait_for_their_fence_and_then_free_pages)
{
    game *play = start_fragmented();
    uint32_t pages = game_stats(play).pages;
    ag_atlas_set_move_budget(play->atlas, 1 << 20);
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
        game_frame(play);
    if (tested->has_fences) {
        assert_true(game_stats(play).reserved_area > 0);
        assert_int_equal(game_stats(play).sprites_moved, 0);
    }
    game_compact(play);
    game_finish_frames(play);
    game_frame(play);
    assert_true(game_stats(play).sprites_moved > 0);
    assert_true(game_stats(play).pages < pages);
    game_end(play);
}

GAME_TEST(work_of_a_dropped_command_buffer_is_done_again, .device = setup)
{
    game_battle(play, 30, 3);
    game_compact(play);
    assert_true(game_stats(play).sprites_moved > 0);
}

TEST(lost_sprites_are_supplied_again_under_their_handles)
{
    game *play = start_fragmented();
    ag_atlas_set_move_budget(play->atlas, 1 << 20);
    game_frame(play);
    game_frame(play);
    assert_int_equal(play->wrong_pixels, 0);
    ag_atlas_stats before = game_stats(play);

    tested->lose_device(play->atlas);
    (void)tested->flush(play->atlas, play->drawn + 1);
    game_finish_frames(play);
    play->wrong_pixels = 0; /* frames that were in flight may look like anything */
    assert_int_equal(game_stats(play).sprites_moved, before.sprites_moved);
    assert_ok(tested->recover(play->atlas));

    ag_sprite lost[CELLS];
    assert_int_equal(ag_atlas_list_lost(play->atlas, lost, CELLS), before.sprites);
    for (uint32_t index = 0; index < CELLS; index++) {
        ag_sprite sprite = play->cells[index].sprite;
        if (!play->cells[index].image)
            continue;
        assert_status(ag_atlas_sprite_status(play->atlas, sprite), AG_DEVICE_LOST);
        game_fill(play, index);
        assert_int_equal(play->cells[index].sprite.bits, sprite.bits);
    }
    game_frame(play);
    assert_int_equal(game_visible(play), before.sprites);
    assert_int_equal(ag_atlas_list_lost(play->atlas, lost, CELLS), 0);
    game_end(play);
}

/* Whatever the threads have made of the layout so far, this one calls for moves. */
static void leave_one_sprite_on_each_page(game *play)
{
    game_fill_all(play);
    assert_ok(game_flush(play));
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(play->atlas));
    game_draw(play);
    bool has_one[AG_MAX_PAGES] = {0};
    for (uint32_t index = 0; index < CELLS; index++) {
        ag_location at;
        assert_ok(ag_snapshot_lookup(snapshot, play->cells[index].sprite, &at));
        if (has_one[at.page_index])
            game_clear(play, index);
        has_one[at.page_index] = true;
    }
    ag_snapshot_release(snapshot);
}

GAME_TEST(frames_are_right_while_the_atlas_runs_its_own_threads, .device = setup, .threads = true)
{
    game_battle(play, 9, 0);
    leave_one_sprite_on_each_page(play);
    game_frame(play);
    game_compact(play);
    assert_true(game_stats(play).sprites_moved > 0);
}

TEST(one_page_grows_under_frames_in_flight)
{
    game_rules rules = {
        .device = setup,
        .atlas = {.flags = AG_ATLAS_ONE_GROWING_PAGE, .min_side = 64, .page_width = 512},
    };
    game *play;
    if (game_try_start(rules, &play) == AG_UNSUPPORTED && setup.layered) {
        assert_logged(play, "grows");
        game_end(play);
        return;
    }
    assert_non_null(play->atlas);
    for (uint32_t frame = 0; game_visible(play) < CELLS; frame++) {
        assert_true(frame < 100);
        for (uint32_t index = 8 * frame; index < 8 * frame + 8 && index < CELLS; index++)
            game_fill(play, index);
        (void)game_flush(play);
        (tested->drop && frame % 4 == 1 ? game_drop : game_draw)(play);
    }
    assert_true(game_stats(play).sprites_moved > 0);
    game_end(play);
}
