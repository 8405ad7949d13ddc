#include "game.h"

GAME_TEST(copies_that_do_not_run_are_seen_as_wrong_pixels)
{
    tested->skip_copies();
    game_battle(play, 2, 0);
    game_compact(play);
    game_finish_frames(play);
    assert_true(play->wrong_pixels > 0);
    play->wrong_pixels = 0;
}

GAME_TEST(full_staging_ring_puts_uploads_off_until_frames_finish, .device.staging_bytes = 20000)
{
    game_fill_all(play);
    uint32_t visible[FRAMES_IN_FLIGHT];
    for (int i = 0; i < FRAMES_IN_FLIGHT; i++) {
        assert_status(game_flush(play), AG_PENDING);
        game_draw(play);
        visible[i] = game_visible(play);
    }
    assert_in_range(game_stats(play).live_area * 4, 1, 20000);
    assert_int_equal(visible[FRAMES_IN_FLIGHT - 1], visible[0]);
    for (int i = 0; game_flush(play) == AG_PENDING; i++) {
        assert_true(i < 100);
        (tested->drop && i % 4 == 0 ? game_drop : game_draw)(play);
    }
    game_draw(play);
    assert_int_equal(game_visible(play), CELLS);
}

GAME_TEST(staging_ring_wraps_under_frames_in_flight, .device.staging_bytes = 30001)
{
    for (int i = 0; i < 30; i++) {
        game_churn(play, 4, 100);
        (void)game_flush(play);
        (tested->drop && i % 7 == 3 ? game_drop : game_draw)(play);
    }
    ag_atlas_stats stats = game_stats(play);
    assert_true(stats.sprites_added + stats.sprites_updated > 100);
}

GAME_TEST(sprites_larger_than_the_ring_are_not_put_off, .device.staging_bytes = 1)
{
    game_battle(play, 6, tested->drop ? 4 : 0);
    assert_true(play->checked_pixels > 0);
}

TEST(textures_of_the_host_come_back_as_pages_close)
{
    uint32_t left = MOST_PAGES;
    game *play = game_start((game_rules){.device.textures_left = &left});
    game_fill_all(play);
    game_frame(play);
    assert_int_equal(MOST_PAGES - left, game_stats(play).pages);
    assert_true(game_stats(play).pages > 4);
    game_churn(play, CELLS, 0);
    for (int i = 0; i < 4 * FRAMES_IN_FLIGHT; i++)
        game_frame(play);
    assert_in_range(MOST_PAGES - left, 0, 1);
    game_end(play);
    assert_int_equal(left, MOST_PAGES);
}

TEST(page_without_memory_fails_uploads_and_keeps_what_was_shown)
{
    uint32_t left = 2;
    game *play = game_start((game_rules){.device.textures_left = &left});
    game_churn(play, 4, 100);
    game_frame(play);
    game_fill_all(play);
    assert_status(game_flush(play), AG_COPY_FAILED);
    game_draw(play);
    assert_logged(play, "75x75");
    assert_in_range(game_visible(play), 4, CELLS - 1);

    left += MOST_PAGES;
    game_fill_all(play);
    game_frame(play);
    assert_int_equal(game_visible(play), CELLS);
    game_end(play);
    assert_int_equal(left, 2 + MOST_PAGES);
}

static void assert_refused(game_rules rules, ag_status status, const char *cause)
{
    game *play;
    assert_int_equal(game_try_start(rules, &play), status);
    assert_logged(play, cause);
    game_end(play);
}

TEST(pages_that_the_device_cannot_have_are_refused_with_the_cause)
{
    uint32_t none = 0;
    assert_refused((game_rules){.device.layered = true, .atlas.max_pages = AG_MAX_PAGES},
                   AG_UNSUPPORTED, "max_pages is 4096");
    assert_refused((game_rules){.atlas = {.flags = AG_ATLAS_SRGB, .format = AG_FORMAT_BC4}},
                   AG_UNSUPPORTED, "sRGB BC4");
    assert_refused((game_rules){.device = {.layered = true, .textures_left = &none}},
                   AG_OUT_OF_MEMORY, "75x75x64");

    /* Some devices allow as much as an atlas does, so the helper is asked directly. */
    game *play = game_start((game_rules){0});
    const ag_backend *seam = play->rules.atlas.backend;
    ag_page_spec spec = {sizeof spec, .levels = 1, .width = 1 << 20, .height = 8, .max_pages = 1};
    assert_status(seam->attach(seam->user, play->atlas, &spec), AG_BUSY);
    assert_ok(ag_atlas_destroy(play->atlas));
    assert_status(seam->attach(seam->user, play->atlas, &spec), AG_UNSUPPORTED);
    assert_logged(play, "1048576x8 are too large");
    play->atlas = NULL;
    game_end(play);
}

TEST(nothing_is_wrong_or_leaked_when_any_allocation_fails)
{
    counting_allocator allocator;
    counting_allocator_init(&allocator);
    size_t nth = 0;
    do {
        counting_allocator_fail_nth(&allocator, ++nth);
        game *play;
        game_rules rules = {.device = {.allocator = &allocator.hooks, .staging_bytes = 2000}};
        ag_status status = game_try_start(rules, &play);
        assert_true(status == AG_OK || status == AG_OUT_OF_MEMORY);
        if (status == AG_OK) {
            game_churn(play, 5, 100);
            (void)game_flush(play);
            game_draw(play);
        }
        game_end(play);
        assert_true(counting_allocator_is_clean(&allocator));
    } while (counting_allocator_stop_failing(&allocator));
    assert_true(nth > 6);
}
