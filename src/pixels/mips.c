#include "pixels/mips.h"

#include "pixels/half.h"
#include "pixels/srgb.h"
#include "platform/compiler.h"

enum { RGBA = 4, ALPHA = 3, CORNERS = 4 };

/* The texels that become one. */
typedef struct square {
    const uint8_t *a, *b, *c, *d;
} square;

/* Each way to average is compiled into its own loop. */
typedef enum averaging { PLAIN, WEIGHTED, SRGB, WEIGHTED_SRGB, HALVES, WEIGHTED_HALVES } averaging;

static AG_ALWAYS_INLINE uint8_t mean_of(square in, size_t channel)
{
    return (uint8_t)((in.a[channel] + in.b[channel] + in.c[channel] + in.d[channel] + 2) / 4);
}

/* The four bytes of a texel, in lanes of 16 bits. */
static AG_ALWAYS_INLINE uint64_t widen(const uint8_t *texel)
{
    uint32_t bytes;
    memcpy(&bytes, texel, sizeof bytes);
    return (bytes | (uint64_t)bytes << 24) & 0x00ff00ff00ff00ff;
}

static AG_ALWAYS_INLINE void average_plain(square in, uint8_t *out, size_t channels)
{
    if (channels < RGBA) {
        for (size_t channel = 0; channel < channels; channel++)
            out[channel] = mean_of(in, channel);
        return;
    }
    uint64_t sums = widen(in.a) + widen(in.b) + widen(in.c) + widen(in.d) + 0x0002000200020002;
    uint64_t means = sums >> 2 & 0x00ff00ff00ff00ff;
    uint32_t bytes = (uint32_t)(means | means >> 24);
    memcpy(out, &bytes, sizeof bytes);
}

static AG_ALWAYS_INLINE uint8_t mean_light_of(square in, size_t channel)
{
    const uint32_t *light = ag_light_of_srgb;
    return ag_srgb_of_light((light[in.a[channel]] + light[in.b[channel]] + light[in.c[channel]] +
                             light[in.d[channel]] + 2) /
                            4);
}

static AG_ALWAYS_INLINE void average_srgb(square in, uint8_t *restrict out, size_t channels)
{
    out[0] = mean_light_of(in, 0);
    if (channels > 1)
        out[1] = mean_light_of(in, 1);
    if (channels == RGBA) {
        out[2] = mean_light_of(in, 2);
        out[ALPHA] = mean_of(in, ALPHA);
    }
}

static AG_ALWAYS_INLINE uint32_t weighted(const uint8_t *texel, size_t channel, bool srgb)
{
    return texel[ALPHA] * (srgb ? ag_light_of_srgb[texel[channel]] : texel[channel]);
}

/* Three divisions of integers would cost more than all the rest, so each is a multiplication by a
 * reciprocal that is rounded up (Granlund and Montgomery, 1994). That is exact while the sum times
 * the total has no more bits than this. */
enum { TOTAL_BITS = 10, RECIPROCAL_BITS = AG_LIGHT_BITS + 2 * TOTAL_BITS };

static AG_ALWAYS_INLINE uint64_t reciprocal_of(uint32_t total)
{
    return (uint64_t)(int64_t)((double)(INT64_C(1) << RECIPROCAL_BITS) / total) + 1;
}

static AG_ALWAYS_INLINE uint8_t weighted_mean_of(square in, size_t channel, uint32_t total,
                                                 bool srgb)
{
    uint32_t sum = weighted(in.a, channel, srgb) + weighted(in.b, channel, srgb) +
                   weighted(in.c, channel, srgb) + weighted(in.d, channel, srgb) + total / 2;
    uint32_t mean = (uint32_t)(sum * reciprocal_of(total) >> RECIPROCAL_BITS);
    return srgb ? ag_srgb_of_light(mean) : (uint8_t)mean;
}

/* Equal weights need no division. Four transparent texels so keep their colour, without which
 * filtering would darken what borders on them. */
static AG_ALWAYS_INLINE void average_weighted(square in, uint8_t *restrict out, bool srgb)
{
    uint32_t a = in.a[ALPHA], b = in.b[ALPHA], c = in.c[ALPHA], d = in.d[ALPHA];
    if ((a ^ b) | (a ^ c) | (a ^ d)) {
        uint32_t total = a + b + c + d;
        out[0] = weighted_mean_of(in, 0, total, srgb);
        out[1] = weighted_mean_of(in, 1, total, srgb);
        out[2] = weighted_mean_of(in, 2, total, srgb);
        out[ALPHA] = (uint8_t)((total + 2) / 4);
    } else if (srgb) {
        average_srgb(in, out, RGBA);
    } else {
        average_plain(in, out, RGBA);
    }
}

/* The product of two halves is exact as a float, so fusing it with the sum changes no bit. */
static void average_halves(square in, uint8_t *out, bool weigh_by_alpha)
{
    const uint8_t *texels[CORNERS] = {in.a, in.b, in.c, in.d};
    float alphas[CORNERS], total = 0;
    for (size_t at = 0; at < CORNERS; at++) {
        alphas[at] = ag_half_load(texels[at], ALPHA);
        total += alphas[at];
    }
    bool weighs = weigh_by_alpha && total != 0;
    for (size_t channel = 0; channel < ALPHA; channel++) {
        float sum = 0;
        for (size_t at = 0; at < CORNERS; at++)
            sum += ag_half_load(texels[at], channel) * (weighs ? alphas[at] : 1);
        ag_half_store(out, channel, sum / (weighs ? total : CORNERS));
    }
    ag_half_store(out, ALPHA, total / CORNERS);
}

static AG_ALWAYS_INLINE void average(square in, uint8_t *restrict out, averaging how, size_t bytes)
{
    if (how == PLAIN)
        average_plain(in, out, bytes);
    else if (how == SRGB)
        average_srgb(in, out, bytes);
    else if (how == WEIGHTED || how == WEIGHTED_SRGB)
        average_weighted(in, out, how == WEIGHTED_SRGB);
    else
        average_halves(in, out, how == WEIGHTED_HALVES);
}

static AG_ALWAYS_INLINE void halve(ag_pixel_level from, uint8_t *restrict to, averaging how,
                                   size_t bytes)
{
    for (uint32_t y = 0; y < from.height; y += 2) {
        const uint8_t *above = from.pixels + (ptrdiff_t)y * from.stride;
        const uint8_t *below = y + 1 < from.height ? above + from.stride : above;
        for (uint32_t pairs = from.width / 2; pairs; pairs--) {
            average((square){above, above + bytes, below, below + bytes}, to, how, bytes);
            above += 2 * bytes;
            below += 2 * bytes;
            to += bytes;
        }
        if (from.width % 2) {
            average((square){above, above, below, below}, to, how, bytes);
            to += bytes;
        }
    }
}

static AG_ALWAYS_INLINE void halve_bytes(ag_pixel_level from, uint8_t *to, bool srgb, bool weighs,
                                         size_t bytes)
{
    if (srgb && weighs)
        halve(from, to, WEIGHTED_SRGB, bytes);
    else if (srgb)
        halve(from, to, SRGB, bytes);
    else if (weighs)
        halve(from, to, WEIGHTED, bytes);
    else
        halve(from, to, PLAIN, bytes);
}

void ag_mips_halve(const ag_pixel_rules *rules, bool weigh_by_alpha, const ag_pixel_level *from,
                   uint8_t *to)
{
    if (rules->format == AG_FORMAT_RGBA16F)
        halve(*from, to, weigh_by_alpha ? WEIGHTED_HALVES : HALVES, rules->block.bytes);
    else if (rules->format == AG_FORMAT_R8)
        halve_bytes(*from, to, rules->srgb, false, 1);
    else if (rules->format == AG_FORMAT_RG8)
        halve_bytes(*from, to, rules->srgb, false, 2);
    else
        halve_bytes(*from, to, rules->srgb, weigh_by_alpha, RGBA);
}
