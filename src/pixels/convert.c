#include "pixels/convert.h"

#include "pixels/half.h"
#include "pixels/srgb.h"
#include "platform/compiler.h"

enum { RGBA = 4, ALPHA = 3, OPAQUE_8 = 255, HALF_TEXEL_BYTES = RGBA * sizeof(uint16_t) };

void ag_copy_from_rgb8(const ag_pixel_rules *rules, const ag_pixel_level *from, uint8_t *to)
{
    size_t red = rules->format == AG_FORMAT_BGRA8 ? 2 : 0;
    for (uint32_t y = 0; y < from->height; y++) {
        const uint8_t *texel = from->pixels + (ptrdiff_t)y * from->stride;
        for (uint32_t left = from->width; left; left--, texel += AG_RGB8_BYTES, to += RGBA) {
            to[red] = texel[0];
            to[1] = texel[1];
            to[2 - red] = texel[2];
            to[ALPHA] = OPAQUE_8;
        }
    }
}

static AG_ALWAYS_INLINE uint8_t times_alpha(uint32_t value, uint32_t alpha, bool srgb)
{
    uint32_t product = ((srgb ? ag_light_of_srgb[value] : value) * alpha + OPAQUE_8 / 2) / OPAQUE_8;
    return srgb ? ag_srgb_of_light(product) : (uint8_t)product;
}

static AG_ALWAYS_INLINE void premultiply_bytes(const uint8_t *from, uint32_t count,
                                               uint8_t *restrict to, bool srgb)
{
    for (; count; count--, from += RGBA, to += RGBA) {
        uint32_t alpha = from[ALPHA];
        memcpy(to, from, RGBA);
        if (alpha == OPAQUE_8)
            continue;
        to[0] = times_alpha(from[0], alpha, srgb);
        to[1] = times_alpha(from[1], alpha, srgb);
        to[2] = times_alpha(from[2], alpha, srgb);
    }
}

static void premultiply_halves(const uint8_t *from, uint32_t count, uint8_t *to)
{
    for (; count; count--, from += HALF_TEXEL_BYTES, to += HALF_TEXEL_BYTES) {
        float alpha = ag_half_load(from, ALPHA);
        /* Whatever a transparent texel holds, even an infinity, comes to zero. */
        for (size_t channel = 0; channel < ALPHA; channel++)
            ag_half_store(to, channel, alpha == 0 ? 0 : ag_half_load(from, channel) * alpha);
        ag_half_store(to, ALPHA, alpha);
    }
}

void ag_copy_premultiplied(const ag_pixel_rules *rules, const ag_pixel_level *from, uint8_t *to)
{
    for (uint32_t y = 0; y < from->height; y++, to += (size_t)from->width * rules->block.bytes) {
        const uint8_t *row = from->pixels + (ptrdiff_t)y * from->stride;
        if (rules->format == AG_FORMAT_RGBA16F)
            premultiply_halves(row, from->width, to);
        else if (rules->srgb)
            premultiply_bytes(row, from->width, to, true);
        else
            premultiply_bytes(row, from->width, to, false);
    }
}

/* 0 if transparent, and otherwise in the order of alpha, as the bits of a positive half are. */
static AG_ALWAYS_INLINE uint32_t opacity_of(const uint8_t *texel, size_t bytes)
{
    if (bytes == RGBA)
        return texel[ALPHA];
    uint16_t half;
    memcpy(&half, texel + ALPHA * sizeof half, sizeof half);
    return half & AG_HALF_SIGN ? 0 : half;
}

/* Where a row or column and its two neighbours are, in bytes. */
typedef struct neighbours {
    size_t before, own, after;
} neighbours;

static AG_ALWAYS_INLINE neighbours neighbours_of(size_t at, size_t count, size_t step, bool wraps)
{
    size_t before = at ? at - 1 : wraps ? count - 1 : at;
    size_t after = at + 1 < count ? at + 1 : wraps ? 0 : at;
    return (neighbours){before * step, at * step, after * step};
}

static AG_ALWAYS_INLINE void take_colour(uint8_t *texels, neighbours y, neighbours x, size_t bytes)
{
    /* Sides before corners, since the first wins a tie. */
    const size_t around[] = {y.own + x.before,   y.own + x.after,     y.before + x.own,
                             y.after + x.own,    y.before + x.before, y.before + x.after,
                             y.after + x.before, y.after + x.after};
    size_t donor = 0;
    uint32_t most = 0;
    AG_UNROLL_8
    for (size_t at = 0; at < sizeof around / sizeof *around; at++) {
        uint32_t opacity = opacity_of(texels + around[at], bytes);
        if (opacity > most) {
            most = opacity;
            donor = around[at];
        }
    }
    if (most)
        memcpy(texels + y.own + x.own, texels + donor, bytes / RGBA * ALPHA);
}

/* In place, since no alpha changes and no colour that is written is ever read. */
static AG_ALWAYS_INLINE void spread(uint8_t *texels, size_t width, size_t height, bool wraps,
                                    size_t bytes)
{
    for (size_t y = 0; y < height; y++) {
        neighbours rows = neighbours_of(y, height, width * bytes, wraps);
        for (size_t x = 0; x < width; x++)
            if (!opacity_of(texels + rows.own + x * bytes, bytes))
                take_colour(texels, rows, neighbours_of(x, width, bytes, wraps), bytes);
    }
}

void ag_spread_colour(const ag_pixel_rules *rules, uint8_t *texels, uint32_t width, uint32_t height,
                      bool wraps)
{
    if (rules->format == AG_FORMAT_RGBA16F)
        spread(texels, width, height, wraps, HALF_TEXEL_BYTES);
    else
        spread(texels, width, height, wraps, RGBA);
}
