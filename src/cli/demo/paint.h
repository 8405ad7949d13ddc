/* Paints smooth-edged shapes. The origin is the image's centre, y points down, and the shorter
 * side runs from -1 to 1. */
#ifndef AG_CLI_DEMO_PAINT_H
#define AG_CLI_DEMO_PAINT_H

#include "cli/common/image.h"

typedef struct color {
    float red, green, blue, alpha;
} color;

/* `hue` is in turns. */
color from_hsv(float hue, float saturation, float value);
color faded(color base, float alpha);

/* Fills the image, shading from `top` to `bottom`, and rounds its corners by `radius`. */
void paint_panel(image *canvas, float radius, color top, color bottom);
void paint_disc(image *canvas, float x, float y, float radius, color ink);
void paint_ring(image *canvas, float radius, float half_width, color ink);
/* A line with round ends, whose radius goes from `r0` to `r1`. */
void paint_stroke(image *canvas, float x0, float y0, float r0, float x1, float y1, float r1,
                  color ink);

#endif
