/* The blocks that the atlas makes up itself: clear gutters and poison. */
#ifndef AG_PIXELS_PAINT_H
#define AG_PIXELS_PAINT_H

#include "pixels/pixels.h"

enum { AG_MAX_BLOCK_BYTES = 16 };

/* Makes a block of gutter from the image's nearest one: (nearest & keep) | set. */
typedef struct ag_paint {
    uint8_t keep[AG_MAX_BLOCK_BYTES], set[AG_MAX_BLOCK_BYTES];
} ag_paint;

/* Transparent, or zero in a format without alpha. With straight alpha it keeps the colour where the
 * format stores that apart, since filtering towards black would leave a dark fringe. */
ag_paint ag_paint_clear(const ag_pixel_rules *rules);

/* One block of opaque magenta, or of as much of that as the format has channels for. */
const uint8_t *ag_paint_poison(ag_format format);

#endif
