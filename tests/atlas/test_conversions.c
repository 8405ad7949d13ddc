/* Pixels as loaders deliver them, and flags that an atlas cannot follow. */
#include "support/sampler.h"
#include "support/testing.h"

#include <math.h>
#include <stdio.h>

enum { COUNT = 48, MESSAGE_BYTES = 256 };

static void assert_converted_and_moved(host *h, ag_format format, uint32_t atlas_flags,
                                       uint32_t flags)
{
    for (uint32_t borrowed = 0; borrowed < 2; borrowed++) {
        h->options.cpu = borrowed;
        HOST_START(h, .flags = atlas_flags, .format = format, .levels = 1 + 2 * borrowed,
                   .page_width = 96);
        ag_sprite sprites[COUNT];
        for (uint32_t i = 0; i < COUNT; i++) {
            uint32_t all = flags | AG_SPRITE_MAY_ROTATE | (borrowed ? AG_SPRITE_BORROW_PIXELS : 0);
            ag_sprite_desc desc = host_lend_image(h, 1 + i % 31, 32 - i % 23,
                                                  image_name_with_flags(i, all, atlas_flags), all);
            assert_ok(ag_atlas_add(h->atlas, &desc, &sprites[i], NULL));
        }
        host_check_regions_across_moves(h, sprites, COUNT);
    }
}

HOST_TEST(each_conversion_is_right_before_and_after_moves)
{
    static const ag_format formats[] = {AG_FORMAT_RGBA8, AG_FORMAT_BGRA8, AG_FORMAT_RGBA16F};
    for (const ag_format *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (*format != AG_FORMAT_RGBA16F)
            assert_converted_and_moved(h, *format, 0, AG_SPRITE_RGB8);
        assert_converted_and_moved(h, *format, AG_ATLAS_PREMULTIPLIED, AG_SPRITE_STRAIGHT_ALPHA);
        assert_converted_and_moved(h, *format, 0, AG_SPRITE_STRAIGHT_ALPHA);
        assert_converted_and_moved(h, *format, 0, AG_SPRITE_SPREAD_COLOUR);
    }
}

static ag_location show(host *h, ag_sprite_desc desc)
{
    ag_sprite sprite;
    desc.struct_size = sizeof desc;
    assert_ok(ag_atlas_add(h->atlas, &desc, &sprite, NULL));
    assert_ok(host_flush(h));
    return host_locate(h, sprite);
}

static colour texel_of(host *h, const ag_location *at, uint32_t level, int64_t x, int64_t y)
{
    page_view page = host_page(h, at);
    return sample_texel(&page, level, (at->rect.x >> level) + x, (at->rect.y >> level) + y);
}

HOST_TEST(rgb8_is_red_first_in_either_format_and_its_rows_are_shorter, .own_pixels = true)
{
    const uint8_t rows[] = {0, 0, 255, 0, 0, 255, 9, 255, 0, 0, 255, 0, 0};
    for (ag_format format = AG_FORMAT_RGBA8; format <= AG_FORMAT_BGRA8; format++) {
        HOST_START(h, .format = format, .levels = 2, .page_width = 64);
        ag_sprite_desc desc = {sizeof desc, AG_SPRITE_RGB8, 2, 2, &rows[7], .stride = -5};
        assert_status(ag_atlas_add(h->atlas, &desc, NULL, NULL), AG_BAD_ARGUMENT);
        desc.stride = -7;
        ag_location at = show(h, desc);
        assert_true(colour_distance(texel_of(h, &at, 0, 1, 0), (colour){1, 0, 0, 1}) == 0);
        assert_true(colour_distance(texel_of(h, &at, 0, 1, 1), (colour){0, 0, 1, 1}) == 0);
        assert_true(colour_distance(texel_of(h, &at, 1, 0, 0), (colour){0.5, 0, 0.5, 1}) < 0.002);
    }
}

static double times_alpha(double value, double alpha, bool srgb)
{
    if (!srgb)
        return value * alpha;
    double light = alpha * (value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

HOST_TEST(every_value_is_multiplied_by_every_alpha_in_linear_light, .own_pixels = true)
{
    static uint8_t texels[256][256][4];
    for (int alpha = 0; alpha < 256; alpha++)
        for (int value = 0; value < 256; value++)
            memcpy(texels[alpha][value], (uint8_t[]){value, 255 - value, value / 2, alpha}, 4);
    for (int srgb = 0; srgb < 2; srgb++) {
        HOST_START(h, .flags = AG_ATLAS_PREMULTIPLIED | (srgb ? AG_ATLAS_SRGB : 0),
                   .page_width = 258);
        ag_location at =
            show(h, (ag_sprite_desc){0, AG_SPRITE_STRAIGHT_ALPHA, 256, 256, .pixels = texels});
        for (int i = 0; i < 256 * 256; i++) {
            const uint8_t *given = texels[i / 256][i % 256];
            double alpha = given[3] / 255.0;
            colour expected = {times_alpha(given[0] / 255.0, alpha, srgb),
                               times_alpha(given[1] / 255.0, alpha, srgb),
                               times_alpha(given[2] / 255.0, alpha, srgb), alpha};
            assert_true(colour_distance(texel_of(h, &at, 0, i % 256, i / 256), expected) <
                        0.52 / 255);
        }
    }
}

HOST_TEST(half_floats_are_multiplied_before_their_mips_are_generated, .own_pixels = true)
{
    enum { HALF = 0x3800, FOUR = 0x4400, INFINITE = 0x7c00 };
    const uint16_t texels[] = {FOUR, HALF, 0, HALF, INFINITE, FOUR, FOUR, 0};
    HOST_START(h, .flags = AG_ATLAS_PREMULTIPLIED, .format = AG_FORMAT_RGBA16F, .levels = 2,
               .page_width = 64);
    ag_location at = show(h, (ag_sprite_desc){0, AG_SPRITE_STRAIGHT_ALPHA, 2, 1, .pixels = texels});
    assert_true(colour_distance(texel_of(h, &at, 0, 0, 0), (colour){2, 0.25, 0, 0.5}) == 0);
    assert_true(texel_of(h, &at, 1, 0, 0).r == 1 && texel_of(h, &at, 1, 0, 0).a == 0.25);
}

/* Draws a white disc on transparent black, off centre so that it touches two edges. Returns the
 * least brightness of any filtered sample that is visible at all. */
static double darkest_visible_sample(host *h, uint32_t flags)
{
    enum { SIDE = 32, RADIUS = 9, STEPS = 100 };
    uint8_t texels[SIDE][SIDE][4];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            memset(texels[y][x], hypot(x - 6, y - 6) < RADIUS ? 255 : 0, 4);
    ag_location at = show(h, (ag_sprite_desc){0, flags, SIDE, SIDE, .pixels = texels});
    page_view page = host_page(h, &at);
    double darkest = 1;
    for (uint32_t level = 0; level < page.levels; level++) {
        for (int t = 0; t <= STEPS; t++) {
            for (int s = 0; s <= STEPS; s++) {
                colour seen = sample_bilinear(
                    &page, level, sample_point_of(&at, (double)s / STEPS, (double)t / STEPS));
                darkest = seen.a > 0 ? fmin(darkest, seen.r) : darkest;
            }
        }
    }
    return darkest;
}

HOST_TEST(spread_colour_leaves_no_dark_outline_at_any_level, .own_pixels = true)
{
    static const uint32_t gutters[] = {0, AG_SPRITE_CLEAR_GUTTER, AG_SPRITE_WRAP_GUTTER};
    HOST_START(h, .levels = 3, .page_width = 128);
    for (size_t i = 0; i < COUNT_OF(gutters); i++) {
        assert_true(darkest_visible_sample(h, gutters[i]) < 0.5);
        assert_true(darkest_visible_sample(h, gutters[i] | AG_SPRITE_SPREAD_COLOUR) > 0.9999);
    }
}

HOST_TEST(colour_spreads_from_the_most_opaque_neighbour_and_no_further, .own_pixels = true)
{
    const uint8_t texels[] = {255, 0, 0, 51, 0, 0, 0, 0, 0, 255, 0, 102, 0, 0, 0, 0, 0, 0, 255, 0};
    HOST_START(h, .page_width = 64);
    ag_location at = show(h, (ag_sprite_desc){0, AG_SPRITE_SPREAD_COLOUR | AG_SPRITE_BORROW_PIXELS,
                                              5, 1, .pixels = texels});
    const colour expected[] = {
        {1, 0, 0, 0.2}, {0, 1, 0, 0}, {0, 1, 0, 0.4}, {0, 1, 0, 0}, {0, 0, 1, 0}};
    for (int x = 0; x < 5; x++)
        assert_true(colour_distance(texel_of(h, &at, 0, x, 0), expected[x]) < 1e-6);
}

static void keep_message(void *user, ag_log_level level, const char *message)
{
    assert_int_equal(level, AG_LOG_ERROR);
    snprintf(user, MESSAGE_BYTES, "%s", message);
}

HOST_TEST(flags_that_cannot_be_followed_are_refused_by_name_and_change_nothing)
{
    static const struct {
        ag_format format;
        uint32_t atlas_flags, flags;
        const char *words;
    } cases[] = {
        {AG_FORMAT_R8, 0, AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_WRAP_GUTTER, "more than one"},
        {AG_FORMAT_R8, 0, AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_NO_GUTTER, "more than one"},
        {AG_FORMAT_R8, 0, AG_SPRITE_NO_GUTTER | AG_SPRITE_WRAP_GUTTER, "more than one"},
        {AG_FORMAT_R8, AG_ATLAS_NO_GUTTER, AG_SPRITE_WRAP_GUTTER, "AG_ATLAS_NO_GUTTER"},
        {AG_FORMAT_RGBA16F, 0, AG_SPRITE_RGB8, "RGB8 needs"},
        {AG_FORMAT_BC3, AG_ATLAS_PREMULTIPLIED, AG_SPRITE_STRAIGHT_ALPHA, "block format"},
        {AG_FORMAT_RGBA8, 0, AG_SPRITE_STRAIGHT_ALPHA | AG_SPRITE_ALPHA_IS_DATA, "IS_DATA"},
        {AG_FORMAT_RGBA8, 0, AG_SPRITE_SPREAD_COLOUR | AG_SPRITE_ALPHA_IS_DATA, "IS_DATA"},
        {AG_FORMAT_RGBA8, AG_ATLAS_PREMULTIPLIED, AG_SPRITE_SPREAD_COLOUR, "PREMULTIPLIED"},
        {AG_FORMAT_RG8, 0, AG_SPRITE_SPREAD_COLOUR, "SPREAD_COLOUR needs"},
        {AG_FORMAT_BC7, 0, AG_SPRITE_SPREAD_COLOUR, "SPREAD_COLOUR needs"},
    };
    char message[MESSAGE_BYTES];
    ag_logger logger = {message, keep_message};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        HOST_START(h, .flags = cases[i].atlas_flags, .format = cases[i].format, .page_width = 64,
                   .logger = &logger);
        ag_sprite sprite = host_show(h, 8, 8);
        ag_atlas_stats before = host_stats(h);
        ag_sprite_desc *good = host_image(h, 8, 8, 0), bad = *good;
        bad.flags = cases[i].flags;
        message[0] = 0;
        assert_status(ag_atlas_add(h->atlas, &bad, NULL, NULL), AG_BAD_ARGUMENT);
        assert_non_null(strstr(message, cases[i].words));
        assert_status(ag_atlas_apply(h->atlas, (ag_change[]){{{0}, good}, {sprite, &bad}}, 2, NULL),
                      AG_BAD_ARGUMENT);
        image_free(good);
        assert_ok(host_flush(h));
        assert_int_equal(host_stats(h).commits, before.commits);
    }
    host_stop(h);
}
