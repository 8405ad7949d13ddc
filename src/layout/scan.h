/* The loops that the layout spends its time in, with SSE2 and without.
 * Each may read up to the next multiple of AG_SCAN_STEP items. */
#ifndef AG_LAYOUT_SCAN_H
#define AG_LAYOUT_SCAN_H

#include "layout/inset.h"

enum { AG_SCAN_STEP = 16, AG_SCAN_MOST = 64 };

/* Runs the body with `bit` as each set bit of a 64-bit mask, lowest first. */
#define AG_EACH_BIT(bit, mask)                                                                     \
    for (uint64_t bit##_rest = (mask), bit;                                                        \
         bit##_rest && ((bit) = ag_lowest_bit(bit##_rest), true); bit##_rest &= bit##_rest - 1)

/* Runs the body with `index` as each of `count` items that holds `probe`, in order. */
#define AG_EACH_HOLDING(index, items, count, probe)                                                \
    for (size_t index##_first = 0, (index) = 0; index##_first < (count);                           \
         index##_first += AG_SCAN_MOST)                                                            \
        for (uint64_t index##_rest =                                                               \
                 ag_scan_holding((items) + index##_first, (count)-index##_first, probe);           \
             index##_rest && ((index) = index##_first + ag_lowest_bit(index##_rest), true);        \
             index##_rest &= index##_rest - 1)

static inline uint32_t ag_lowest_bit(uint64_t mask)
{
    return (uint32_t)__builtin_ctzll(mask);
}

/* `count` is from 1 to 64. */
static inline uint64_t ag_low_bits(size_t count)
{
    return UINT64_MAX >> (64 - count) % 64;
}

#if AG_SSE2

static inline __m128i ag_scan_load(const ag_inset *items)
{
    return _mm_loadu_si128((const __m128i *)(const void *)items);
}

/* Four items, 32 bits each, that are 0 where the item holds the probe. */
static inline __m128i ag_scan_excess(const ag_inset *items, __m128i probe)
{
    return _mm_packs_epi16(_mm_subs_epu16(ag_scan_load(items), probe),
                           _mm_subs_epu16(ag_scan_load(items + 2), probe));
}

/* Four items' sizes, each as AG_SPAN less its width and AG_SPAN less its height. */
static inline __m128i ag_scan_margins(const ag_inset *items)
{
    __m128 a = _mm_castsi128_ps(ag_scan_load(items)), b = _mm_castsi128_ps(ag_scan_load(items + 2));
    return _mm_add_epi16(_mm_castps_si128(_mm_shuffle_ps(a, b, 0x88)),
                         _mm_castps_si128(_mm_shuffle_ps(a, b, 0xdd)));
}

static inline __m128i ag_scan_shortfall(const ag_inset *items, __m128i margins)
{
    return _mm_subs_epu16(ag_scan_margins(items), margins);
}

/* A bit for each of sixteen 32-bit numbers that is 0. Packing saturates, so no other becomes 0. */
static inline uint64_t ag_scan_zeros(__m128i a, __m128i b, __m128i c, __m128i d)
{
    __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(a, b), _mm_packs_epi32(c, d));
    return (uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128()));
}

static inline uint64_t ag_step_holding(const ag_inset *items, ag_inset probe)
{
    __m128i both = _mm_set1_epi64x((long long)probe);
    return ag_scan_zeros(ag_scan_excess(items, both), ag_scan_excess(items + 4, both),
                         ag_scan_excess(items + 8, both), ag_scan_excess(items + 12, both));
}

static inline uint64_t ag_step_fitting(const ag_inset *items, int width, int height)
{
    __m128i most = _mm_set1_epi32((AG_SPAN - height) << 16 | (AG_SPAN - width));
    return ag_scan_zeros(ag_scan_shortfall(items, most), ag_scan_shortfall(items + 4, most),
                         ag_scan_shortfall(items + 8, most), ag_scan_shortfall(items + 12, most));
}

/* Lowers each lane of `least` to that of the items. */
static inline ag_inset ag_step_bounds(const ag_inset *items, ag_inset least)
{
    __m128i lanes = _mm_set1_epi64x((long long)least);
    for (int i = 0; i < AG_SCAN_STEP; i += 2)
        lanes = _mm_min_epi16(lanes, ag_scan_load(items + i));
    _mm_storel_epi64((__m128i *)(void *)&least, _mm_min_epi16(lanes, _mm_srli_si128(lanes, 8)));
    return least;
}

static inline int ag_scan_longest(const ag_inset *items, size_t count, int side, int across)
{
    const __m128i span = _mm_set1_epi16(INT16_MIN),
                  numbers = _mm_setr_epi16(0, 0, 1, 1, 2, 2, 3, 3);
    __m128i most = _mm_set1_epi16((int16_t)(AG_SPAN - across)), longest = span;
    for (size_t i = 0; i < count; i += 4) {
        __m128i margins = ag_scan_margins(items + i);
        __m128i swapped = _mm_or_si128(_mm_slli_epi32(margins, 16), _mm_srli_epi32(margins, 16));
        __m128i present = _mm_cmplt_epi16(numbers, _mm_set1_epi16((int16_t)(count - i)));
        __m128i counted = _mm_andnot_si128(_mm_cmpgt_epi16(swapped, most), present);
        /* Lengths are kept less AG_SPAN, since the maximum is signed. */
        __m128i lengths = _mm_and_si128(_mm_sub_epi16(span, margins), counted);
        longest = _mm_max_epi16(longest, _mm_xor_si128(lengths, span));
    }
    longest = _mm_max_epi16(longest, _mm_shuffle_epi32(longest, 0x4e));
    longest = _mm_max_epi16(longest, _mm_shuffle_epi32(longest, 0xb1));
    return AG_SPAN + (int16_t)((uint32_t)_mm_cvtsi128_si32(longest) >> 16 * side);
}

#else

static inline uint64_t ag_step_holding(const ag_inset *items, ag_inset probe)
{
    uint64_t mask = 0;
    for (int i = 0; i < AG_SCAN_STEP; i++)
        mask |= (uint64_t)ag_inset_holds(items[i], probe) << i;
    return mask;
}

static inline uint64_t ag_step_fitting(const ag_inset *items, int width, int height)
{
    uint64_t mask = 0;
    for (int i = 0; i < AG_SCAN_STEP; i++)
        mask |=
            (uint64_t)((ag_inset_width(items[i]) >= width) & (ag_inset_height(items[i]) >= height))
            << i;
    return mask;
}

static inline ag_inset ag_step_bounds(const ag_inset *items, ag_inset least)
{
    for (int i = 0; i < AG_SCAN_STEP; i++)
        least = ag_inset_join(least, items[i]);
    return least;
}

/* The greatest length along the axis of `side` among the items at least `across` the other way. */
static inline int ag_scan_longest(const ag_inset *items, size_t count, int side, int across)
{
    int longest = 0;
    for (size_t i = 0; i < count; i++)
        if (ag_inset_length(items[i], side ^ 1) >= across)
            longest = AG_MAX(longest, ag_inset_length(items[i], side));
    return longest;
}

#endif

/* The smallest rectangle around all of them. `count` is not 0. */
static inline ag_inset ag_scan_bounds(const ag_inset *items, size_t count)
{
    ag_inset bounds = items[0];
    for (; count % AG_SCAN_STEP; count--)
        bounds = ag_inset_join(bounds, items[count - 1]);
    for (size_t i = 0; i < count; i += AG_SCAN_STEP)
        bounds = ag_step_bounds(items + i, bounds);
    return bounds;
}

/* A bit for each of the first `count` items, or AG_SCAN_MOST if that is fewer, that holds `probe`.
 * `count` is not 0. */
static inline uint64_t ag_scan_holding(const ag_inset *items, size_t count, ag_inset probe)
{
    uint64_t mask = 0;
    count = AG_MIN(count, AG_SCAN_MOST);
    for (size_t i = 0; i < count; i += AG_SCAN_STEP)
        mask |= ag_step_holding(items + i, probe) << i;
    return mask & ag_low_bits(count);
}

/* Likewise for each that is at least so wide and so high. */
static inline uint64_t ag_scan_fitting(const ag_inset *items, size_t count, ag_size size)
{
    uint64_t mask = 0;
    count = AG_MIN(count, AG_SCAN_MOST);
    for (size_t i = 0; i < count; i += AG_SCAN_STEP)
        mask |= ag_step_fitting(items + i, size.width, size.height) << i;
    return mask & ag_low_bits(count);
}

#endif
