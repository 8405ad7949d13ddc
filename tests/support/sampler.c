#include "support/sampler.h"

#include <math.h>
#include <string.h>

static double mix(double from, double to, double share)
{
    return from + (to - from) * share;
}

static colour mix_colours(colour from, colour to, double share)
{
    return (colour){mix(from.r, to.r, share), mix(from.g, to.g, share), mix(from.b, to.b, share),
                    mix(from.a, to.a, share)};
}

sample_point sample_point_of(const ag_location *location, double s, double t)
{
    if (location->flags & AG_LOCATION_ROTATED)
        return (sample_point){mix(location->u1, location->u0, t),
                              mix(location->v0, location->v1, s)};
    return (sample_point){mix(location->u0, location->u1, s), mix(location->v0, location->v1, t)};
}

static double read_half(const uint8_t *bytes)
{
    uint16_t half;
    memcpy(&half, bytes, sizeof half);
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent == 0    ? ldexp(fraction, -24)
                  : exponent != 31 ? ldexp(1024 + fraction, exponent - 25)
                  : fraction       ? NAN
                                   : INFINITY;
    return half >> 15 ? -size : size;
}

static size_t clamp_to_edge(int64_t position, int64_t side)
{
    return (size_t)(position < 0 ? 0 : position >= side ? side - 1 : position);
}

colour sample_texel(const page_view *page, uint32_t level, int64_t x, int64_t y)
{
    const uint8_t *texel =
        page->pixels[level] + clamp_to_edge(y, page->height >> level) * page->strides[level] +
        clamp_to_edge(x, page->width >> level) * ag_format_block(page->format).bytes;
    switch (page->format) {
    case AG_FORMAT_R8:
        return (colour){texel[0] / 255.0, 0, 0, 1};
    case AG_FORMAT_RG8:
        return (colour){texel[0] / 255.0, texel[1] / 255.0, 0, 1};
    case AG_FORMAT_RGBA8:
        return (colour){texel[0] / 255.0, texel[1] / 255.0, texel[2] / 255.0, texel[3] / 255.0};
    case AG_FORMAT_BGRA8:
        return (colour){texel[2] / 255.0, texel[1] / 255.0, texel[0] / 255.0, texel[3] / 255.0};
    case AG_FORMAT_RGBA16F:
        return (colour){read_half(texel), read_half(texel + 2), read_half(texel + 4),
                        read_half(texel + 6)};
    default:
        return (colour){NAN, NAN, NAN, NAN};
    }
}

colour sample_bilinear(const page_view *page, uint32_t level, sample_point point)
{
    double x = point.u * (page->width >> level) - 0.5, y = point.v * (page->height >> level) - 0.5;
    int64_t left = (int64_t)floor(x), top = (int64_t)floor(y);
    colour rows[2];
    for (int row = 0; row < 2; row++)
        rows[row] = mix_colours(sample_texel(page, level, left, top + row),
                                sample_texel(page, level, left + 1, top + row), x - floor(x));
    return mix_colours(rows[0], rows[1], y - floor(y));
}

colour sample_trilinear(const page_view *page, double lod, sample_point point)
{
    lod = fmin(fmax(lod, 0), page->levels - 1);
    return mix_colours(sample_bilinear(page, (uint32_t)floor(lod), point),
                       sample_bilinear(page, (uint32_t)ceil(lod), point), lod - floor(lod));
}

double colour_distance(colour a, colour b)
{
    /* fmax() would pass over a NaN, and make junk look like a match. */
    if (isnan((a.r - b.r) + (a.g - b.g) + (a.b - b.b) + (a.a - b.a)))
        return INFINITY;
    return fmax(fmax(fabs(a.r - b.r), fabs(a.g - b.g)), fmax(fabs(a.b - b.b), fabs(a.a - b.a)));
}
