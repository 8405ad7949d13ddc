/* The test support can fail: the image checker, the samplers and the counting allocator. */
#include "support/sampler.h"
#include "written_region.h"

#include <math.h>

TEST(the_image_checker_finds_any_flipped_byte)
{
    ag_pixel_rules rules = ag_pixel_rules_for(AG_FORMAT_BC7, 2, 1, false, false);
    ag_sprite_desc *desc = image_create(AG_FORMAT_BC7, 2, 8, 8, image_name(3, 4));
    written result = write_sprite(&rules, desc, false);
    for (uint32_t level = 0; level < 2; level++) {
        uint32_t side = 6 >> level;
        size_t seen_in_image = 0;
        for (uint32_t i = 0; i < side * side * 16; i++) {
            uint8_t *byte = (uint8_t *)block_at(&result, level, i / 16 % side, i / 16 / side);
            byte[i % 16] ^= 1;
            assert_int_equal(image_count_wrong_in_region(&result.page, &result.info), 1);
            seen_in_image += image_count_wrong(&result.page, &result.info.location);
            byte[i % 16] ^= 1;
        }
        assert_int_equal(seen_in_image, level ? 16 : 4 * 16);
    }
    assert_int_equal(
        image_count_wrong(&(page_view){.format = AG_FORMAT_BC7}, &result.info.location), 5);
    result.info.location.user_data = image_name(3, 5);
    assert_int_equal(image_count_wrong(&result.page, &result.info.location), 5);
    written_free(&result);
    image_free(desc);
}

TEST(the_samplers_blend_between_texel_centres_and_levels)
{
    const uint8_t base[] = {0, 255, 0, 0}, smaller[] = {255};
    page_view page = {AG_FORMAT_R8, 2, 2, 2, {base, smaller}, {2, 1}};
    assert_true(sample_bilinear(&page, 0, (sample_point){0.75, 0.25}).r == 1);
    assert_true(sample_bilinear(&page, 0, (sample_point){1, 0}).r == 1);
    assert_true(sample_bilinear(&page, 0, (sample_point){0.375, 0.25}).r == 0.25);
    assert_true(sample_bilinear(&page, 0, (sample_point){0.5, 0.5}).r == 0.25);
    assert_true(sample_trilinear(&page, 0.25, (sample_point){0.25, 0.25}).r == 0.25);
    assert_true(sample_trilinear(&page, 9, (sample_point){0.25, 0.25}).r == 1);
    assert_true(colour_distance((colour){.g = NAN}, (colour){0}) > 1);
}

TEST(the_counting_allocator_notices_leaks_and_wrong_sizes)
{
    counting_allocator allocator;
    counting_allocator_init(&allocator);
    void *memory = allocator.hooks.allocate(&allocator, 100, 64);
    assert_int_equal((uintptr_t)memory % 64, 0);
    assert_false(counting_allocator_is_clean(&allocator));
    allocator.hooks.release(&allocator, memory, 99);
    assert_false(counting_allocator_is_clean(&allocator));
    assert_int_equal(allocator.misuses, 1);
    assert_int_equal(allocator.peak_bytes, 100);

    counting_allocator_fail_from(&allocator, 1);
    assert_null(allocator.hooks.allocate(&allocator, 1, 1));
    assert_null(allocator.hooks.allocate(&allocator, 1, 1));
    assert_true(counting_allocator_stop_failing(&allocator));
}
