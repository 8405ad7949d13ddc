/* The encodings are those of the Khronos Data Format Specification. */
#include "pixels/paint.h"

#include <string.h>

#define HALF_ONE 0x00, 0x3c
#define ONES_4 0xff, 0xff, 0xff, 0xff
#define ZEROS_4 0, 0, 0, 0
/* A void-extent block: the colour follows, as four 16-bit channels. */
#define ASTC_CONSTANT 0xfc, 0xfd, 0xff, 0xff, ONES_4
/* Colour 0 is magenta in 5:6:5, and every index is 0. */
#define BC1_MAGENTA 0x1f, 0xf8, 0, 0, ZEROS_4
#define BC4_ONE 0xff, 0xff, 0, 0, ZEROS_4
/* Individual mode, and every texel adds 2. */
#define ETC2_MAGENTA 0xff, 0x00, 0xff, 0, ZEROS_4
/* Base 0 or 255, multiplier 1, and every texel's modifier leads past that end. */
#define EAC_ZERO 0x00, 0x10, 0, 0, ZEROS_4
#define EAC_ONE 0xff, 0x10, 0x92, 0x49, 0x24, 0x92, 0x49, 0x24
/* Individual mode, base 0, and every texel subtracts 2. */
#define ETC2_BLACK ZEROS_4, 0xff, 0xff, 0, 0

typedef struct format_paints {
    uint8_t poison[AG_MAX_BLOCK_BYTES];
    uint8_t clear[AG_MAX_BLOCK_BYTES];
    uint8_t colour_start, colour_bytes; /* where colour is stored apart from alpha, if it is */
} format_paints;

static const format_paints *paints_of(ag_format format)
{
    static const format_paints astc = {.poison = {ASTC_CONSTANT, 0xff, 0xff, 0, 0, ONES_4},
                                       .clear = {ASTC_CONSTANT}};
    static const format_paints others[] = {
        [AG_FORMAT_RGBA8] = {.poison = {0xff, 0, 0xff, 0xff}, .colour_bytes = 3},
        [AG_FORMAT_BGRA8] = {.poison = {0xff, 0, 0xff, 0xff}, .colour_bytes = 3},
        [AG_FORMAT_R8] = {.poison = {0xff}},
        [AG_FORMAT_RG8] = {.poison = {0xff, 0}},
        [AG_FORMAT_RGBA16F] = {.poison = {HALF_ONE, 0, 0, HALF_ONE, HALF_ONE}, .colour_bytes = 6},
        /* With equal colours, index 3 is transparent. */
        [AG_FORMAT_BC1] = {.poison = {BC1_MAGENTA}, .clear = {ZEROS_4, ONES_4}},
        [AG_FORMAT_BC2] = {{ONES_4, ONES_4, BC1_MAGENTA}, {0}, 8, 8},
        [AG_FORMAT_BC3] = {{BC4_ONE, BC1_MAGENTA}, {0}, 8, 8},
        [AG_FORMAT_BC4] = {.poison = {BC4_ONE}},
        [AG_FORMAT_BC5] = {.poison = {BC4_ONE}},
        /* One subset with 10-bit endpoints, where 495 is 1.0. */
        [AG_FORMAT_BC6H] = {.poison = {0xe3, 0x3d, 0x00, 0xde, 0x03}},
        /* Mode 6, also for clear, since a block of zeros is reserved. */
        [AG_FORMAT_BC7] = {.poison = {0xc0, 0x3f, 0, 0, 0xf8, 0x03, 0xfe, 0x80}, .clear = {0x40}},
        [AG_FORMAT_ETC2_RGB8] = {.poison = {ETC2_MAGENTA}, .clear = {ETC2_BLACK}},
        [AG_FORMAT_ETC2_RGBA8] = {{EAC_ONE, ETC2_MAGENTA}, {EAC_ZERO, ETC2_BLACK}, 8, 8},
    };
    return format >= AG_FORMAT_ASTC_4X4 ? &astc : &others[format];
}

ag_paint ag_paint_clear(const ag_pixel_rules *rules)
{
    const format_paints *paints = paints_of(rules->format);
    ag_paint paint = {.keep = {0}};
    memcpy(paint.set, paints->clear, sizeof paint.set);
    if (!rules->premultiplied) {
        memset(paint.keep + paints->colour_start, 0xff, paints->colour_bytes);
        memset(paint.set + paints->colour_start, 0, paints->colour_bytes);
    }
    return paint;
}

const uint8_t *ag_paint_poison(ag_format format)
{
    return paints_of(format)->poison;
}
