/* What a sprite shows. All of it follows from 64 bits, which travel as the sprite's user data, so
 * a reader can check any texel against the sprite's identity and version without asking anyone. */
#ifndef STRESS_PICTURE_H
#define STRESS_PICTURE_H

#include "atlasgate/snapshot.h"
#include "support/page_view.h"

enum { SETS = 256, MOST_MEMBERS = 3, MOST_LEVELS = 3 };

/* A set is up to three sprites of one producer, which only ever change as a group. */
typedef struct picture {
    uint32_t version : 31; /* only rises, unless the picture is keyed */
    uint32_t wraps : 1;
    uint32_t set : 8;
    uint32_t width : 8, height : 8;
    uint32_t member : 2, members : 2;
    uint32_t keyed : 1, evictable : 1;
    uint32_t clear_gutter : 1;
    uint32_t flat : 1; /* one colour, so that generated mips are known too */
} picture;

uint64_t picture_bits(picture image);
picture picture_of(uint64_t bits);

/* `stride` is in texels. The picture's sides are whole texels at every level. */
void picture_paint(picture image, uint32_t level, uint32_t *texels, ptrdiff_t stride);

/* Fails the run unless every level of the sprite's region, gutter included, shows its picture.
 * Returns how many texels that was. */
uint64_t picture_check(const ag_sprite_info *info, const page_view *page, const char *where);

#endif
