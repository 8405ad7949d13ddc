/* Repeatable random numbers: a 64-bit linear congruential generator with Knuth's constants. */
#ifndef AG_CLI_DICE_H
#define AG_CLI_DICE_H

#include <stdint.h>

typedef struct dice {
    uint64_t state;
} dice;

/* From 0 to `sides` - 1. */
static inline uint32_t roll(dice *self, uint32_t sides)
{
    self->state = self->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((self->state >> 32) * sides >> 32);
}

static inline float roll_between(dice *self, float least, float most)
{
    return least + (most - least) * (float)roll(self, 65536) / 65535;
}

#endif
