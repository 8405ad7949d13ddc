/* 64 colours that every format can hold in one block, so that the reference needs no decoder. */
#ifndef AG_TESTS_GPU_PALETTE_H
#define AG_TESTS_GPU_PALETTE_H

#include "atlasgate/base.h"

enum { PALETTE_COLOURS = 64, LARGEST_BLOCK = 16 };

/* Formats round differently, but no two colours are within twice this, in any channel. */
enum { PALETTE_TOLERANCE = 10 };

typedef struct palette {
    ag_block block;
    uint8_t blocks[PALETTE_COLOURS][LARGEST_BLOCK];
    uint8_t sampled[PALETTE_COLOURS][4]; /* the RGBA that a shader gets */
} palette;

void palette_init(palette *colours, ag_format format, bool srgb);
/* What a shader gets for this block; for one that is not in the palette, something else. */
const uint8_t *palette_sample(const palette *colours, const uint8_t *block);

#endif
