#include "cli/demo/paint.h"

#include <math.h>

typedef struct point {
    float x, y;
} point;

static float saturate(float value)
{
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

static float mix(float from, float to, float share)
{
    return from + (to - from) * share;
}

static float length(float x, float y)
{
    return sqrtf(x * x + y * y);
}

static float hue_channel(float hue, float saturation, float value)
{
    float pure = saturate(fabsf((hue - floorf(hue)) * 6 - 3) - 1);
    return value * mix(1, pure, saturation);
}

color from_hsv(float hue, float saturation, float value)
{
    return (color){hue_channel(hue, saturation, value),
                   hue_channel(hue + 2.0f / 3, saturation, value),
                   hue_channel(hue + 1.0f / 3, saturation, value), 1};
}

color faded(color base, float alpha)
{
    base.alpha = alpha;
    return base;
}

static float texels_per_unit(const image *canvas)
{
    return (float)(canvas->width < canvas->height ? canvas->width : canvas->height) / 2;
}

static point centre_of(const image *canvas, size_t texel)
{
    size_t column = texel % canvas->width, row = texel / canvas->width;
    float scale = texels_per_unit(canvas);
    return (point){((float)column + 0.5f - (float)canvas->width / 2) / scale,
                   ((float)row + 0.5f - (float)canvas->height / 2) / scale};
}

/* Lays ink over a texel whose centre is `distance` outside the shape's edge. */
static void cover(image *canvas, size_t texel, float distance, color ink)
{
    float alpha = ink.alpha * saturate(0.5f - distance * texels_per_unit(canvas));
    if (alpha <= 0)
        return;
    uint8_t *under = canvas->pixels + texel * TEXEL_BYTES;
    float total = mix((float)under[3] / 255, 1, alpha);
    const float channels[] = {ink.red, ink.green, ink.blue};
    for (int i = 0; i < 3; i++)
        under[i] = (uint8_t)lrintf(mix(under[i], 255 * channels[i], alpha / total));
    under[3] = (uint8_t)lrintf(255 * total);
}

void paint_panel(image *canvas, float radius, color top, color bottom)
{
    float half_width = (float)canvas->width / 2 / texels_per_unit(canvas);
    float half_height = (float)canvas->height / 2 / texels_per_unit(canvas);
    for (size_t texel = 0; texel < image_area(canvas); texel++) {
        point at = centre_of(canvas, texel);
        float down = 0.5f + at.y / half_height / 2;
        color ink = {mix(top.red, bottom.red, down), mix(top.green, bottom.green, down),
                     mix(top.blue, bottom.blue, down), 1};
        float beyond = length(fmaxf(fabsf(at.x) - half_width + radius, 0),
                              fmaxf(fabsf(at.y) - half_height + radius, 0));
        cover(canvas, texel, beyond - radius, ink);
    }
}

void paint_ring(image *canvas, float radius, float half_width, color ink)
{
    for (size_t texel = 0; texel < image_area(canvas); texel++) {
        point at = centre_of(canvas, texel);
        cover(canvas, texel, fabsf(length(at.x, at.y) - radius) - half_width, ink);
    }
}

void paint_stroke(image *canvas, float x0, float y0, float r0, float x1, float y1, float r1,
                  color ink)
{
    float dx = x1 - x0, dy = y1 - y0, squared = dx * dx + dy * dy;
    for (size_t texel = 0; texel < image_area(canvas); texel++) {
        point at = centre_of(canvas, texel);
        float x = at.x - x0, y = at.y - y0;
        float along = squared > 0 ? saturate((x * dx + y * dy) / squared) : 0;
        cover(canvas, texel, length(x - dx * along, y - dy * along) - mix(r0, r1, along), ink);
    }
}

void paint_disc(image *canvas, float x, float y, float radius, color ink)
{
    paint_stroke(canvas, x, y, radius, x, y, radius, ink);
}
