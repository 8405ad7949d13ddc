/* IEEE 754 binary16, which C11 lacks. */
#ifndef AG_PIXELS_HALF_H
#define AG_PIXELS_HALF_H

#include <stdint.h>
#include <string.h>

enum {
    AG_HALF_SIGN = 0x8000,
    AG_HALF_INFINITY = 0x7c00,
    AG_HALF_NAN = 0x7e00,
    AG_HALF_LEAST_NORMAL = 0x0400,
    AG_HALF_LOST_BITS = 23 - 10,       /* of a float's fraction */
    AG_HALF_REBIAS = (127 - 15) << 23, /* between the two exponents, in a float's bits */
    AG_FLOAT_INFINITY = 0x7f800000,
};

static inline float ag_half_to_float(uint16_t half)
{
    uint32_t size = half & ~AG_HALF_SIGN;
    uint32_t bits = (size << AG_HALF_LOST_BITS) + AG_HALF_REBIAS;
    if (size >= AG_HALF_INFINITY)
        bits |= AG_FLOAT_INFINITY;
    float value;
    memcpy(&value, &bits, sizeof value);
    if (size < AG_HALF_LEAST_NORMAL)
        value = (float)size * 0x1p-24f;
    return half & AG_HALF_SIGN ? -value : value;
}

/* Rounds to the nearest, and a tie to even. */
static inline uint16_t ag_half_from_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    uint32_t sign = bits >> 16 & AG_HALF_SIGN, size = bits & 0x7fffffff;
    if (size > AG_FLOAT_INFINITY)
        return AG_HALF_NAN;

    uint32_t lost = AG_HALF_LOST_BITS, exponent = size >> 23;
    const uint32_t least_normal_exponent = 127 - 14;
    if (exponent >= least_normal_exponent) {
        size -= AG_HALF_REBIAS;
    } else {
        lost += least_normal_exponent - exponent;
        if (lost > 24)
            return (uint16_t)sign;
        size = (size & 0x7fffff) | 0x800000;
    }
    size = (size + (1u << (lost - 1)) - 1 + (size >> lost & 1)) >> lost;
    return (uint16_t)(sign | (size < AG_HALF_INFINITY ? size : AG_HALF_INFINITY));
}

/* One channel of a texel, which need not be aligned. */
static inline float ag_half_load(const uint8_t *texel, size_t channel)
{
    uint16_t half;
    memcpy(&half, texel + channel * sizeof half, sizeof half);
    return ag_half_to_float(half);
}

static inline void ag_half_store(uint8_t *texel, size_t channel, float value)
{
    uint16_t half = ag_half_from_float(value);
    memcpy(texel + channel * sizeof half, &half, sizeof half);
}

#endif
