#include "png_samples.h"

#include "program.h"

#include <png.h>

static unsigned largest_value(const png_sample *sample)
{
    return (1u << sample->depth) - 1;
}

static unsigned stored(const png_sample *sample, uint32_t x, uint32_t y, unsigned channel)
{
    return ((x + 1) * 2654435761u + y * 40503u * 977u + channel * 0x3779b9u) >> 11 &
           largest_value(sample);
}

static uint8_t as_byte(const png_sample *sample, unsigned value)
{
    return (uint8_t)((value * 255 + largest_value(sample) / 2) / largest_value(sample));
}

static uint8_t palette_value(unsigned index, unsigned channel)
{
    return (uint8_t)(index * (2 * channel + 37) + 11 * channel);
}

/* Without a palette, the transparent colour is that of the first pixel. */
static void add_palette_and_transparency(png_structp png, png_infop info, const png_sample *sample)
{
    png_color palette[256];
    png_byte alphas[256];
    for (unsigned i = 0; i < 256; i++) {
        palette[i] = (png_color){palette_value(i, 0), palette_value(i, 1), palette_value(i, 2)};
        alphas[i] = palette_value(i, 3);
    }
    png_color_16 key = {.red = (png_uint_16)stored(sample, 0, 0, 0),
                        .green = (png_uint_16)stored(sample, 0, 0, 1),
                        .blue = (png_uint_16)stored(sample, 0, 0, 2),
                        .gray = (png_uint_16)stored(sample, 0, 0, 0)};
    bool indexed = sample->color_type == PNG_COLOR_TYPE_PALETTE;
    if (indexed)
        png_set_PLTE(png, info, palette, 1 << sample->depth);
    if (sample->transparency && indexed)
        png_set_tRNS(png, info, alphas, 1 << sample->depth, NULL);
    else if (sample->transparency)
        png_set_tRNS(png, info, NULL, 0, &key);
}

static void write_rows(png_structp png, const png_sample *sample, unsigned channels)
{
    png_set_packing(png);
    png_byte *row = malloc((size_t)sample->width * channels * 2);
    for (int pass = png_set_interlace_handling(png); pass > 0; pass--)
        for (uint32_t y = 0; y < sample->height; y++) {
            png_byte *next = row;
            for (uint32_t i = 0; i < sample->width * channels; i++) {
                unsigned value = stored(sample, i / channels, y, i % channels);
                if (sample->depth == 16)
                    *next++ = (png_byte)(value >> 8);
                *next++ = (png_byte)value;
            }
            png_write_row(png, row);
        }
    free(row);
}

void write_png_sample(const char *path, const png_sample *sample)
{
    FILE *file = open_file(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, sample->width, sample->height, sample->depth, sample->color_type,
                 sample->interlaced ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 1.0);
    add_palette_and_transparency(png, info, sample);
    png_write_info(png, info);
    write_rows(png, sample, png_get_channels(png, info));
    png_write_end(png, info);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
}

void png_sample_pixel(const png_sample *sample, uint32_t x, uint32_t y, uint8_t rgba[4])
{
    if (sample->color_type == PNG_COLOR_TYPE_PALETTE) {
        for (unsigned i = 0; i < 4; i++)
            rgba[i] =
                i < 3 || sample->transparency ? palette_value(stored(sample, x, y, 0), i) : 255;
        return;
    }
    unsigned colors = sample->color_type & PNG_COLOR_MASK_COLOR ? 3 : 1;
    bool keyed = sample->transparency;
    for (unsigned i = 0; i < 3; i++) {
        rgba[i] = as_byte(sample, stored(sample, x, y, i % colors));
        keyed &= stored(sample, x, y, i % colors) == stored(sample, 0, 0, i % colors);
    }
    if (sample->color_type & PNG_COLOR_MASK_ALPHA)
        rgba[3] = as_byte(sample, stored(sample, x, y, colors));
    else
        rgba[3] = keyed ? 0 : 255;
}
