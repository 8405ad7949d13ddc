/* Patches, imports, bands and fitted pages, as each device draws them. */
#include "game.h"

static bool shows_patches_at_once(const game *play)
{
    return play->rules.atlas.backend->flags & (AG_BACKEND_IN_ORDER | AG_BACKEND_CONCURRENT);
}

GAME_TEST(patched_sprites_are_right_in_their_own_frame_and_after_moves, .device = setup,
          .atlas = {.levels = 2, .page_width = 192, .max_pages = 6})
{
    play->may_miss = !shows_patches_at_once(play);
    for (uint32_t frame = 0; frame < 6; frame++) {
        for (uint32_t index = frame % 2 * 4; index < frame % 2 * 4 + 4; index++)
            game_fill_and_patch(play, index, shows_patches_at_once(play));
        ag_status flushed = game_flush(play);
        assert_true(flushed == AG_OK || (flushed == AG_PENDING && play->may_miss));
        game_draw(play);
    }
    for (uint32_t frame = 0; game_flush(play) == AG_PENDING; frame++) {
        assert_true(frame < 16 * FRAMES_IN_FLIGHT);
        game_draw(play);
    }
    game_draw(play);
    game_compact(play);
    game_frame(play);
    assert_int_equal(game_visible(play), 8);
}

/* The host's texture is one of the atlas's own pages, which every device has a way to name. */
static void import_cell(game *play, uint32_t from, uint32_t to)
{
    const ag_snapshot *snapshot = ag_snapshot_acquire(ag_atlas_mapping(play->atlas));
    ag_location at;
    assert_ok(ag_snapshot_lookup(snapshot, play->cells[from].sprite, &at));
    ag_snapshot_release(snapshot);
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .width = at.rect.width,
                           .height = at.rect.height,
                           .user_data = at.user_data,
                           .texture = tested->texture_of_page(at.page_index),
                           .texture_x = at.rect.x,
                           .texture_y = at.rect.y};
    assert_ok(ag_atlas_add(play->atlas, &desc, &play->cells[to].sprite, NULL));
    play->cells[to].image = at.user_data;
}

GAME_TEST(imported_sprites_are_right_in_their_own_frame_and_after_moves, .device = setup,
          .atlas = {.flags = AG_ATLAS_NO_COMPACTION, .levels = 3})
{
    if (!tested->texture_of_page || setup.layered)
        return;
    for (uint32_t index = 0; index < CELLS / 2; index++)
        game_fill(play, index);
    game_frame(play);
    game_finish_frames(play);
    for (uint32_t index = 0; index < CELLS / 2; index++)
        import_cell(play, index, CELLS / 2 + index);
    game_frame(play);
    assert_int_equal(game_visible(play), CELLS);
    game_finish_frames(play);
    for (uint32_t index = 0; index < CELLS; index++)
        if (index < CELLS / 2 || index % 2)
            game_clear(play, index);
    game_compact(play);
    game_frame(play);
    assert_int_equal(game_visible(play), CELLS / 4);
    assert_true(game_stats(play).sprites_moved > 0);
}

GAME_TEST(late_sprites_arrive_whole_in_bands, .device = setup,
          .atlas = {.levels = 2, .late_budget = 2048}, .sprite_flags = AG_SPRITE_MAY_BE_LATE)
{
    play->may_miss = true;
    for (uint32_t index = 0; index < 8; index++)
        game_fill(play, index);
    uint32_t frames = 0;
    for (ag_status flushed = AG_PENDING; flushed == AG_PENDING && frames < 100; frames++) {
        flushed = game_flush(play);
        game_draw(play);
    }
    assert_true(frames > 2);
    assert_int_equal(game_visible(play), 8);
}

TEST(fitted_pages_of_many_sizes_are_drawn_from_or_refused_by_name)
{
    game_rules rules = {.device = setup,
                        .atlas = {.flags = AG_ATLAS_FITTED_PAGES,
                                  .min_side = 8,
                                  .page_width = 28,
                                  .max_pages = 8,
                                  .own_page_width = 64,
                                  .own_page_height = 64}};
    game *play;
    if (game_try_start(rules, &play) == AG_UNSUPPORTED && setup.layered) {
        assert_logged(play, "grows");
        game_end(play);
        return;
    }
    assert_non_null(play->atlas);
    play->may_miss = true;
    for (uint32_t frame = 0; frame < 24; frame++) {
        if (frame % 4 == 0 && frame < 16)
            game_fill(play, frame);
        (void)game_flush(play);
        game_draw(play);
    }
    assert_int_equal(game_visible(play), 4);
    game_end(play);
}
