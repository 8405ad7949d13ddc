/* Zero wrong pixels means something only if the same check can find some. */
#include "program.h"

#include "cli/common/console.h"
#include "cli/demo/artwork.h"
#include "cli/demo/battle.h"
#include "cli/replay/replay.h"
#include "faulty_backend.h"

static bool try_replay(fault flaw, uint32_t frames_in_flight, replay_result *result, failure *why)
{
    write_churn_trace("churn");
    FILE *file = fopen("churn", "rb");
    ag_trace trace;
    ag_trace_error error;
    assert_true(ag_trace_read(file, &trace, &error));
    fclose(file);
    replay_settings settings = {.page_width = CHURN_PAGE,
                                .page_height = CHURN_PAGE,
                                .max_pages = 64,
                                .move_budget = CHURN_PAGE * CHURN_PAGE / 4,
                                .frames_in_flight = frames_in_flight,
                                .backend = open_faulty_backend(flaw)};
    bool ok = run_replay(&trace, &settings, result, why);
    settings.backend->close(settings.backend);
    ag_trace_free(&trace);
    return ok;
}

static totals replay_with(fault flaw, uint32_t frames_in_flight)
{
    replay_result result;
    failure why;
    if (!try_replay(flaw, frames_in_flight, &result, &why))
        fail_msg("%s", why.text);
    assert_true(result.sums.atlas.sprites_moved > 0);
    return result.sums;
}

static totals battle_with(fault flaw)
{
    image_set images = {0};
    failure why;
    assert_true(draw_artwork(&images, &why));
    battle_settings settings = {.images = &images,
                                .seconds = 0.01,
                                .readers = 2,
                                .workers = 2,
                                .backend = open_faulty_backend(flaw)};
    battle_result result;
    if (!play_battle(&settings, &result, &why))
        fail_msg("%s", why.text);
    settings.backend->close(settings.backend);
    free_images(&images);
    assert_true(result.sums.atlas.sprites_moved > 0);
    return result.sums;
}

SCRATCH_TEST(an_honest_back_end_shows_no_wrong_pixels)
{
    totals runs[] = {replay_with(FAULT_NONE, 1), replay_with(FAULT_NONE, 3),
                     battle_with(FAULT_NONE)};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        assert_true(runs[i].pixels.checked > 0);
        assert_int_equal(runs[i].pixels.wrong, 0);
        assert_int_equal(exit_code_of_check(&runs[i].pixels), EXIT_SUCCESS);
    }
}

TEST(the_demo_finds_a_copy_that_was_claimed_but_never_made)
{
    totals sums = battle_with(FAULT_SKIP_COPIES);
    assert_true(sums.pixels.wrong > 0);
    assert_int_equal(exit_code_of_check(&sums.pixels), EXIT_CHECK_FAILED);
}

SCRATCH_TEST(replay_finds_a_copy_that_was_claimed_but_never_made)
{
    totals sums = replay_with(FAULT_SKIP_COPIES, 1);
    assert_true(sums.pixels.wrong > 0 && sums.pixels.wrong < sums.pixels.checked);
}

SCRATCH_TEST(replay_finds_every_pixel_of_uploads_that_were_never_made)
{
    totals sums = replay_with(FAULT_SKIP_UPLOADS, 1);
    assert_int_equal(sums.pixels.wrong, sums.pixels.checked);
    assert_true(sums.pixels.wrong > 0);
}

SCRATCH_TEST(replay_finds_pixels_overwritten_under_the_frame_before)
{
    assert_true(replay_with(FAULT_WIPE_SOURCES, 1).pixels.wrong > 0);
    assert_true(replay_with(FAULT_WIPE_SOURCES, 3).pixels.wrong > 0);
}

SCRATCH_TEST(a_failing_back_end_stops_a_replay_instead_of_refusing_its_adds)
{
    replay_result result;
    failure why;
    assert_false(try_replay(FAULT_FAIL_BATCHES, 1, &result, &why));
    assert_contains(why.text, "could not make or fill a page of 128x128");
}

TEST(the_check_counts_exactly_the_texels_that_differ)
{
    uint32_t source[] = {1, 2, 3, 4}, page[] = {1, 2, 9, 3, 0x01000004, 9};
    image wanted = {2, 2, (uint8_t *)source};
    readback shown = {.rect = {0, 0, 2, 2}, .pixels = (uint8_t *)page, .stride = 3 * TEXEL_BYTES};
    pixel_tally tally = {0};
    check_pixels(&tally, &shown, &wanted);
    assert_int_equal(tally.wrong, 1);
    shown.rect.height = 1;
    check_pixels(&tally, &shown, &wanted);
    check_pixels(&tally, NULL, &wanted);
    assert_int_equal(tally.wrong, 9);
    assert_int_equal(tally.checked, 12);
}
