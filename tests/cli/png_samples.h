/* Writes PNG files of every kind, and says what their pixels are as RGBA8. */
#ifndef AG_TESTS_CLI_PNG_SAMPLES_H
#define AG_TESTS_CLI_PNG_SAMPLES_H

#include <stdbool.h>
#include <stdint.h>

typedef struct png_sample {
    uint32_t width, height;
    int color_type, depth; /* as in the file's header */
    bool interlaced;
    bool transparency; /* a tRNS chunk; not with an alpha channel */
} png_sample;

/* Each also has a gAMA chunk that must not be applied. */
void write_png_sample(const char *path, const png_sample *sample);
void png_sample_pixel(const png_sample *sample, uint32_t x, uint32_t y, uint8_t rgba[4]);

#endif
