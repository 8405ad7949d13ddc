/* From pixels as a loader delivers them to those that the atlas keeps. Rows at `to` and `texels`
 * are tightly packed, and the format is one of four channels that is not compressed. */
#ifndef AG_PIXELS_CONVERT_H
#define AG_PIXELS_CONVERT_H

#include "pixels/pixels.h"

enum { AG_RGB8_BYTES = 3 };

void ag_copy_from_rgb8(const ag_pixel_rules *rules, const ag_pixel_level *from, uint8_t *to);
/* In linear light, which is where a GPU filters and blends an sRGB texture. */
void ag_copy_premultiplied(const ag_pixel_rules *rules, const ag_pixel_level *from, uint8_t *to);

/* Gives each transparent texel that touches a visible one the colour of its most opaque neighbour.
 * A bilinear filter blends no others with anything visible. */
void ag_spread_colour(const ag_pixel_rules *rules, uint8_t *texels, uint32_t width, uint32_t height,
                      bool wraps);

#endif
