/* Gutters that a sprite chooses for itself. */
#include "support/sampler.h"
#include "support/testing.h"

enum { COUNT = 64 };

HOST_TEST(eight_tiles_without_gutters_take_two_pages_beside_sprites_that_keep_theirs,
          .gpu.no_texels = true)
{
    HOST_START(h, .page_width = 2048, .levels = 1);
    for (int tile = 0; tile < 8; tile++)
        host_add(h, 1024, 1024, AG_SPRITE_NO_GUTTER);
    host_frames(h, 1);
    assert_int_equal(host_stats(h).pages, 2);
    assert_int_equal(host_stats(h).free_area, 0);
    assert_int_equal(host_locate(h, host_show(h, 8, 8)).rect.x, 1);
    assert_int_equal(host_stats(h).live_area, 8 * 1024 * 1024 + 10 * 10);
}

HOST_TEST(a_sprite_without_a_gutter_may_fill_the_page)
{
    HOST_START(h, .page_width = 64, .levels = 3);
    assert_status(host_try_add(h, 64, 64, 0).status, AG_TOO_LARGE);
    assert_status(host_try_add(h, 65, 64, AG_SPRITE_NO_GUTTER).status, AG_TOO_LARGE);
    assert_ok(host_try_add(h, 64, 64, AG_SPRITE_NO_GUTTER).status);
    host_frames(h, 1);
    assert_int_equal(host_check_regions(h, host_drawn(h)), 1);
}

HOST_TEST(an_update_chooses_its_own_gutter)
{
    HOST_START(h, .page_width = 64);
    ag_sprite sprite = host_add(h, 8, 8, AG_SPRITE_NO_GUTTER);
    host_frames(h, 1);
    assert_int_equal(host_stats(h).live_area, 8 * 8);
    assert_ok(host_try_update(h, sprite, 8, 8).status);
    host_frames(h, 1);
    assert_int_equal(host_stats(h).live_area, 10 * 10);
}

HOST_TEST(each_gutter_of_each_format_is_right_before_and_after_moves)
{
    static const uint32_t gutters[] = {0, AG_SPRITE_WRAP_GUTTER, AG_SPRITE_NO_GUTTER};
    for (ag_format format = 0; ag_format_block(format).bytes; format++) {
        uint32_t levels = 1 + format % 3, cell = ag_format_block(format).width << (levels - 1);
        h->options.cpu = format % 2;
        HOST_START(h, .format = format, .levels = levels, .gutter = 1 + format % 2,
                   .page_width = 28 * cell);
        ag_sprite sprites[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            uint32_t width = rng_between(&h->random, 1, 8 * cell);
            sprites[i] = host_add(h, width, rng_between(&h->random, 1, 8 * cell),
                                  gutters[i % 3] | AG_SPRITE_MAY_ROTATE);
        }
        host_check_regions_across_moves(h, sprites, COUNT);
    }
}

/* The largest step that a filter sees where the sprite's far edges meet its near ones. */
static double seam_of(host *h, ag_sprite sprite)
{
    ag_location at = host_locate(h, sprite);
    page_view page = host_page(h, &at);
    double worst = 0;
    for (int half_levels = 0; half_levels <= 4; half_levels++) {
        for (int step = 0; step <= 16; step++) {
            double along = step / 16.0, lod = half_levels / 2.0;
            for (int across = 0; across < 2; across++) {
                sample_point start = sample_point_of(&at, across ? 0 : along, across ? along : 0);
                sample_point end = sample_point_of(&at, across ? 1 : along, across ? along : 1);
                double seam = colour_distance(sample_trilinear(&page, lod, start),
                                              sample_trilinear(&page, lod, end));
                worst = seam > worst ? seam : worst;
            }
        }
    }
    return worst;
}

HOST_TEST(a_pattern_that_wraps_has_no_seam_at_any_level)
{
    HOST_START(h, .page_width = 128, .levels = 3);
    ag_sprite sprites[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        sprites[i] = host_add(h, 16, 8, AG_SPRITE_WRAP_GUTTER | AG_SPRITE_MAY_ROTATE);
    ag_sprite clamped = host_show(h, 16, 8);
    for (size_t i = 0; i < COUNT; i++)
        assert_true(seam_of(h, sprites[i]) < 1e-4);
    size_t kept = host_thin_out(h, sprites, COUNT);
    host_compact(h);
    assert_true(host_stats(h).sprites_moved > 0);
    for (size_t i = 0; i < kept; i++)
        assert_true(seam_of(h, sprites[i]) < 1e-4);
    assert_true(seam_of(h, clamped) > 0.5);
}
