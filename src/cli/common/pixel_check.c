#include "cli/common/pixel_check.h"

#include <string.h>

void check_pixels(pixel_tally *tally, const readback *shown, const image *source)
{
    tally->checked += image_area(source);
    if (!shown || shown->rect.width != source->width || shown->rect.height != source->height) {
        tally->wrong += image_area(source);
        return;
    }
    size_t row_bytes = (size_t)source->width * TEXEL_BYTES;
    for (uint32_t y = 0; y < source->height; y++) {
        const uint8_t *got = shown->pixels + y * shown->stride;
        const uint8_t *wanted = image_texel(source, 0, y);
        if (memcmp(got, wanted, row_bytes) == 0)
            continue;
        for (size_t at = 0; at < row_bytes; at += TEXEL_BYTES)
            tally->wrong += memcmp(got + at, wanted + at, TEXEL_BYTES) != 0;
    }
}
