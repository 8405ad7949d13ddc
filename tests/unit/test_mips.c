/* Generated levels, against the definition computed in doubles. */
#include "base/geometry.h"
#include "pixels/half.h"
#include "pixels/mips.h"
#include "pixels/srgb.h"
#include "support/sampler.h"
#include "written_region.h"

#include <math.h>

static double to_linear(double value, bool srgb)
{
    return !srgb ? value : value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static double from_linear(double value, bool srgb)
{
    return !srgb ? value : value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

static colour average_of_four(const ag_pixel_rules *rules, bool weighted, const page_view *page,
                              uint32_t level, int64_t x, int64_t y)
{
    bool srgb = rules->srgb && rules->format != AG_FORMAT_RGBA16F;
    colour sum = {0};
    double total = 0;
    for (int i = 0; i < 4; i++) {
        colour texel = sample_texel(page, level, x + i % 2, y + i / 2);
        double weight = weighted ? texel.a + 1e-20 : 1;
        sum.r += weight * to_linear(texel.r, srgb);
        sum.g += weight * to_linear(texel.g, srgb);
        sum.b += weight * to_linear(texel.b, srgb);
        sum.a += texel.a;
        total += weight;
    }
    return (colour){from_linear(sum.r / total, srgb), from_linear(sum.g / total, srgb),
                    from_linear(sum.b / total, srgb), sum.a / 4};
}

static void assert_levels_are_averages(const ag_pixel_rules *rules, uint32_t flags, uint32_t width,
                                       uint32_t height)
{
    ag_sprite_desc *desc = image_create(rules->format, 1, width, height, width);
    desc->flags = flags;
    bool weighted = !rules->premultiplied && !flags;
    bool halves = rules->format == AG_FORMAT_RGBA16F;
    for (size_t i = 0; halves && i < (size_t)width * height * 4; i++)
        ((uint16_t *)desc->pixels)[i] %= 0x3c01; /* from 0 to 1 */

    written result = write_sprite(rules, desc, false);
    for (uint32_t level = 1; level < rules->levels; level++) {
        for (int64_t y = 0; y << level < height; y++) {
            for (int64_t x = 0; x << level < width; x++) {
                colour expected =
                    average_of_four(rules, weighted, &result.page, level - 1, 2 * x, 2 * y);
                double error = colour_distance(sample_texel(&result.page, level, x, y), expected);
                if (error > (halves ? 0.00025 : 0.6 / 255))
                    fail_msg("format %d, level %u of %ux%u is off by %g at %d,%d", rules->format,
                             level, width, height, error, (int)x, (int)y);
            }
        }
    }
    written_free(&result);
    image_free(desc);
}

TEST(each_level_is_the_weighted_average_of_the_one_before)
{
    /* Smaller than a level, odd and even. */
    static const uint32_t sizes[][2] = {{1, 1}, {1, 9}, {16, 8}, {13, 7}, {131, 3}, {65, 67}};
    for (ag_format format = 0; format <= AG_FORMAT_RGBA16F; format++) {
        for (unsigned variant = 0; variant < 8; variant++) {
            ag_pixel_rules rules = ag_pixel_rules_for(format, 4, 0, variant & 1, variant & 2);
            for (size_t i = 0; i < COUNT_OF(sizes); i++)
                assert_levels_are_averages(&rules, variant & 4 ? AG_SPRITE_ALPHA_IS_DATA : 0,
                                           sizes[i][0], sizes[i][1]);
        }
    }
}

/* The sum was taken on x86-64. The random halves include infinities and NaNs. */
TEST(every_platform_generates_and_converts_to_the_same_bytes)
{
    enum { WIDTH = 65, HEIGHT = 67 };
    uint64_t sum = 0;
    for (ag_format format = 0; format <= AG_FORMAT_RGBA16F; format++) {
        for (unsigned variant = 0; variant < 4; variant++) {
            ag_pixel_rules rules = ag_pixel_rules_for(format, 4, 0, variant & 1, variant & 2);
            ag_sprite_desc *desc = image_create(format, 1, WIDTH, HEIGHT, variant);
            desc->flags = AG_SPRITE_STRAIGHT_ALPHA;
            written result = write_sprite(&rules, desc, false);
            for (uint32_t level = 0; level < rules.levels; level++)
                for (uint32_t y = 0; y < (uint32_t)HEIGHT >> level; y++)
                    for (uint32_t at = 0; at < (WIDTH >> level) * rules.block.bytes; at++)
                        sum = rng_mix(sum + block_at(&result, level, 0, y)[at]);
            written_free(&result);
            image_free(desc);
        }
    }
    assert_int_equal(sum, UINT64_C(0x14d86ad041787376));
}

static void assert_pair_halves_to(ag_pixel_rules rules, const void *pair, const void *expected)
{
    ag_sprite_desc desc = {.width = 2, .height = 1, .pixels = pair};
    written result = write_sprite(&rules, &desc, false);
    assert_memory_equal(block_at(&result, 1, 0, 0), expected, rules.block.bytes);
    written_free(&result);
}

TEST(the_srgb_tables_follow_the_standard)
{
    for (uint32_t value = 0; value < 256; value++) {
        assert_int_equal(ag_light_of_srgb[value],
                         lround(to_linear(value / 255.0, true) * AG_FULL_LIGHT));
        assert_int_equal(ag_srgb_of_light(ag_light_of_srgb[value]), value);
    }
    for (uint32_t light = 0; light <= AG_FULL_LIGHT; light++) {
        double exact = 255 * from_linear((double)light / AG_FULL_LIGHT, true);
        if (fabs(ag_srgb_of_light(light) - exact) > 0.52)
            fail_msg("a light of %u is %d, not %g", light, ag_srgb_of_light(light), exact);
    }
}

TEST(weighted_means_are_rounded_exactly_for_every_total_of_alphas)
{
    enum { SQUARES = 64, STRIDE = 2 * 4 * SQUARES };
    rng random = {1};
    for (uint32_t total = 1; total < 4 * 255; total++) {
        uint8_t texels[2 * STRIDE], halved[4 * SQUARES];
        uint32_t sums[2][4 * SQUARES] = {0}; /* of values, and of lights */
        for (size_t at = 0; at < sizeof texels; at++) {
            size_t corner = at / STRIDE * 2 + at / 4 % 2, out = at % STRIDE / 8 * 4 + at % 4;
            uint32_t before = 255 * (uint32_t)corner;
            uint32_t alpha = total <= before ? 0 : AG_MIN(total - before, 255);
            texels[at] = (uint8_t)(at % 4 == 3 ? alpha : out < 4 ? 255 : rng_next(&random));
            sums[0][out] += alpha * texels[at];
            sums[1][out] += alpha * ag_light_of_srgb[texels[at]];
        }
        for (int srgb = 0; srgb < 2; srgb++) {
            ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_RGBA8, 2, 0, srgb, false);
            ag_mips_halve(&rules, true, &(ag_pixel_level){texels, STRIDE, 2 * SQUARES, 2}, halved);
            for (size_t at = 0; at < sizeof halved; at += at % 4 == 2 ? 2 : 1) {
                uint32_t mean = (sums[srgb][at] + total / 2) / total;
                assert_int_equal(halved[at], srgb ? ag_srgb_of_light(mean) : mean);
            }
        }
    }
}

TEST(srgb_black_and_white_average_to_half_the_light)
{
    assert_pair_halves_to(ag_pixel_rules_for(AG_FORMAT_RGBA8, 2, 0, true, false),
                          (uint8_t[]){0, 0, 0, 255, 255, 255, 255, 255},
                          (uint8_t[]){188, 188, 188, 255});
}

TEST(a_transparent_texel_lends_no_colour_unless_premultiplied)
{
    const uint8_t red_and_clear_green[] = {200, 0, 0, 200, 0, 100, 0, 0};
    assert_pair_halves_to(ag_pixel_rules_for(AG_FORMAT_RGBA8, 2, 0, false, false),
                          red_and_clear_green, (uint8_t[]){200, 0, 0, 100});
    assert_pair_halves_to(ag_pixel_rules_for(AG_FORMAT_RGBA8, 2, 0, false, true),
                          red_and_clear_green, (uint8_t[]){100, 50, 0, 100});
}

TEST(half_floats_keep_their_range_and_their_colour_where_transparent)
{
    enum { LARGEST = 0x7bff, TWO = 0x4000, THREE = 0x4200, FOUR = 0x4400, MINUS_ONE = 0xbc00 };
    assert_pair_halves_to(ag_pixel_rules_for(AG_FORMAT_RGBA16F, 2, 0, false, false),
                          (uint16_t[]){LARGEST, TWO, MINUS_ONE, 0, LARGEST, FOUR, MINUS_ONE, 0},
                          (uint16_t[]){LARGEST, THREE, MINUS_ONE, 0});
}

TEST(levels_are_generated_from_borrowed_bottom_up_rows)
{
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_R8, 2, 0, false, false);
    const uint8_t rows[] = {40, 0, 0, 30, 0, 0, 20, 0, 0, 10};
    ag_sprite_desc desc = {.flags = AG_SPRITE_BORROW_PIXELS,
                           .width = 1,
                           .height = 4,
                           .pixels = &rows[9],
                           .stride = -3};
    written result = write_sprite(&rules, &desc, false);
    assert_int_equal(*block_at(&result, 1, 0, 0), 15);
    assert_int_equal(*block_at(&result, 1, 0, 1), 35);
    written_free(&result);
}

TEST(every_half_float_survives_and_ties_round_to_even)
{
    for (int bits = 0; bits < AG_HALF_INFINITY; bits++) {
        uint16_t half = (uint16_t)bits;
        const uint16_t texel[4] = {half};
        page_view page = {AG_FORMAT_RGBA16F, 1, 1, 1, {(const uint8_t *)texel}, {sizeof texel}};
        float value = ag_half_to_float(half);
        assert_true(value == sample_texel(&page, 0, 0, 0).r);
        assert_int_equal(ag_half_from_float(value), half);
        assert_int_equal(ag_half_from_float(-value), half | AG_HALF_SIGN);

        float next = half + 1 < AG_HALF_INFINITY ? ag_half_to_float(half + 1) : 65536;
        float tie = (value + next) / 2;
        assert_int_equal(ag_half_from_float(tie), half + half % 2);
        assert_int_equal(ag_half_from_float(nextafterf(tie, 0)), half);
        assert_int_equal(ag_half_from_float(nextafterf(tie, next)), half + 1);
    }
    assert_true(ag_half_to_float(AG_HALF_INFINITY | AG_HALF_SIGN) == -INFINITY);
    assert_int_equal(ag_half_from_float(1e30f), AG_HALF_INFINITY);
    assert_int_equal(ag_half_from_float(ag_half_to_float(AG_HALF_NAN)), AG_HALF_NAN);
}
