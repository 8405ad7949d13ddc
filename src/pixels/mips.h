/* Generating a mip level from the one before it. */
#ifndef AG_PIXELS_MIPS_H
#define AG_PIXELS_MIPS_H

#include "pixels/pixels.h"

static inline bool ag_mips_can_generate(const ag_pixel_rules *rules)
{
    return rules->block.width == 1 && rules->block.height == 1;
}

/* Averages each 2x2 texels of `from`, in linear light, into tightly packed rows at `to`. An odd
 * side rounds up, as if its edge were repeated. */
void ag_mips_halve(const ag_pixel_rules *rules, bool weigh_by_alpha, const ag_pixel_level *from,
                   uint8_t *to);

#endif
