#include "program.h"

#include "cli/demo/png_file.h"
#include "png_samples.h"

#include <png.h>
#include <unistd.h>

static bool load(const char *path, size_t bytes_left, image *picture, failure *why)
{
    FILE *file = open_file(path, "rb");
    bool ok = read_png(file, bytes_left, picture, why);
    fclose(file);
    return ok;
}

static void assert_loads_right(const png_sample *sample)
{
    write_png_sample("a.png", sample);
    image picture;
    failure why;
    assert_true(load("a.png", SIZE_MAX, &picture, &why));
    assert_int_equal(picture.width, sample->width);
    assert_int_equal(picture.height, sample->height);
    for (uint32_t y = 0; y < sample->height; y++)
        for (uint32_t x = 0; x < sample->width; x++) {
            uint8_t wanted[4];
            png_sample_pixel(sample, x, y, wanted);
            assert_memory_equal(image_texel(&picture, x, y), wanted, 4);
        }
    free(picture.pixels);
}

static void assert_not_loaded(size_t bytes_left, const char *cause)
{
    image picture;
    failure why;
    assert_false(load("a.png", bytes_left, &picture, &why));
    assert_contains(why.text, cause);
    assert_null(picture.pixels);
}

SCRATCH_TEST(every_kind_of_png_loads_to_the_right_pixels)
{
    static const struct {
        int color_type, least_depth, most_depth;
    } kinds[] = {
        {PNG_COLOR_TYPE_GRAY, 1, 16},       {PNG_COLOR_TYPE_PALETTE, 1, 8},
        {PNG_COLOR_TYPE_RGB, 8, 16},        {PNG_COLOR_TYPE_RGB_ALPHA, 8, 16},
        {PNG_COLOR_TYPE_GRAY_ALPHA, 8, 16},
    };
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        for (int depth = kinds[i].least_depth; depth <= kinds[i].most_depth; depth *= 2)
            for (int extras = 0; extras < (kinds[i].color_type & PNG_COLOR_MASK_ALPHA ? 2 : 4);
                 extras++, count++)
                assert_loads_right(
                    &(png_sample){19, 13, kinds[i].color_type, depth, extras & 1, extras & 2});
    assert_int_equal(count, 52);
}

SCRATCH_TEST(an_image_may_reach_the_limits_but_not_pass_them)
{
    png_sample sample = {MAX_IMAGE_SIDE, 1, PNG_COLOR_TYPE_GRAY, 8, false, false};
    assert_loads_right(&sample);
    assert_not_loaded(MAX_IMAGE_SIDE * TEXEL_BYTES - 1, "limit on all images together");
    sample.width = 1;
    sample.height = MAX_IMAGE_SIDE + 1;
    write_png_sample("a.png", &sample);
    assert_not_loaded(SIZE_MAX, "1x4097 is over the limit of 4096x4096");
}

SCRATCH_TEST(a_damaged_file_is_refused_with_its_cause)
{
    write_png_sample("a.png", &(png_sample){64, 64, PNG_COLOR_TYPE_RGB, 16, false, false});
    FILE *file = open_file("a.png", "r+b");
    assert_int_equal(ftruncate(fileno(file), 100), 0);
    assert_not_loaded(SIZE_MAX, "cut short");
    fseek(file, 19, SEEK_SET); /* the width's low byte */
    fputc(65, file);
    fclose(file);
    assert_not_loaded(SIZE_MAX, "CRC");
    write_text("a.png", "GIF89a and so on");
    assert_not_loaded(SIZE_MAX, "not a PNG");
    write_text("a.png", "");
    assert_not_loaded(SIZE_MAX, "not a PNG");
}
