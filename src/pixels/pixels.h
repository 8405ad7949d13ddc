/* A sprite's pixels on their way to a page: its levels, gutter and rotation. */
#ifndef AG_PIXELS_PIXELS_H
#define AG_PIXELS_PIXELS_H

#include "atlasgate/atlas.h"

/* What all sprites of one atlas share. */
typedef struct ag_pixel_rules {
    ag_format format;
    ag_block block;
    uint32_t levels;
    uint32_t cell_width, cell_height; /* a block at the smallest level, in base texels */
    uint32_t pad_x, pad_y;            /* the gutter at the base level: whole cells */
    bool srgb, premultiplied;
} ag_pixel_rules;

typedef struct ag_pixel_level {
    const uint8_t *pixels;
    ptrdiff_t stride;
    uint32_t width, height; /* texels */
} ag_pixel_level;

typedef struct ag_upload {
    const ag_pixel_rules *rules;
    uint32_t width, height; /* as the caller gave them */
    bool clear_gutter;
    bool rotated;           /* set when it is placed */
    bool poison;            /* it has no image: the whole region is painted */
    ag_pixel_level *levels; /* at the start of its storage; NULL without area */
} ag_upload;

/* The arguments are valid. */
ag_pixel_rules ag_pixel_rules_for(ag_format format, uint32_t levels, uint32_t gutter, bool srgb,
                                  bool premultiplied);
bool ag_pixel_rules_can_rotate(const ag_pixel_rules *rules);

/* The size of the region around an image that is not turned, at (0, 0). Turning swaps its sides.
 * The image's sides are from 1 to AG_MAX_PAGE_SIDE. */
ag_rect ag_region_around(const ag_pixel_rules *rules, uint32_t width, uint32_t height);
/* Where the upload's image lies once it has been given `region`. */
ag_rect ag_upload_rect(const ag_upload *upload, ag_rect region);
/* All levels of a region, tightly packed. */
size_t ag_region_bytes(const ag_pixel_rules *rules, ag_rect region);

/* NULL if the desc's pixels, strides and mips can be used, or else what is wrong with them. */
const char *ag_upload_problem(const ag_pixel_rules *rules, const ag_sprite_desc *desc);
/* What an upload keeps of a desc without a problem. The next upload's storage may follow it. */
uint64_t ag_upload_storage_bytes(const ag_pixel_rules *rules, const ag_sprite_desc *desc);
/* Copies or borrows the desc's pixels, and generates missing levels. */
void ag_upload_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                    const ag_sprite_desc *desc);

#endif
