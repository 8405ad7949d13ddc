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

enum {
    AG_GUTTER_FLAGS = AG_SPRITE_CLEAR_GUTTER | AG_SPRITE_WRAP_GUTTER | AG_SPRITE_NO_GUTTER,
    AG_CONVERSION_FLAGS = AG_SPRITE_RGB8 | AG_SPRITE_STRAIGHT_ALPHA | AG_SPRITE_SPREAD_COLOUR,
    AG_PIXEL_FLAGS = AG_GUTTER_FLAGS | AG_CONVERSION_FLAGS | AG_SPRITE_ALPHA_IS_DATA,
};

typedef enum ag_gutter {
    AG_GUTTER_EDGE = 0,
    AG_GUTTER_CLEAR = AG_SPRITE_CLEAR_GUTTER,
    AG_GUTTER_WRAP = AG_SPRITE_WRAP_GUTTER,
    AG_GUTTER_NONE = AG_SPRITE_NO_GUTTER, /* padding up to whole cells repeats the edge */
} ag_gutter;

/* Its levels are in the atlas's format: whatever had to be converted has been. */
typedef struct ag_upload {
    const ag_pixel_rules *rules;
    uint32_t width, height; /* as the caller gave them */
    ag_gutter gutter;
    bool rotated;  /* set when it is placed */
    bool poison;   /* it has no image: the whole region is painted */
    bool imported; /* it has `import` in place of `levels` */
    union {
        ag_pixel_level *levels; /* at the start of its storage; NULL without area */
        const struct ag_import_source *import;
    };
} ag_upload;

/* The arguments are valid. */
ag_pixel_rules ag_pixel_rules_for(ag_format format, uint32_t levels, uint32_t gutter, bool srgb,
                                  bool premultiplied);
bool ag_pixel_rules_can_rotate(const ag_pixel_rules *rules);

static inline ag_gutter ag_gutter_of(uint32_t sprite_flags)
{
    return (ag_gutter)(sprite_flags & AG_GUTTER_FLAGS);
}

/* The width and height of a gutter, at the base level. */
static inline uint32_t ag_pad_x(const ag_pixel_rules *rules, ag_gutter gutter)
{
    return gutter == AG_GUTTER_NONE ? 0 : rules->pad_x;
}

static inline uint32_t ag_pad_y(const ag_pixel_rules *rules, ag_gutter gutter)
{
    return gutter == AG_GUTTER_NONE ? 0 : rules->pad_y;
}

/* The size of the region around an image that is not turned, at (0, 0). Turning swaps its sides.
 * The image's sides are from 1 to AG_MAX_PAGE_SIDE. */
ag_rect ag_region_around(const ag_pixel_rules *rules, ag_gutter gutter, uint32_t width,
                         uint32_t height);
/* Where the upload's image lies once it has been given `region`. */
ag_rect ag_upload_rect(const ag_upload *upload, ag_rect region);
/* The op for just `part` of an upload's or a copy's region. An upload of a part has in `source` the
 * part's place in the whole region, and the size of that. */
ag_op ag_part_of_op(const ag_op *op, ag_rect part);
/* All levels of a region, tightly packed. */
size_t ag_region_bytes(const ag_pixel_rules *rules, ag_rect region);

/* NULL if the desc's flags, pixels, strides and mips can be used, or else what is wrong. */
const char *ag_upload_problem(const ag_pixel_rules *rules, const ag_sprite_desc *desc);
/* What an upload keeps of a desc without a problem. The next upload's storage may follow it. */
uint64_t ag_upload_storage_bytes(const ag_pixel_rules *rules, const ag_sprite_desc *desc);
/* Copies, converts or borrows the desc's pixels, and generates missing levels. */
void ag_upload_init(ag_upload *upload, void *storage, const ag_pixel_rules *rules,
                    const ag_sprite_desc *desc);

#endif
