/* The sRGB curve of IEC 61966-2-1 in integers, so that every platform gets the same bytes. */
#ifndef AG_PIXELS_SRGB_H
#define AG_PIXELS_SRGB_H

#include <stdint.h>

/* Four of these, each weighted by an alpha, fit in 32 bits. */
enum { AG_LIGHT_BITS = 20, AG_FULL_LIGHT = (1 << AG_LIGHT_BITS) - 1 };

/* For each encoded value, rounded to the nearest. One more follows that no light comes near. */
extern const uint32_t ag_light_of_srgb[257];
/* For each 256th of full light, the encoded value in 256ths, rounded down. */
extern const uint16_t ag_srgb_curve[257];

/* The value whose light is nearest. A chord lies under the curve by less than half a step, so the
 * answer is the value below the chord or the next. */
static inline uint8_t ag_srgb_of_light(uint32_t light)
{
    enum { WITHIN_BITS = AG_LIGHT_BITS - 8 };
    const uint16_t *chord = &ag_srgb_curve[light >> WITHIN_BITS];
    uint32_t rise = (uint32_t)(chord[1] - chord[0]) * (light % (1u << WITHIN_BITS)) >> WITHIN_BITS;
    uint32_t below = (chord[0] + rise) >> 8;
    const uint32_t *lights = &ag_light_of_srgb[below];
    return (uint8_t)(below + (2 * light >= lights[0] + lights[1]));
}

#endif
