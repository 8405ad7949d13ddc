/* The loops that the layout spends its time in.
 * Each may read up to the next multiple of AG_SCAN_STEP items. */
#ifndef AG_LAYOUT_SCAN_H
#define AG_LAYOUT_SCAN_H

#include "layout/free_space/inset.h"

enum { AG_SCAN_MOST = 64 };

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

/* `count` is from 1 to 64. */
static inline uint64_t ag_low_bits(size_t count)
{
    return UINT64_MAX >> (64 - count) % 64;
}

/* The greatest length along the axis of `side` among the items at least `across` the other way. */
static inline int ag_scan_longest(const ag_inset *items, size_t count, int side, int across)
{
    return AG_SPAN - ag_lanes_least_sum(items, count, side, AG_SPAN - across);
}

static inline uint64_t ag_step_fitting(const ag_inset *items, ag_size size)
{
    return ag_step_sums_at_most(items, AG_SPAN - size.width, AG_SPAN - size.height);
}

/* The smallest rectangle around all of them. `count` is not 0. */
static inline ag_inset ag_scan_bounds(const ag_inset *items, size_t count)
{
    ag_inset bounds = items[0];
    for (; count % AG_SCAN_STEP; count--)
        bounds = ag_inset_join(bounds, items[count - 1]);
    for (size_t i = 0; i < count; i += AG_SCAN_STEP)
        bounds = ag_step_min(items + i, bounds);
    return bounds;
}

/* A bit for each of the first `count` items, or AG_SCAN_MOST if that is fewer, that holds `probe`.
 * `count` is not 0. */
static inline uint64_t ag_scan_holding(const ag_inset *items, size_t count, ag_inset probe)
{
    uint64_t mask = 0;
    count = AG_MIN(count, AG_SCAN_MOST);
    for (size_t i = 0; i < count; i += AG_SCAN_STEP)
        mask |= ag_step_at_most(items + i, probe) << i;
    return mask & ag_low_bits(count);
}

/* Likewise for each that is at least so wide and so high. */
static inline uint64_t ag_scan_fitting(const ag_inset *items, size_t count, ag_size size)
{
    uint64_t mask = 0;
    count = AG_MIN(count, AG_SCAN_MOST);
    for (size_t i = 0; i < count; i += AG_SCAN_STEP)
        mask |= ag_step_fitting(items + i, size) << i;
    return mask & ag_low_bits(count);
}

#endif
