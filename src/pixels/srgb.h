/* The sRGB curve of IEC 61966-2-1 in integers, so that every platform gets the same bytes. */
#ifndef AG_PIXELS_SRGB_H
#define AG_PIXELS_SRGB_H

#include <stdint.h>

/* Four of these, each weighted by an alpha, fit in 32 bits. */
enum { AG_LIGHT_BITS = 20, AG_FULL_LIGHT = (1 << AG_LIGHT_BITS) - 1 };

/* For each encoded value, rounded to the nearest. */
extern const uint32_t ag_light_of_srgb[256];
/* For each run of 256 lights: 256 times the value that is nearest to its first, plus how many of
 * them are nearer to the next value. Values lie over 256 apart, so no run has a third. */
extern const uint16_t ag_srgb_steps[(AG_FULL_LIGHT + 1) / 256];

/* The value whose light is nearest; of two, the higher. */
static inline uint8_t ag_srgb_of_light(uint32_t light)
{
    return (uint8_t)((ag_srgb_steps[light / 256] + light % 256) / 256);
}

#endif
