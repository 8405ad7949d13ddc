/* What a GPU's filters see at a sprite's edge. Each sprite is one colour, unlike its neighbours'.
 */
#include "support/sampler.h"
#include "support/testing.h"

#include <math.h>

enum { COUNT = 96, LARGEST = 24, STEPS = 4 };

/* `user_data` has a bit for each of red, green and blue. */
static colour colour_of(uint64_t bits)
{
    return (colour){bits & 1 ? 1 : 0, bits & 2 ? 1 : 0, bits & 4 ? 1 : 0, 1};
}

static ag_sprite add_plain(host *h, uint32_t width, uint32_t height, uint32_t bits, uint32_t flags)
{
    uint8_t texels[LARGEST * LARGEST][4];
    for (size_t i = 0; i < COUNT_OF(texels); i++)
        for (uint32_t channel = 0; channel < 4; channel++)
            texels[i][channel] = (bits | 8) >> channel & 1 ? 255 : 0;
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .flags = flags,
                           .width = width,
                           .height = height,
                           .pixels = texels,
                           .user_data = bits};
    ag_sprite sprite;
    assert_ok(ag_atlas_add(h->atlas, &desc, &sprite, NULL));
    return sprite;
}

static void add_contrasting(host *h, ag_sprite *sprites, uint32_t flags)
{
    h->options.own_pixels = true;
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t width = rng_between(&h->random, 1, LARGEST);
        sprites[i] = add_plain(h, width, rng_between(&h->random, 1, LARGEST), i % 7, flags);
    }
    host_frames(h, 1);
}

/* The furthest that any sample is from its sprite's colour, from edge to edge and at every level of
 * detail. With `any_alpha`, a sample may fade but not change its colour. */
static double worst_bleed(host *h, bool any_alpha)
{
    assert_true(host_stats(h).sprites > 0);
    double worst = 0;
    for (slot_list each = {.snapshot = host_drawn(h)}; next_slot(&each);) {
        const ag_location *at = &each.info->location;
        page_view page = mock_page(h->mock, at->page_id);
        for (uint32_t half_levels = 0; half_levels < 2 * page.levels - 1; half_levels++) {
            for (int t = 0; t <= STEPS; t++) {
                for (int s = 0; s <= STEPS; s++) {
                    sample_point point = sample_point_of(at, (double)s / STEPS, (double)t / STEPS);
                    colour seen = sample_trilinear(&page, half_levels / 2.0, point);
                    seen.a = any_alpha ? 1 : seen.a;
                    worst = fmax(worst, colour_distance(seen, colour_of(at->user_data)));
                }
            }
        }
    }
    return worst;
}

static void assert_clean_before_and_after_moves(host *h, uint32_t flags)
{
    bool fades = flags & AG_SPRITE_CLEAR_GUTTER;
    for (uint32_t levels = 1; levels <= 4; levels++) {
        HOST_START(h, .flags = levels % 2 ? 0 : AG_ATLAS_SRGB, .levels = levels, .page_width = 128);
        ag_sprite sprites[COUNT];
        add_contrasting(h, sprites, flags);
        assert_true(worst_bleed(h, fades) < 1e-9);
        host_thin_out(h, sprites, COUNT);
        host_compact(h);
        assert_true(host_stats(h).sprites_moved > 0);
        /* These take regions that others have left. */
        add_contrasting(h, sprites, flags);
        assert_true(worst_bleed(h, fades) < 1e-9);
    }
}

HOST_TEST(the_default_gutter_bleeds_at_no_level_before_or_after_a_move)
{
    assert_clean_before_and_after_moves(h, 0);
}

HOST_TEST(turned_sprites_bleed_at_no_level_before_or_after_a_move)
{
    assert_clean_before_and_after_moves(h, AG_SPRITE_MAY_ROTATE);
}

HOST_TEST(a_clear_gutter_leaves_no_fringe_before_or_after_a_move)
{
    assert_clean_before_and_after_moves(h, AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_MAY_ROTATE);
}

HOST_TEST(without_gutters_the_same_check_sees_bleeding)
{
    HOST_START(h, .flags = AG_ATLAS_NO_GUTTER, .page_width = 128);
    ag_sprite sprites[COUNT];
    add_contrasting(h, sprites, 0);
    assert_true(worst_bleed(h, false) >= 0.5);
}

HOST_TEST(a_clear_gutter_fades_to_nothing_over_its_whole_width, .own_pixels = true)
{
    for (int premultiplied = 0; premultiplied < 2; premultiplied++) {
        HOST_START(h, .flags = premultiplied ? AG_ATLAS_PREMULTIPLIED : 0, .page_width = 16,
                   .gutter = 4);
        ag_sprite red = add_plain(h, 8, 8, 1, AG_SPRITE_CLEAR_GUTTER);
        host_frames(h, 1);
        ag_location at = host_locate(h, red);
        page_view page = mock_page(h->mock, at.page_id);
        colour edge = sample_bilinear(&page, 0, sample_point_of(&at, 0, 0.5));
        colour far = sample_bilinear(&page, 0, sample_point_of(&at, 1.5, -0.5));
        assert_true(colour_distance(edge, (colour){premultiplied ? 0.5 : 1, 0, 0, 0.5}) == 0);
        assert_true(colour_distance(far, (colour){premultiplied ? 0 : 1, 0, 0, 0}) == 0);
    }
}

HOST_TEST(generated_levels_line_up_with_the_uvs_whatever_the_size, .own_pixels = true)
{
    /* A ramp is the same ramp at every level, so a shift or a stretch shows as a wrong value. */
    enum { WIDTH = 47, HEIGHT = 23, RISE = 4 };
    uint8_t ramps[HEIGHT][WIDTH][2];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            memcpy(ramps[y][x], (uint8_t[]){RISE * x, RISE * y}, 2);
    ag_sprite_desc desc = {.struct_size = sizeof desc,
                           .flags = AG_SPRITE_MAY_ROTATE,
                           .width = WIDTH,
                           .height = HEIGHT,
                           .pixels = ramps};
    for (int turned = 0; turned < 2; turned++) {
        HOST_START(h, .format = AG_FORMAT_RG8, .levels = 3, .page_width = turned ? 32 : 64,
                   .page_height = turned ? 64 : 32);
        ag_sprite sprite;
        assert_ok(ag_atlas_add(h->atlas, &desc, &sprite, NULL));
        host_frames(h, 1);
        ag_location at = host_locate(h, sprite);
        assert_int_equal(at.flags & AG_LOCATION_ROTATED, turned ? AG_LOCATION_ROTATED : 0);
        page_view page = mock_page(h->mock, at.page_id);
        colour expected = {(0.75 * WIDTH - 0.5) * RISE / 255, (0.25 * HEIGHT - 0.5) * RISE / 255, 0,
                           1};
        for (uint32_t level = 0; level < 3; level++)
            assert_true(
                colour_distance(sample_bilinear(&page, level, sample_point_of(&at, 0.75, 0.25)),
                                expected) < 1e-9);
    }
}

HOST_TEST(an_srgb_atlas_generates_its_levels_in_linear_light, .own_pixels = true)
{
    const uint8_t black_and_white[] = {0, 0, 0, 255, 255, 255, 255, 255};
    ag_sprite_desc desc = {
        .struct_size = sizeof desc, .width = 2, .height = 1, .pixels = black_and_white};
    for (int srgb = 0; srgb < 2; srgb++) {
        HOST_START(h, .flags = srgb ? AG_ATLAS_SRGB : 0, .levels = 2, .page_width = 16);
        ag_sprite sprite;
        assert_ok(ag_atlas_add(h->atlas, &desc, &sprite, NULL));
        host_frames(h, 1);
        ag_location at = host_locate(h, sprite);
        page_view page = mock_page(h->mock, at.page_id);
        colour grey = sample_trilinear(&page, 1, sample_point_of(&at, 0.5, 0.5));
        assert_int_equal(lround(grey.g * 255), srgb ? 188 : 128);
    }
}
