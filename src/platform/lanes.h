/* Words of four lanes, each a number below 2^15, with SSE2 and without.
 * A step reads sixteen words. */
#ifndef AG_PLATFORM_LANES_H
#define AG_PLATFORM_LANES_H

#include "platform/compiler.h"

#define AG_LANE_ONES UINT64_C(0x0001000100010001)
#define AG_LANE_SIGNS (AG_LANE_ONES << 15)

enum { AG_SCAN_STEP = 16, AG_LANE_LIMIT = 1 << 15 };

static inline int ag_lane(uint64_t word, int lane)
{
    return (uint16_t)(word >> 16 * lane);
}

/* The sign bit of each lane in which `a` is at most `b`. */
static inline uint64_t ag_lanes_at_most(uint64_t a, uint64_t b)
{
    return ((b | AG_LANE_SIGNS) - a) & AG_LANE_SIGNS;
}

#if AG_GNU_C && defined(__x86_64__) && defined(__SSE2__) && !defined(AG_NO_SSE2)

#include <emmintrin.h>

static inline __m128i ag_lanes_vector(uint64_t word)
{
    return _mm_cvtsi64_si128((long long)word);
}

static inline uint64_t ag_lanes_max(uint64_t a, uint64_t b)
{
    return (uint64_t)_mm_cvtsi128_si64(_mm_max_epi16(ag_lanes_vector(a), ag_lanes_vector(b)));
}

static inline uint64_t ag_lanes_min(uint64_t a, uint64_t b)
{
    return (uint64_t)_mm_cvtsi128_si64(_mm_min_epi16(ag_lanes_vector(a), ag_lanes_vector(b)));
}

static inline __m128i ag_lanes_load(const uint64_t *words)
{
    return _mm_loadu_si128((const __m128i *)(const void *)words);
}

/* Four words, 32 bits each, that are 0 where no lane is above the probe's. */
static inline __m128i ag_lanes_excess(const uint64_t *words, __m128i probe)
{
    return _mm_packs_epi16(_mm_subs_epu16(ag_lanes_load(words), probe),
                           _mm_subs_epu16(ag_lanes_load(words + 2), probe));
}

/* The two sums of each of four words. */
static inline __m128i ag_lanes_sums(const uint64_t *words)
{
    __m128 a = _mm_castsi128_ps(ag_lanes_load(words));
    __m128 b = _mm_castsi128_ps(ag_lanes_load(words + 2));
    return _mm_add_epi16(_mm_castps_si128(_mm_shuffle_ps(a, b, 0x88)),
                         _mm_castps_si128(_mm_shuffle_ps(a, b, 0xdd)));
}

static inline __m128i ag_lanes_sum_excess(const uint64_t *words, __m128i most)
{
    return _mm_subs_epu16(ag_lanes_sums(words), most);
}

/* A bit for each of sixteen 32-bit numbers that is 0. Packing saturates, so no other becomes 0. */
static inline uint64_t ag_lanes_zeros(__m128i a, __m128i b, __m128i c, __m128i d)
{
    __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
}

static inline uint64_t ag_step_at_most(const uint64_t *words, uint64_t probe)
{
    __m128i both = _mm_set1_epi64x((long long)probe);
    return ag_lanes_zeros(ag_lanes_excess(words, both), ag_lanes_excess(words + 4, both),
                          ag_lanes_excess(words + 8, both), ag_lanes_excess(words + 12, both));
}

static inline uint64_t ag_step_sums_at_most(const uint64_t *words, int even, int odd)
{
    __m128i most = _mm_set1_epi32(odd << 16 | even);
    return ag_lanes_zeros(ag_lanes_sum_excess(words, most), ag_lanes_sum_excess(words + 4, most),
                          ag_lanes_sum_excess(words + 8, most),
                          ag_lanes_sum_excess(words + 12, most));
}

static inline uint64_t ag_step_min(const uint64_t *words, uint64_t least)
{
    __m128i lanes = _mm_set1_epi64x((long long)least);
    for (int i = 0; i < AG_SCAN_STEP; i += 2)
        lanes = _mm_min_epi16(lanes, ag_lanes_load(words + i));
    return (uint64_t)_mm_cvtsi128_si64(_mm_min_epi16(lanes, _mm_srli_si128(lanes, 8)));
}

static inline int ag_lanes_least_sum(const uint64_t *words, size_t count, int odd, int other_most)
{
    const __m128i limit = _mm_set1_epi16(INT16_MIN),
                  numbers = _mm_setr_epi16(0, 0, 1, 1, 2, 2, 3, 3);
    __m128i most = _mm_set1_epi16((int16_t)other_most), best = limit;
    for (size_t i = 0; i < count; i += 4) {
        __m128i sums = ag_lanes_sums(words + i);
        __m128i swapped = _mm_or_si128(_mm_slli_epi32(sums, 16), _mm_srli_epi32(sums, 16));
        __m128i present = _mm_cmplt_epi16(numbers, _mm_set1_epi16((int16_t)(count - i)));
        __m128i counted = _mm_andnot_si128(_mm_cmpgt_epi16(swapped, most), present);
        /* Sums are kept negated, since the maximum is signed. */
        __m128i rest = _mm_and_si128(_mm_sub_epi16(limit, sums), counted);
        best = _mm_max_epi16(best, _mm_xor_si128(rest, limit));
    }
    best = _mm_max_epi16(best, _mm_shuffle_epi32(best, 0x4e));
    best = _mm_max_epi16(best, _mm_shuffle_epi32(best, 0xb1));
    return -(int16_t)((uint32_t)_mm_cvtsi128_si32(best) >> 16 * odd);
}

#else

static inline uint64_t ag_lanes_max(uint64_t a, uint64_t b)
{
    uint64_t signs = ag_lanes_at_most(a, b);
    return a ^ ((a ^ b) & (signs - (signs >> 15)));
}

static inline uint64_t ag_lanes_min(uint64_t a, uint64_t b)
{
    return a ^ b ^ ag_lanes_max(a, b);
}

/* A bit for each word that has no lane above the probe's. */
static inline uint64_t ag_step_at_most(const uint64_t *words, uint64_t probe)
{
    uint64_t mask = 0;
    for (int i = 0; i < AG_SCAN_STEP; i++)
        mask |= (uint64_t)(ag_lanes_at_most(words[i], probe) == AG_LANE_SIGNS) << i;
    return mask;
}

static inline int ag_lanes_sum(uint64_t word, int odd)
{
    return ag_lane(word, odd) + ag_lane(word, odd + 2);
}

/* A bit for each word whose even lanes add up to at most `even`, and odd lanes to `odd`. */
static inline uint64_t ag_step_sums_at_most(const uint64_t *words, int even, int odd)
{
    uint64_t mask = 0;
    for (int i = 0; i < AG_SCAN_STEP; i++)
        mask |= ((uint64_t)(ag_lanes_sum(words[i], 0) <= even) & (ag_lanes_sum(words[i], 1) <= odd))
                << i;
    return mask;
}

/* Lowers each lane of `least` to that of the words. */
static inline uint64_t ag_step_min(const uint64_t *words, uint64_t least)
{
    for (int i = 0; i < AG_SCAN_STEP; i++)
        least = ag_lanes_min(least, words[i]);
    return least;
}

/* The least sum of the even or the odd lanes, among the words whose other sum is at most
 * `other_most`. It is AG_LANE_LIMIT if there are none, and no sum reaches that. */
static inline int ag_lanes_least_sum(const uint64_t *words, size_t count, int odd, int other_most)
{
    int least = AG_LANE_LIMIT;
    for (size_t i = 0; i < count; i++)
        if (ag_lanes_sum(words[i], odd ^ 1) <= other_most && ag_lanes_sum(words[i], odd) < least)
            least = ag_lanes_sum(words[i], odd);
    return least;
}

#endif

#endif
