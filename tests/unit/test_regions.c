/* What is written to a region: image, gutter, rotation and poison. */
#include "pixels/paint.h"
#include "written_region.h"

TEST(every_format_fills_its_region_with_the_image_and_its_gutter)
{
    rng random = {1};
    for (ag_format format = 0; ag_format_block(format).bytes; format++) {
        for (uint32_t round = 0; round < 60; round++) {
            uint32_t levels = rng_between(&random, 1, 4), gutter = rng_below(&random, 6);
            ag_pixel_rules rules = ag_pixel_rules_for(format, levels, gutter, false, false);
            uint32_t most = round % 2 ? 5 : 70;
            uint32_t flags = round % 3 == 1 && gutter ? AG_SPRITE_WRAP_GUTTER
                             : round % 3 == 2         ? AG_SPRITE_NO_GUTTER
                                                      : 0;
            ag_sprite_desc *desc =
                image_create(format, levels, rng_between(&random, 1, most),
                             rng_between(&random, 1, most), image_name_with_flags(round, flags, 0));
            desc->flags = flags | (rng_chance(&random, 50) ? AG_SPRITE_BORROW_PIXELS : 0);
            bool rotated = ag_pixel_rules_can_rotate(&rules) && rng_chance(&random, 50);
            written result = write_sprite(&rules, desc, rotated);
            assert_int_equal(image_count_wrong_in_region(&result.page, &result.info), 0);

            ag_rect rect = result.info.location.rect, region = result.info.region;
            uint32_t least = flags & AG_SPRITE_NO_GUTTER ? 0 : gutter << (levels - 1);
            assert_true(rect.x >= least && rect.x + rect.width + least <= region.width);
            assert_true(rect.y >= least && rect.y + rect.height + least <= region.height);
            written_free(&result);
            image_free(desc);
        }
    }
}

/* The faster writer has a path for each length of row, and takes no sprite that is turned. */
TEST(a_usual_sprite_of_any_width_is_written_as_its_turned_twin_is)
{
    for (ag_format format = 0; ag_format_block(format).width == 1; format++) {
        for (uint32_t variant = 0; variant < 4; variant++) {
            ag_pixel_rules rules = ag_pixel_rules_for(format, 1, variant > 0, false, variant == 2);
            for (uint32_t width = 1; width * rules.block.bytes <= 300; width++) {
                ag_sprite_desc *desc = image_create(format, 1, width, 1 + width % 7, width);
                desc->flags = variant >= 2 ? AG_SPRITE_CLEAR_GUTTER : 0;
                written usual = write_sprite(&rules, desc, false),
                        turned = write_sprite(&rules, desc, true);
                uint32_t height = usual.page.height;
                for (uint32_t y = 0; y < height; y++)
                    for (uint32_t x = 0; x < usual.page.width; x++)
                        assert_memory_equal(block_at(&usual, 0, x, y),
                                            block_at(&turned, 0, height - 1 - y, x),
                                            rules.block.bytes);
                written_free(&usual);
                written_free(&turned);
                image_free(desc);
            }
        }
    }
}

TEST(regions_are_whole_blocks_at_the_smallest_level)
{
    ag_pixel_rules plain = ag_pixel_rules_for(AG_FORMAT_R8, 1, 1, false, false);
    assert_int_equal(ag_region_around(&plain, AG_GUTTER_EDGE, 7, 9).width, 9);
    assert_int_equal(ag_region_around(&plain, AG_GUTTER_EDGE, 7, 9).height, 11);
    assert_true(ag_pixel_rules_can_rotate(&plain));

    ag_pixel_rules astc = ag_pixel_rules_for(AG_FORMAT_ASTC_6X6, 3, 1, false, false);
    assert_int_equal(ag_region_around(&astc, AG_GUTTER_EDGE, 25, 24).width, 24 + 48 + 24);
    assert_int_equal(ag_region_around(&astc, AG_GUTTER_EDGE, 25, 24).height, 24 + 24 + 24);
    assert_false(ag_pixel_rules_can_rotate(&astc));
}

TEST(rotation_is_clockwise)
{
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_R8, 1, 0, false, false);
    ag_sprite_desc desc = {.width = 3, .height = 2, .pixels = "abcdef"};
    written result = write_sprite(&rules, &desc, true);
    assert_memory_equal(block_at(&result, 0, 0, 0), "da", 2);
    assert_memory_equal(block_at(&result, 0, 0, 1), "eb", 2);
    assert_memory_equal(block_at(&result, 0, 0, 2), "fc", 2);
    written_free(&result);
}

TEST(a_turned_region_is_the_upright_one_turned_at_every_level)
{
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_RGBA8, 4, 1, true, false);
    ag_sprite_desc *desc = image_create(AG_FORMAT_RGBA8, 1, 45, 35, 7);
    desc->flags = AG_SPRITE_CLEAR_GUTTER;
    written upright = write_sprite(&rules, desc, false), turned = write_sprite(&rules, desc, true);
    for (uint32_t level = 0; level < rules.levels; level++) {
        uint32_t height = upright.page.height >> level;
        for (uint32_t y = 0; y < height; y++)
            for (uint32_t x = 0; x < upright.page.width >> level; x++)
                assert_memory_equal(block_at(&upright, level, x, y),
                                    block_at(&turned, level, height - 1 - y, x), 4);
    }
    written_free(&upright);
    written_free(&turned);
    image_free(desc);
}

TEST(rows_may_be_padded_unaligned_or_bottom_up)
{
    enum { WIDTH = 9, HEIGHT = 5, STRIDE = WIDTH * 8 + 5 };
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_RGBA16F, 1, 2, false, false);
    uint8_t top_down[HEIGHT][STRIDE] = {{0}}, bottom_up[HEIGHT][STRIDE];
    image_write(AG_FORMAT_RGBA16F, 0, WIDTH, HEIGHT, 0, top_down, STRIDE);
    for (int y = 0; y < HEIGHT; y++)
        memcpy(bottom_up[y], top_down[HEIGHT - 1 - y], STRIDE);
    for (unsigned variant = 0; variant < 8; variant++) {
        ag_sprite_desc desc = {.flags = variant & 1 ? AG_SPRITE_BORROW_PIXELS : 0,
                               .width = WIDTH,
                               .height = HEIGHT,
                               .pixels = variant & 2 ? bottom_up[HEIGHT - 1] : top_down[0],
                               .stride = variant & 2 ? -STRIDE : STRIDE};
        written result = write_sprite(&rules, &desc, variant & 4);
        assert_int_equal(image_count_wrong_in_region(&result.page, &result.info), 0);
        written_free(&result);
    }
}

/* Around an image of one block, whose bytes are all 'e'. */
static void assert_clear_gutter(ag_format format, bool premultiplied, const char *expected)
{
    ag_pixel_rules rules = ag_pixel_rules_for(format, 1, 1, false, premultiplied);
    const char *edge = "eeeeeeeeeeeeeeee";
    ag_sprite_desc desc = {
        .flags = AG_SPRITE_CLEAR_GUTTER, .width = 1, .height = 1, .pixels = edge};
    written result = write_sprite(&rules, &desc, false);
    for (uint32_t i = 0; i < 9; i++)
        assert_memory_equal(block_at(&result, 0, i % 3, i / 3), i == 4 ? edge : expected,
                            rules.block.bytes);
    written_free(&result);
}

#define ZEROS "\0\0\0\0\0\0\0\0"

TEST(a_clear_gutter_keeps_the_edges_colour_with_straight_alpha)
{
    assert_clear_gutter(AG_FORMAT_RGBA8, false, "eee\0");
    assert_clear_gutter(AG_FORMAT_BGRA8, false, "eee\0");
    assert_clear_gutter(AG_FORMAT_RGBA16F, false, "eeeeee\0\0");
    assert_clear_gutter(AG_FORMAT_BC2, false, ZEROS "eeeeeeee");
    assert_clear_gutter(AG_FORMAT_BC3, false, ZEROS "eeeeeeee");
    assert_clear_gutter(AG_FORMAT_ETC2_RGBA8, false, "\0\x10\0\0\0\0\0\0eeeeeeee");
}

TEST(other_clear_gutters_decode_to_zero)
{
    assert_clear_gutter(AG_FORMAT_RGBA8, true, ZEROS);
    assert_clear_gutter(AG_FORMAT_RGBA16F, true, ZEROS);
    assert_clear_gutter(AG_FORMAT_BC3, true, ZEROS ZEROS);
    assert_clear_gutter(AG_FORMAT_R8, false, ZEROS);
    assert_clear_gutter(AG_FORMAT_RG8, false, ZEROS);
    assert_clear_gutter(AG_FORMAT_BC1, false, "\0\0\0\0\xff\xff\xff\xff");
    assert_clear_gutter(AG_FORMAT_BC7, false, "\x40" ZEROS ZEROS);
    assert_clear_gutter(AG_FORMAT_ASTC_6X6, false, "\xfc\xfd\xff\xff\xff\xff\xff\xff" ZEROS);
}

TEST(poison_fills_every_level_of_every_format)
{
    assert_memory_equal(ag_paint_poison(AG_FORMAT_RGBA8), "\xff\0\xff\xff", 4);
    for (ag_format format = 0; ag_format_block(format).bytes; format++) {
        ag_pixel_rules rules = ag_pixel_rules_for(format, 3, 1, false, false);
        ag_upload poison = {.rules = &rules, .poison = true};
        written result =
            write_upload(&poison, (ag_rect){0, 0, 3 * rules.cell_width, rules.cell_height});
        for (uint32_t level = 0; level < 3; level++)
            for (uint32_t y = 0; y < 4u >> level; y++)
                for (uint32_t x = 0; x < 12u >> level; x++)
                    assert_memory_equal(block_at(&result, level, x, y), ag_paint_poison(format),
                                        rules.block.bytes);
        written_free(&result);
    }
}
