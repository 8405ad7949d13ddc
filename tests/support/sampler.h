/* What a GPU's sampler would read from an uncompressed page, with coordinates clamped to its edge.
 * Channels come back as stored, in RGBA order and without sRGB decoding; missing ones are 0, and a
 * missing alpha is 1. */
#ifndef AG_TESTS_SUPPORT_SAMPLER_H
#define AG_TESTS_SUPPORT_SAMPLER_H

#include "atlasgate/snapshot.h"
#include "support/page_view.h"

typedef struct colour {
    double r, g, b, a;
} colour;

typedef struct sample_point {
    double u, v;
} sample_point;

/* Where the point (s, t) of a sprite's image, each from 0 to 1, is on its page. */
sample_point sample_point_of(const ag_location *location, double s, double t);

colour sample_texel(const page_view *page, uint32_t level, int64_t x, int64_t y);
colour sample_bilinear(const page_view *page, uint32_t level, sample_point point);
/* `lod` is clamped to the page's levels. */
colour sample_trilinear(const page_view *page, double lod, sample_point point);

/* The largest difference in any channel. */
double colour_distance(colour a, colour b);

#endif
