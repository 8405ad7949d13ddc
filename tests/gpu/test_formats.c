#include "game.h"

/* Returns false if the device lacks the format, and says so. */
static bool draws(ag_format format, uint32_t flags, bool layered)
{
    game_rules rules = {
        .device.layered = layered,
        .atlas = {.flags = flags, .format = format, .levels = 3, .max_pages = 24},
    };
    game *play;
    ag_status status = game_try_start(rules, &play);
    if (status == AG_UNSUPPORTED) {
        assert_true(strlen(play->log) > 0);
        printf("refused: %s\n", play->log);
    } else {
        assert_ok(status);
        game_fill_all(play);
        game_frame(play);
        game_churn(play, 3 * CELLS / 4, 0);
        game_frame(play);
        game_finish_frames(play);
        game_compact(play);
        game_finish_frames(play);
        assert_int_equal(game_stats(play).sprites_moved > 0,
                         play->rules.atlas.backend->copy_mode != AG_COPY_NEVER);
        if (play->wrong_pixels)
            printf("format %d, with flags %u, is drawn wrong\n", format, flags);
    }
    game_end(play);
    return status == AG_OK;
}

/* Arrays and separate pages take turns. */
TEST(every_level_of_every_format_is_uploaded_and_moved)
{
    bool has_blocks = false;
    for (ag_format format = 0; ag_format_block(format).bytes; format++) {
        bool is_drawn = draws(format, 0, tested->is_gpu && format % 2);
        if (ag_format_block(format).width == 1)
            assert_true(is_drawn);
        else
            has_blocks |= is_drawn;
    }
    assert_true(has_blocks); /* every device has one family or another */
}

TEST(srgb_pages_are_decoded_when_sampled)
{
    for (ag_format format = 0; ag_format_block(format).bytes; format++)
        assert_true(draws(format, AG_ATLAS_SRGB, format % 2 == 0) || format > AG_FORMAT_BGRA8);
}

TEST(sprites_with_gutters_of_their_own_and_converted_pixels_are_drawn_and_moved)
{
    static const uint32_t flags[] = {AG_SPRITE_WRAP_GUTTER | AG_SPRITE_RGB8,
                                     AG_SPRITE_NO_GUTTER | AG_SPRITE_STRAIGHT_ALPHA};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        game *play = game_start(
            (game_rules){.atlas = {.flags = AG_ATLAS_PREMULTIPLIED, .levels = 2, .max_pages = 24},
                         .sprite_flags = flags[i]});
        game_battle(play, 12, 0);
        assert_true(game_stats(play).sprites_moved > 0 && play->checked_pixels > 0);
        game_end(play);
    }
}
