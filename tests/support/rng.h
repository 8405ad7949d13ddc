/* A seeded random generator that gives the same numbers everywhere (Vigna's SplitMix64). */
#ifndef AG_TESTS_SUPPORT_RNG_H
#define AG_TESTS_SUPPORT_RNG_H

#include <stdbool.h>
#include <stdint.h>

/* Any seed will do: `rng random = {seed};`. For one thread at a time. */
typedef struct rng {
    uint64_t state;
} rng;

/* A bijection that spreads each bit of `value` over the result. */
static inline uint64_t rng_mix(uint64_t value)
{
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

static inline uint64_t rng_next(rng *random)
{
    return rng_mix(random->state += UINT64_C(0x9e3779b97f4a7c15));
}

/* From 0 to `bound` - 1. */
static inline uint32_t rng_below(rng *random, uint32_t bound)
{
    return (uint32_t)(((rng_next(random) >> 32) * bound) >> 32);
}

/* Both ends are included. */
static inline uint32_t rng_between(rng *random, uint32_t low, uint32_t high)
{
    return low + rng_below(random, high - low + 1);
}

static inline bool rng_chance(rng *random, uint32_t percent)
{
    return rng_below(random, 100) < percent;
}

#endif
