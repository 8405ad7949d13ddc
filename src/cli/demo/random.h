/* Repeatable random numbers: a 64-bit linear congruential generator with Knuth's constants. */
#ifndef AG_CLI_DEMO_RANDOM_H
#define AG_CLI_DEMO_RANDOM_H

#include <stdint.h>

typedef struct random_source {
    uint64_t state;
} random_source;

/* From 0 to `limit` - 1. */
static inline uint32_t random_below(random_source *self, uint32_t limit)
{
    self->state = self->state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)((self->state >> 32) * limit >> 32);
}

static inline float random_between(random_source *self, float least, float most)
{
    return least + (most - least) * (float)random_below(self, 65536) / 65535;
}

#endif
